package dev.ration.operation;

import com.fasterxml.jackson.databind.JsonNode;
import dev.ration.api.Handler;
import dev.ration.api.Reply;
import dev.ration.api.Request;
import dev.ration.flow.Time;
import dev.ration.metrics.Metrics;
import dev.ration.quota.Charge;
import dev.ration.quota.Demand;
import dev.ration.quota.Quotas;
import dev.ration.wire.DemandJson;
import dev.ration.wire.Fields;
import dev.ration.wire.Operation;
import io.smallrye.mutiny.Uni;
import java.util.List;

/** Would this pass? Changes no count. */
public final class Check implements Handler {
    private static final List<String> FIELDS = DemandJson.fields();

    private final Quotas quotas;
    private final Decisions decisions;

    public Check(Quotas quotas, Metrics metrics, Time time) {
        this.quotas = quotas;
        this.decisions = new Decisions(Operation.CHECK, metrics, time);
    }

    @Override
    public Uni<Reply> handle(Request request) {

        JsonNode body = request.json();
        if (!body.isArray()) {
            return quotas.decide(read(request, body, "")).map(decisions::answer);
        }
        ArrayBody<Charge> array = ArrayBody.read(request, body, (node, path) -> read(request, node, path));
        return quotas.decideAll(array.entries()).map(done -> decisions.array(array));
    }

    private static Charge read(Request request, JsonNode node, String path) {
        Demand demand = request.scope().demand(DemandJson.read(Fields.of(node, path, FIELDS), false));
        return new Charge(Charge.Kind.LOOK, demand, null);
    }
}
