package dev.ration.lambda;

import com.fasterxml.jackson.databind.JsonNode;
import dev.ration.flow.Time;
import dev.ration.job.Job;
import dev.ration.job.JobLog;
import dev.ration.operation.JobRoutes;
import dev.ration.wire.Fields;
import dev.ration.wire.Json;
import dev.ration.wire.Operation;
import dev.ration.wiring.Base;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.LongConsumer;

/** Runs one job: for its schedule, or at once for {@link JobStarter} or an operator who invokes the function. */
final class ScheduleTrigger implements Trigger {
    private static final List<String> FIELDS = List.of("scheduled");
    private static final List<String> RECONCILE_FIELDS = List.of("scheduled", "dryRun", "approve", "silent");

    private final Operation job;
    private final Base base;
    private final LongConsumer age;

    ScheduleTrigger(Operation job, Base base) {
        this.job = job;
        this.base = base;
        age = base.metrics().gauge("job_age_seconds", "job", job.keyword());
    }

    /** The event that asks for this run. */
    static byte[] event(Job.Run run) {
        Map<String, Boolean> flags =
                new TreeMap<>(Map.of("dryRun", run.dryRun(), "approve", run.approve(), "silent", run.silent()));
        flags.values().removeIf(set -> !set);
        return Json.bytes(flags);
    }

    @Override
    public byte[] handle(JsonNode event, TimeLeft left) {
        Job.Run run = run(event, base.time().nowMillis() + left.forNewWorkMillis(toFinishMillis()));
        JobLog.LastRun ran = left.await(base.jobs().run(job, run));
        if (ran.succeededAtMillis() != 0) {
            age.accept((base.time().nowMillis() - ran.succeededAtMillis()) / Time.SECOND);
        }
        if (ran.report().status() == Job.Status.FAILED) {
            throw new IllegalStateException(
                    "The job " + job.keyword() + " failed: " + ran.report().detail());
        }
        return Json.bytes(JobRoutes.json(ran));
    }

    /** What the slowest step may take, and then the saving of the job's place. */
    private long toFinishMillis() {
        return switch (job) {
            case RECONCILE -> Time.MINUTE;
            case NOTIFY -> 20 * Time.SECOND;
            default -> 10 * Time.SECOND;
        };
    }

    /** An unknown field is refused, or a misspelt dry run would be a real one. */
    private Job.Run run(JsonNode event, long deadlineMillis) {
        if (event.path("detail-type").asText().equals("Scheduled Event")) {
            return Job.Run.scheduled(deadlineMillis);
        }
        Fields asked = Fields.of(event, "", job == Operation.RECONCILE ? RECONCILE_FIELDS : FIELDS);
        return new Job.Run(
                deadlineMillis,
                asked.flag("scheduled"),
                asked.flag("dryRun"),
                asked.flag("approve"),
                asked.flag("silent"));
    }
}
