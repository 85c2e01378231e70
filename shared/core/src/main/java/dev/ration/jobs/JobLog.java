package dev.ration.jobs;

import dev.ration.flow.Lists;
import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.problem.Outage;
import dev.ration.problem.Problem;
import dev.ration.table.Item;
import dev.ration.table.Key;
import dev.ration.table.Table;
import dev.ration.table.TableKeys;
import dev.ration.table.Update;
import dev.ration.value.Texts;
import io.smallrye.mutiny.Uni;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** The last run of each job. */
public record JobLog(Table table, Time time) {
    private static final String COUNT = "count.";
    private static final String DONE_AS_OF = "doneAsOf";

    /** {@code succeededAtMillis} is 0 for a job that is off, or has never got through its work. */
    public record LastRun(
            String name, long startedAtMillis, long endedAtMillis, long succeededAtMillis, Job.Report report) {}

    /** Runs a job and records how it went. A failure is recorded if the table allows, and passed on. */
    public Uni<LastRun> run(String name, Job job, Job.Run run) {
        long startedAt = time.nowMillis();
        return Steps.deferred(() -> job.run(run))
                .onFailure(failure -> !(failure instanceof Problem))
                .call(failure -> Steps.ifPossible(save(name, startedAt, failed(failure))))
                .chain(report -> save(name, startedAt, report));
    }

    /** From a job's item: the start of its last run that left nothing undone, or 0. */
    public static long doneAsOfMillis(Item job) {
        return job.number(DONE_AS_OF);
    }

    public Uni<List<LastRun>> lastRuns() {
        return table.queryAll(TableKeys.JOBS).map(items -> Lists.map(items, item -> item.read(JobLog::read)));
    }

    public Uni<Optional<LastRun>> lastRun(String name) {
        return table.get(TableKeys.job(name))
                .map(item -> item.exists() ? Optional.of(item.read(JobLog::read)) : Optional.empty());
    }

    private static Job.Report failed(Throwable failure) {
        String why = failure instanceof Outage ? failure.getMessage() : "An unexpected error; see the log";
        return new Job.Report(Job.Status.FAILED, Map.of(), why);
    }

    private Uni<LastRun> save(String name, long startedAt, Job.Report report) {
        Key key = TableKeys.job(name);
        return table.get(key).chain(before -> {
            if (report.status() == Job.Status.IDLE) {
                return Steps.just(new LastRun(name, startedAt, time.nowMillis(), before.number("succeededAt"), report));
            }
            Update update = new Update(key)
                    .set("startedAt", startedAt)
                    .set("endedAt", time.nowMillis())
                    .set("status", Texts.keyword(report.status()))
                    .set("detail", report.detail());
            if (report.status() == Job.Status.DONE) {
                update.set("succeededAt", time.nowMillis()).set(DONE_AS_OF, startedAt);
            } else if (report.status() == Job.Status.OFF) {
                // An age that could only grow would raise alarms about a job that nobody wants.
                update.remove("succeededAt");
            }

            before.namesAfter(COUNT).forEach(count -> update.remove(COUNT + count));
            report.counts().forEach((count, value) -> update.set(COUNT + count, value));
            return table.update(update.repeatable()).map(saved -> read(saved.orElseThrow()));
        });
    }

    private static LastRun read(Item item) {
        Map<String, Long> counts = new TreeMap<>();
        item.namesAfter(COUNT).forEach(count -> counts.put(count, item.number(COUNT + count)));
        var report = new Job.Report(
                Texts.keyword(Job.Status.values(), item.text("status")), counts, item.optionalText("detail"));
        return new LastRun(
                TableKeys.nameOf(item.key()),
                item.number("startedAt"),
                item.number("endedAt"),
                item.number("succeededAt"),
                report);
    }
}
