package dev.ration.api;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.ration.flow.Ids;
import dev.ration.problem.Problem;
import dev.ration.wire.Fields;
import dev.ration.wire.Json;
import dev.ration.wire.Route;
import dev.ration.wire.Urls;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A call that has been routed and let in, whichever edge it came through.
 *
 * @param pathValues the decoded values of the route's placeholders
 * @param rawQuery still percent-encoded, and empty if there is none
 * @param actor the caller's name, for the audit
 * @param address the caller's network address
 * @param scope what the caller's key is limited to
 */
public record Request(
        Route route,
        List<String> pathValues,
        String rawQuery,
        Headers headers,
        Body body,
        String actor,
        String address,
        KeyScope scope) {
    public static final String IDEMPOTENCY_KEY = "idempotency-key";

    public interface Headers {
        /** The first value of a header, by its name in lower case. */
        @Nullable
        String get(String name);
    }

    public interface Body {
        byte[] bytes();
    }

    public JsonNode json() {
        return Json.read(body.bytes());
    }

    public Fields fields(List<String> known) {
        return Fields.of(json(), "", known);
    }

    public Fields query(String... known) {
        return Fields.of(Urls.query(rawQuery), "", List.of(known));
    }

    /** From the field of that name, or from the header. */
    public @Nullable String idempotencyKey(Fields fields) {
        String inBody = fields.optional("idempotencyKey", Ids::parse);
        String header = headers.get(IDEMPOTENCY_KEY);
        if (header == null) {
            return inBody;
        }
        // The header's own specification puts the key in quotes.
        String key = Fields.scalar(
                TextNode.valueOf(header.strip().replaceFirst("^\"(.*)\"$", "$1")), "Idempotency-Key", Ids::parse);
        if (inBody != null && !key.equals(inBody)) {
            throw Problem.invalid("differs from the Idempotency-Key header").at("idempotencyKey");
        }
        return key;
    }

    /** The {@code {id}} of the path. */
    public String id() {
        return Problem.blaming("id", () -> Ids.parse(pathValues.get(0)));
    }
}
