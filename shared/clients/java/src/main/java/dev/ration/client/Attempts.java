package dev.ration.client;

import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;

/** Says whether and when one call is tried again. */
final class Attempts {
    static final int MOST = 3;
    static final long GIVE_UP = -1;

    /** The service gives a dead attempt at the same id 5 s before it lets another take over. */
    private static final long IN_PROGRESS_NANOS = TimeUnit.SECONDS.toNanos(7);

    private final boolean hasId;
    private final long firstAtNanos = System.nanoTime();
    private int left;
    private long pauseMillis = 25;
    private boolean mayHaveLanded;

    /** Without an id, a call is repeated only if it cannot have landed. */
    Attempts(int most, boolean hasId) {
        this.left = most;
        this.hasId = hasId;
    }

    /** How many milliseconds to wait, or {@link #GIVE_UP}. */
    long pauseAfter(Miss miss) {
        mayHaveLanded |= miss.mayHaveLanded;
        boolean again = miss.status == 409 ? System.nanoTime() - firstAtNanos < IN_PROGRESS_NANOS : --left > 0;
        pauseMillis = Math.min(1000, pauseMillis * 2);
        return again && (hasId || !mayHaveLanded)
                ? ThreadLocalRandom.current().nextLong(pauseMillis / 2, pauseMillis + 1)
                : GIVE_UP;
    }

    boolean mayHaveLanded() {
        return mayHaveLanded;
    }
}
