package dev.ration.api;

import com.fasterxml.jackson.databind.JsonNode;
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

    /** The {@code {id}} of the path. */
    public String id() {
        try {
            return Ids.parse(pathValues.get(0));
        } catch (Problem problem) {
            throw problem.at("id");
        }
    }
}
