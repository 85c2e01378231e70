package dev.ration.server;

import dev.ration.api.Jobs;
import dev.ration.api.Reply;
import dev.ration.api.Request;
import dev.ration.embedded.EmbeddedTable;
import dev.ration.embedded.Snapshot;
import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.jobs.Job;
import dev.ration.problem.Code;
import dev.ration.problem.Outage;
import dev.ration.problem.Problem;
import dev.ration.table.Item;
import dev.ration.table.Page;
import dev.ration.wire.BackupFile;
import dev.ration.wire.Operation;
import dev.ration.wiring.Ration;
import io.smallrye.mutiny.Uni;
import io.smallrye.mutiny.infrastructure.Infrastructure;
import io.vertx.core.http.HttpServerRequest;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Streams a snapshot of the embedded table. A page is read only when the one before it has left. */
final class BackupRoute {
    private static final System.Logger LOG = System.getLogger(BackupRoute.class.getName());
    private static final int PAGE = 256;
    private static final int FLUSHES = 3;
    private static final long LONGEST_FLUSH_MILLIS = 4 * Time.MINUTE;

    private final EmbeddedTable table;
    private final Jobs jobs;
    private final boolean hasCounters;
    private final Time time;
    private final AtomicBoolean running = new AtomicBoolean();

    BackupRoute(EmbeddedTable table, Ration ration) {
        this.table = table;
        this.jobs = ration.jobs();
        this.hasCounters = ration.parts().settings().redis != null;
        this.time = ration.parts().time();
    }

    /** Sends all but the file's last piece, which is the reply. Never fails. */
    Uni<Reply> stream(HttpServerRequest http, Request request) {
        return Steps.deferred(() -> begin(http, request))
                .onFailure()
                .recoverWithItem(failure -> Reply.problem(Reply.explain(failure, Replies.trace(http))));
    }

    private Uni<Reply> begin(HttpServerRequest http, Request request) {
        request.query();
        if (!running.compareAndSet(false, true)) {
            throw new Problem(Code.IN_PROGRESS, "Another backup is being taken");
        }
        return (hasCounters ? flush(time.nowMillis() + LONGEST_FLUSH_MILLIS, FLUSHES) : Steps.done())
                .chain(table::snapshot)
                .chain(snapshot -> send(http, snapshot).eventually(snapshot::close))
                .invoke(() -> LOG.log(
                        System.Logger.Level.INFO,
                        "A backup was sent to " + request.actor() + " " + Replies.trace(http)))
                .onFailure(Outage.class)
                .invoke(failure -> LOG.log(
                        System.Logger.Level.WARNING,
                        "A backup failed: " + failure.getMessage() + " " + Replies.trace(http)))
                .eventually(() -> running.set(false));
    }

    private Uni<Void> flush(long deadlineMillis, int tries) {
        return jobs.run(Operation.FLUSH, new Job.Run(deadlineMillis, false, false, false, false))
                .chain(run -> {
                    if (run.report().status() == Job.Status.DONE) {
                        return Steps.done();
                    }
                    return tries > 1
                            ? flush(deadlineMillis, tries - 1)
                            : Steps.fail(Outage.busy("The fast counts could not all be flushed"));
                });
    }

    private Uni<Reply> send(HttpServerRequest http, Snapshot snapshot) {
        var file = new BackupFile.Writer(time.nowMillis());
        Function<@Nullable Item, Uni<Page>> next = after -> snapshot.page(after, PAGE)
                .emitOn(Infrastructure.getDefaultWorkerPool())
                .call(page -> Chunks.write(http, BackupFile.CONTENT_TYPE, Map.of(), file.add(page.items())));
        return Page.follow(null, next, () -> true)
                .map(end -> new Reply(200, BackupFile.CONTENT_TYPE, Map.of(), file.end()))
                .eventually(file::close);
    }
}
