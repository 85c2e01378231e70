package dev.ration.operation;

import dev.ration.api.Handler;
import dev.ration.api.Reply;
import dev.ration.api.Request;
import dev.ration.flow.Lists;
import dev.ration.reconcile.Drifts;
import dev.ration.reconcile.Runs;
import dev.ration.table.Table;
import dev.ration.wire.Fields;
import dev.ration.wire.ReconciliationJson;
import io.smallrye.mutiny.Uni;

/** The last reconciliation, with a page of its drifts. */
public record Reconciliation(Table table) implements Handler {
    @Override
    public Uni<Reply> handle(Request request) {
        Fields query = request.query("dryRun", "next", "limit");
        String next = Paging.next(query);
        int limit = Paging.limit(query);
        return new Runs(table)
                .last(query.has("dryRun") ? query.flag("dryRun") : null)
                .chain(run -> new Drifts(table, run.map(Runs.Summary::dryRun).orElse(query.flag("dryRun")))
                        .list(next, limit)
                        .map(page -> Reply.object(200, out -> {
                            out.writeObjectField(
                                    "run", run.map(ReconciliationJson::run).orElse(null));
                            out.writeObjectField("drifts", Lists.map(page.entries(), ReconciliationJson::drift));
                            out.writeStringField("next", page.next());
                        })));
    }
}
