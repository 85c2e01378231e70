package dev.ration.operation;

import dev.ration.api.Handler;
import dev.ration.api.Reply;
import dev.ration.api.Request;
import dev.ration.quota.fast.Frees;
import dev.ration.wire.DemandJson;
import dev.ration.wire.Fields;
import dev.ration.wire.StandingJson;
import io.smallrye.mutiny.Uni;

/** Lowers usage, as when a file is deleted or failed work is refunded. */
public record Free(Frees frees) implements Handler {
    @Override
    public Uni<Reply> handle(Request request) {
        Fields fields = request.fields(Consume.FIELDS);
        return frees.free(request.scope().demand(DemandJson.read(fields, false)), request.idempotencyKey(fields))
                .map(standings -> Reply.text(200, out -> StandingJson.standings(out, standings)));
    }
}
