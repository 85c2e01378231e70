package dev.ration.operation;

import dev.ration.api.Handler;
import dev.ration.api.Reply;
import dev.ration.api.Request;
import dev.ration.flow.Ids;
import dev.ration.flow.Time;
import dev.ration.metrics.Metrics;
import dev.ration.quota.Demand;
import dev.ration.quota.exact.Reserving;
import dev.ration.wire.DemandJson;
import dev.ration.wire.Fields;
import dev.ration.wire.Operation;
import io.smallrye.mutiny.Uni;
import java.util.List;

/** Holds an amount until it is committed, released or overdue. */
public final class Reserve implements Handler {
    private static final List<String> FIELDS = DemandJson.fields("ttl", "id");

    private final Reserving reserving;
    private final Decisions decisions;

    public Reserve(Reserving reserving, Metrics metrics, Time time) {
        this.reserving = reserving;
        this.decisions = new Decisions(Operation.RESERVE, metrics, time);
    }

    @Override
    public Uni<Reply> handle(Request request) {
        Fields fields = request.fields(FIELDS);
        Demand demand = request.scope().demand(DemandJson.read(fields, true));
        long ttlMillis = fields.optional("ttl", ReservationReplies::ttlMillis, 15 * Time.MINUTE);
        return reserving
                .reserve(fields.optional("id", Ids::parse), demand, ttlMillis)
                .map(outcome -> {
                    if (outcome instanceof Reserving.Done done) {
                        decisions.count(done.decision());
                        return ReservationReplies.reserved(done);
                    }
                    return outcome instanceof Reserving.Refused refused
                            ? decisions.refusal(demand, refused.decision())
                            : ReservationReplies.of(outcome, false);
                });
    }
}
