package dev.ration.operation;

import static java.util.Objects.requireNonNull;

import dev.ration.api.Handler;
import dev.ration.api.Reply;
import dev.ration.api.Request;
import dev.ration.flow.Steps;
import dev.ration.problem.Problem;
import dev.ration.quota.exact.Reserving;
import dev.ration.wire.Fields;
import io.smallrye.mutiny.Uni;
import java.util.List;
import java.util.Map;

/** Raises a hold, sets its deadline anew, or both. If it cannot be raised, its deadline stays too. */
public final class Extend implements Handler {
    private final Reserving reserving;

    public Extend(Reserving reserving) {
        this.reserving = reserving;
    }

    @Override
    public Uni<Reply> handle(Request request) {
        Fields fields = request.fields(List.of("ttl", "amount", "items"));
        Long ttlMillis = fields.optional("ttl", ReservationReplies::ttlMillis);
        Map<String, Long> amounts = ReservationReplies.amounts(fields);
        if (ttlMillis == null && amounts.isEmpty()) {
            throw Problem.invalid("is required, unless amount or items is given")
                    .at("ttl");
        }
        Reserving own = reserving.within(request.scope().resources());
        Uni<Reserving.Outcome> extended = amounts.isEmpty()
                ? own.extend(request.id(), requireNonNull(ttlMillis))
                : own.grow(request.id(), amounts)
                        .chain(grown -> ttlMillis != null && grown instanceof Reserving.Done
                                ? own.extend(request.id(), ttlMillis)
                                : Steps.just(grown));
        return extended.map(outcome -> ReservationReplies.of(outcome, false));
    }
}
