package dev.ration.operation;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.ration.api.Request;
import dev.ration.flow.Ids;
import dev.ration.problem.Problem;
import dev.ration.quota.PendingDecision;
import dev.ration.wire.DemandJson;
import dev.ration.wire.Fields;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The body of a consume or a free: a demand, and its idempotency key from the body or the header. */
final class DemandBody {
    private static final List<String> FIELDS = DemandJson.fields("idempotencyKey");
    private static final String HEADER = "idempotency-key";

    private DemandBody() {}

    static PendingDecision one(Request request, JsonNode body) {
        PendingDecision read = read(request, body, "");
        return request.headers().get(HEADER) == null
                ? read
                : new PendingDecision(read.demand(), key(request, read.idempotencyKey()));
    }

    static @Nullable String key(Request request, @Nullable String inBody) {
        String header = request.headers().get(HEADER);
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

    static ArrayBody<PendingDecision> array(Request request, JsonNode body) {
        if (request.headers().get(HEADER) != null) {
            throw Problem.invalid("cannot cover an array; give each entry its own idempotencyKey")
                    .at("Idempotency-Key");
        }
        return ArrayBody.read(request, body, (node, path) -> read(request, node, path));
    }

    private static PendingDecision read(Request request, JsonNode node, String path) {
        Fields fields = Fields.of(node, path, FIELDS);
        return new PendingDecision(
                request.scope().demand(DemandJson.read(fields, false)), fields.optional("idempotencyKey", Ids::parse));
    }
}
