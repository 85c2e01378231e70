package dev.ration.operation;

import dev.ration.api.Handler;
import dev.ration.api.Reply;
import dev.ration.api.Request;
import dev.ration.quota.exact.Reserving;
import dev.ration.wire.Fields;
import io.smallrye.mutiny.Uni;
import java.util.List;

/** Turns a hold into usage. */
public final class Commit implements Handler {
    private static final List<String> FIELDS = List.of("amount", "items", "force");

    private final Reserving reserving;

    public Commit(Reserving reserving) {
        this.reserving = reserving;
    }

    @Override
    public Uni<Reply> handle(Request request) {
        Fields fields = request.fields(FIELDS);

        return reserving
                .within(request.scope().resources())
                .commit(request.id(), ReservationReplies.amounts(fields), fields.flag("force"))
                .map(outcome -> ReservationReplies.of(outcome, true));
    }
}
