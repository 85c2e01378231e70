package dev.ration.api;

import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.jobs.Job;
import dev.ration.jobs.JobLog;
import dev.ration.jobs.Pass;
import dev.ration.jobs.ShardedJob;
import dev.ration.metrics.Metrics;
import dev.ration.notify.FailingChannels;
import dev.ration.notify.NotifyJob;
import dev.ration.problem.Code;
import dev.ration.problem.Problem;
import dev.ration.value.Texts;
import dev.ration.wire.Operation;
import io.smallrye.mutiny.Uni;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentSkipListMap;
import org.jspecify.annotations.Nullable;

/** The jobs that this process can run. */
public final class Jobs {
    private final Map<Operation, Job> jobs;
    private final JobLog log;
    private final Metrics metrics;
    private final Backlogs backlogs = new Backlogs();

    public Jobs(Map<Operation, Job> jobs, JobLog log, Metrics metrics) {
        this.jobs = jobs;
        this.log = log;
        this.metrics = metrics;
    }

    /** Runs a job here and records the run. */
    public Uni<JobLog.LastRun> run(Operation name, Job.Run run) {
        Job job = jobs.get(name);
        if (job == null) {
            return Steps.fail(new Problem(Code.NO_JOB, "The job " + name.keyword() + " does not run here"));
        }
        return log.run(name.keyword(), job, run).onItemOrFailure().invoke((ran, failure) -> {
            Job.Status status = failure == null ? ran.report().status() : Job.Status.FAILED;
            metrics.counter("job_runs", "job", name.keyword(), "status", Texts.keyword(status))
                    .accept(1);
            if (failure == null && job instanceof ShardedJob) {
                metrics.counter("job_busy_items", "job", name.keyword())
                        .accept(ran.report().counts().getOrDefault(Pass.BUSY, 0L));
            }
        });
    }

    public @Nullable ShardedJob sharded(Operation name) {
        return jobs.get(name) instanceof ShardedJob job ? job : null;
    }

    /**
     * Since when the oldest item of each of these jobs has been due, or {@code Time.NEVER}. A job is left out if it has
     * no shards, or their store cannot say.
     */
    public Uni<Map<String, Long>> oldestDueMillis(
            List<Operation> names, List<JobLog.LastRun> lastRuns, long nowMillis) {
        Map<String, Long> oldest = new ConcurrentSkipListMap<>();
        return Steps.each(names, name -> {
                    ShardedJob job = sharded(name);
                    JobLog.LastRun last = lastRuns.stream()
                            .filter(run -> run.name().equals(name.keyword()))
                            .findAny()
                            .orElse(null);
                    return job == null
                            ? Steps.done()
                            : Steps.ifPossible(backlogs.oldestDueMillis(job, last, nowMillis)
                                    .invoke(millis -> oldest.put(name.keyword(), millis)));
                })
                .replaceWith(oldest);
    }

    /** The jobs that every schedule runs at least once a minute, and that nothing has run for three. */
    public static List<Operation> overdue(List<JobLog.LastRun> lastRuns, long nowMillis) {
        return Operation.shardedJobs().stream()
                .filter(job -> lastRuns.stream()
                        .noneMatch(run ->
                                run.name().equals(job.keyword()) && nowMillis - run.endedAtMillis() < 3 * Time.MINUTE))
                .toList();
    }

    public Uni<List<FailingChannels.Failing>> failingChannels() {
        return jobs.get(Operation.NOTIFY) instanceof NotifyJob notify
                ? notify.failingChannels()
                : Steps.just(List.of());
    }

    public static long backlogSeconds(long oldestDueMillis, long nowMillis) {
        return Math.max(0, nowMillis - oldestDueMillis) / Time.SECOND;
    }

    Uni<Optional<JobLog.LastRun>> lastRun(Operation name) {
        return log.lastRun(name.keyword());
    }

    public Uni<List<JobLog.LastRun>> lastRuns() {
        return log.lastRuns();
    }
}
