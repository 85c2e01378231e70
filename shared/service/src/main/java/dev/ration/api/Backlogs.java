package dev.ration.api;

import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.jobs.JobLog;
import dev.ration.jobs.ShardedJob;
import io.smallrye.mutiny.Uni;
import java.util.IdentityHashMap;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * The age of each job's oldest due item, from the stores, so that it is right whether or not anything runs the job.
 * Finding it asks every shard, so it is kept for a few seconds, or until a run ends.
 */
final class Backlogs {
    private static final long KEPT_MILLIS = 5 * Time.SECOND;

    private final IdentityHashMap<ShardedJob, Reading> readings = new IdentityHashMap<>();

    private record Reading(long atMillis, JobLog.@Nullable LastRun after, CompletableFuture<Long> oldestMillis) {}

    /** Since when the job's oldest item has been due, or {@code Time.NEVER}. */
    Uni<Long> oldestDueMillis(ShardedJob job, JobLog.@Nullable LastRun last, long nowMillis) {
        return Steps.join(reading(job, last, nowMillis).oldestMillis()).map(oldest -> {
            // An item that does not say since when it is due came after the last run that left nothing.
            if (oldest < Time.DAY) {
                return last == null || last.succeededAtMillis() == 0 ? nowMillis : last.succeededAtMillis();
            }
            return oldest;
        });
    }

    private synchronized Reading reading(ShardedJob job, JobLog.@Nullable LastRun last, long nowMillis) {
        Reading kept = readings.get(job);
        if (kept == null || (kept.oldestMillis().isDone() && isStale(kept, last, nowMillis))) {
            kept = new Reading(nowMillis, last, job.oldestDueMillis().subscribeAsCompletionStage());
            readings.put(job, kept);
        }
        return kept;
    }

    private static boolean isStale(Reading kept, JobLog.@Nullable LastRun last, long nowMillis) {
        return Math.abs(nowMillis - kept.atMillis()) >= KEPT_MILLIS || !Objects.equals(kept.after(), last);
    }
}
