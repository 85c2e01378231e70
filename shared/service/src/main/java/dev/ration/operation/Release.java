package dev.ration.operation;

import dev.ration.api.Handler;
import dev.ration.api.Reply;
import dev.ration.api.Request;
import dev.ration.quota.exact.Reserving;
import io.smallrye.mutiny.Uni;
import java.util.List;

/** Gives a hold back. */
public final class Release implements Handler {
    private final Reserving reserving;

    public Release(Reserving reserving) {
        this.reserving = reserving;
    }

    @Override
    public Uni<Reply> handle(Request request) {
        request.fields(List.of());
        return reserving
                .within(request.scope().resources())
                .release(request.id())
                .map(outcome -> ReservationReplies.of(outcome, false));
    }
}
