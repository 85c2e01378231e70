package dev.ration.operation;

import dev.ration.api.Handler;
import dev.ration.api.Reply;
import dev.ration.api.Request;
import dev.ration.quota.exact.Reserving;
import io.smallrye.mutiny.Uni;
import java.util.List;

/** Sets a hold's deadline anew, counted from now. */
public final class Extend implements Handler {
    private final Reserving reserving;

    public Extend(Reserving reserving) {
        this.reserving = reserving;
    }

    @Override
    public Uni<Reply> handle(Request request) {
        long ttlMillis = request.fields(List.of("ttl")).required("ttl", ReservationReplies::ttlMillis);
        return reserving
                .within(request.scope().resources())
                .extend(request.id(), ttlMillis)
                .map(outcome -> ReservationReplies.of(outcome, false));
    }
}
