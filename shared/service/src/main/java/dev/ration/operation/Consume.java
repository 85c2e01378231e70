package dev.ration.operation;

import com.fasterxml.jackson.databind.JsonNode;
import dev.ration.api.Handler;
import dev.ration.api.Reply;
import dev.ration.api.Request;
import dev.ration.flow.Time;
import dev.ration.metrics.Metrics;
import dev.ration.quota.PendingDecision;
import dev.ration.quota.Quotas;
import dev.ration.wire.Operation;
import io.smallrye.mutiny.Uni;

/** Decides and counts in one step. */
public final class Consume implements Handler {
    private final Quotas quotas;
    private final Decisions decisions;

    public Consume(Quotas quotas, Metrics metrics, Time time) {
        this.quotas = quotas;
        this.decisions = new Decisions(Operation.CONSUME, metrics, time);
    }

    @Override
    public Uni<Reply> handle(Request request) {

        JsonNode body = request.json();
        if (body.isArray()) {
            ArrayBody<PendingDecision> array = DemandBody.array(request, body);
            if (array.shared()) {
                array.entries().forEach(PendingDecision::dropOrder);
            }
            return quotas.consumeAll(array.entries()).map(done -> decisions.array(array));
        }
        PendingDecision entry = DemandBody.one(request, body);
        return quotas.consume(entry.demand(), entry.idempotencyKey())
                .map(decision -> decisions.withLimits(entry.demand(), decision));
    }
}
