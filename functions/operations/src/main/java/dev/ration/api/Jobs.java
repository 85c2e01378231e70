package dev.ration.api;

import dev.ration.flow.Steps;
import dev.ration.job.Job;
import dev.ration.job.JobLog;
import dev.ration.metrics.Metrics;
import dev.ration.problem.Problem;
import dev.ration.value.Texts;
import dev.ration.wire.Operation;
import io.smallrye.mutiny.Uni;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/** The jobs that this process can run. Filled in at start-up. */
public final class Jobs {
    private final Map<Operation, Job> jobs = new EnumMap<>(Operation.class);
    private final JobLog log;
    private final Metrics metrics;

    public Jobs(JobLog log, Metrics metrics) {
        this.log = log;
        this.metrics = metrics;
    }

    public void add(Operation name, Job job) {
        jobs.put(name, job);
    }

    /** Runs a job here and records the run. */
    public Uni<JobLog.LastRun> run(Operation name, Job.Run run) {
        Job job = jobs.get(name);
        if (job == null) {
            return Steps.fail(new Problem(404, "no-job", "The job " + name.keyword() + " does not run here"));
        }
        return log.run(name.keyword(), job, run).onItemOrFailure().invoke((ran, failure) -> {
            Job.Status status = failure == null ? ran.report().status() : Job.Status.FAILED;
            metrics.counter("job_runs", "job", name.keyword(), "status", Texts.keyword(status))
                    .accept(1);
        });
    }

    public Uni<List<JobLog.LastRun>> lastRuns() {
        return log.lastRuns();
    }
}
