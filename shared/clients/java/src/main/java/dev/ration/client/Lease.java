package dev.ration.client;

import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;

/** A cost that the service has counted, and that this process hands out call by call for a moment. */
final class Lease {
    static final long NONE = -1;

    final String id;
    /** The answer to every call that it covers. Its figures have the whole lease as spent. */
    final RateDecision decision;

    private final long granted;
    private final long halfTimeNanos;
    private final long endsAtNanos;
    private final AtomicLong left;
    private final AtomicBoolean halfGone = new AtomicBoolean();

    Lease(String id, RateDecision decision, long granted, long askedAtNanos, long usableNanos) {
        this.id = id;
        this.decision = decision;
        this.granted = granted;
        this.halfTimeNanos = askedAtNanos + usableNanos / 2;
        this.endsAtNanos = askedAtNanos + usableNanos;
        this.left = new AtomicLong(granted);
    }

    /** Gives what is left afterwards, or {@link #NONE} if it does not cover the cost. */
    long take(long cost, long nowNanos) {
        for (long had = left.get(); had >= cost && nowNanos - endsAtNanos < 0; had = left.get()) {
            if (left.compareAndSet(had, had - cost)) {
                return had - cost;
            }
        }
        return NONE;
    }

    /** True once, when half of its cost or of its time is gone. */
    boolean passesHalf(long leftNow, long nowNanos) {
        return (leftNow <= granted / 2 || nowNanos - halfTimeNanos >= 0)
                && !halfGone.get()
                && halfGone.compareAndSet(false, true);
    }

    /** While it is open. */
    long used() {
        long now = left.get();
        return now == NONE ? 0 : granted - now;
    }

    /** Hands out no more. Gives what was used, or {@link #NONE} if it was closed before. */
    long close() {
        long had = left.getAndSet(NONE);
        return had == NONE ? NONE : granted - had;
    }
}
