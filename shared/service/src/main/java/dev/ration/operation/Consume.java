package dev.ration.operation;

import com.fasterxml.jackson.databind.JsonNode;
import dev.ration.api.Handler;
import dev.ration.api.Reply;
import dev.ration.api.Request;
import dev.ration.flow.Time;
import dev.ration.metrics.Metrics;
import dev.ration.problem.Problem;
import dev.ration.quota.Charge;
import dev.ration.quota.Demand;
import dev.ration.quota.Quotas;
import dev.ration.wire.DemandJson;
import dev.ration.wire.Fields;
import dev.ration.wire.Operation;
import io.smallrye.mutiny.Uni;
import java.util.List;

/** Decides and counts in one step. */
public final class Consume implements Handler {
    static final List<String> FIELDS = DemandJson.fields("idempotencyKey");

    private final Quotas quotas;
    private final Decisions decisions;

    public Consume(Quotas quotas, Metrics metrics, Time time) {
        this.quotas = quotas;
        this.decisions = new Decisions(Operation.CONSUME, metrics, time);
    }

    @Override
    public Uni<Reply> handle(Request request) {

        JsonNode body = request.json();
        if (!body.isArray()) {
            Charge charge = read(request, body, "");
            return quotas.decide(charge).map(decision -> decisions.withLimits(charge.demand(), decision));
        }
        if (request.headers().get(Request.IDEMPOTENCY_KEY) != null) {
            throw Problem.invalid("cannot cover an array; give each entry its own idempotencyKey")
                    .at("Idempotency-Key");
        }
        ArrayBody<Charge> array = ArrayBody.read(request, body, (node, path) -> read(request, node, path));
        if (array.shared()) {
            array.entries().forEach(Charge::dropOrder);
        }
        return quotas.decideAll(array.entries()).map(done -> decisions.array(array));
    }

    private static Charge read(Request request, JsonNode node, String path) {
        Fields fields = Fields.of(node, path, FIELDS);
        Demand demand = request.scope().demand(DemandJson.read(fields, false));
        return new Charge(Charge.Kind.SPEND, demand, request.idempotencyKey(fields));
    }
}
