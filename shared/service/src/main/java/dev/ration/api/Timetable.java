package dev.ration.api;

import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.jobs.Helpers;
import dev.ration.jobs.Job;
import dev.ration.jobs.JobLog;
import dev.ration.jobs.ShardedJob;
import dev.ration.problem.Outage;
import dev.ration.problem.Problem;
import dev.ration.wire.Operation;
import io.smallrye.mutiny.Uni;
import org.jspecify.annotations.Nullable;

/** When a server runs each job, and with how many workers. */
public record Timetable(Jobs jobs, Time time) {
    private static final long RUN_MILLIS = 50 * Time.SECOND;

    /** Of one job. They share the server's processor and connections with its callers. */
    private static final int MOST_WORKERS = 2;

    private static final System.Logger LOG = System.getLogger(Timetable.class.getName());

    /** How often {@link #tick} is to be called. */
    public static long tickMillis(Operation job) {
        return switch (job) {
            case NOTIFY -> 5 * Time.SECOND;
            case RECONCILE -> Time.MINUTE;
            default -> 15 * Time.SECOND;
        };
    }

    /** Runs the job if it is due, and again at once for as long as a run's time is too short for what is waiting. */
    public Uni<Void> tick(Operation name) {
        ShardedJob job = jobs.sharded(name);
        return logged(
                name,
                job == null
                        ? jobs.run(name, Job.Run.scheduled(time.nowMillis() + RUN_MILLIS))
                        : jobs.lastRun(name)
                                .chain(last -> isDue(name, last.orElse(null)) ? Steps.just(true) : job.isPressing())
                                .chain(due -> due ? catchUp(name) : Steps.done()));
    }

    /** A run by another server counts, so that servers do not each ask every shard. A tick may come a little early. */
    private boolean isDue(Operation job, JobLog.@Nullable LastRun last) {
        long interval = job == Operation.FLUSH || job == Operation.ROLLOVER ? Time.MINUTE : tickMillis(job);
        return last == null
                || last.report().status() != Job.Status.DONE
                || Math.abs(time.nowMillis() - last.startedAtMillis()) >= interval - tickMillis(job) / 3;
    }

    private Uni<Void> catchUp(Operation job) {
        return Steps.repeat(() -> {
            long deadline = time.nowMillis() + RUN_MILLIS;
            return work(job, deadline, MOST_WORKERS).map(ran -> ran.endedAtMillis() >= deadline);
        });
    }

    private Uni<JobLog.LastRun> work(Operation job, long deadlineMillis, int workers) {
        var helpers = new Helpers(
                workers,
                time,
                share -> logged(job, work(job, deadlineMillis, share))
                        .subscribe()
                        .with(done -> {}));
        return jobs.run(job, Job.Run.scheduled(deadlineMillis).whenBehind(helpers));
    }

    private static Uni<Void> logged(Operation job, Uni<?> run) {
        return run.replaceWithVoid()
                .onFailure(failure -> failure instanceof Outage || failure instanceof Problem)
                .recoverWithItem(failure -> {
                    LOG.log(
                            System.Logger.Level.WARNING,
                            "The job " + job.keyword() + " failed: " + failure.getMessage());
                    return null;
                });
    }
}
