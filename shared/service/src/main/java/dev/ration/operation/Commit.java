package dev.ration.operation;

import dev.ration.api.Handler;
import dev.ration.api.Reply;
import dev.ration.api.Request;
import dev.ration.quota.exact.Reserving;
import dev.ration.wire.DemandJson;
import dev.ration.wire.Fields;
import io.smallrye.mutiny.Uni;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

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
        Map<String, Long> amounts = new HashMap<>();
        if (fields.has("items")) {
            DemandJson.items(fields, true).forEach(line -> amounts.put(line.resource(), line.amount()));
        } else if (fields.mentions("amount")) {
            amounts.put("", fields.amount("amount"));
        }
        return reserving
                .within(request.scope().resources())
                .commit(request.id(), amounts, fields.flag("force"))
                .map(outcome -> ReservationReplies.of(outcome, true));
    }
}
