package dev.ration.lambda;

import dev.ration.problem.Outage;
import io.smallrye.mutiny.Uni;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** What remains of an invocation's time, counted from when this was made. */
final class TimeLeft {
    /** Enough to write the metrics and the answer, which are lost if Lambda's own timeout comes first. */
    private static final long TO_ANSWER_MILLIS = 250;

    private final long endsAtNanos;

    TimeLeft(long millis) {
        endsAtNanos = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(millis);
    }

    /** For how long new work may be started, keeping time back to finish it, but never more than half. */
    long forNewWorkMillis(long toFinishMillis) {
        long left = millis();
        return left - Math.min(left / 2, toFinishMillis);
    }

    /** Blocks Lambda's own thread, which is no event loop. Running out of time is an {@link Outage}. */
    <T> T await(Uni<T> work) {
        try {
            return work.await().atMost(Duration.ofMillis(Math.max(1, millis() - TO_ANSWER_MILLIS)));
        } catch (io.smallrye.mutiny.TimeoutException e) {
            throw Outage.lasting("The function ran out of time");
        }
    }

    private long millis() {
        return TimeUnit.NANOSECONDS.toMillis(endsAtNanos - System.nanoTime());
    }
}
