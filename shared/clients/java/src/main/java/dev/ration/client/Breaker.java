package dev.ration.client;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** While nothing answers, lets one call a second find that out, so that the others do not each wait for a timeout. */
final class Breaker {
    private static final long REST_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final AtomicReference<@Nullable Trip> trip = new AtomicReference<>();

    private final AtomicLong silences = new AtomicLong();

    private record Trip(String detail, long atNanos) {}

    /** True while the service is thought to be up, and false for the call that tests it. Throws for the others. */
    boolean admit() {
        Trip last = trip.get();
        if (last == null) {
            return true;
        }
        long now = System.nanoTime();
        if (now - last.atNanos >= REST_NANOS && trip.compareAndSet(last, new Trip(last.detail, now))) {
            return false;
        }
        throw new UnavailableException(0, last.detail, false);
    }

    /** For an attempt that the service did not answer. */
    void noteSilence() {
        silences.incrementAndGet();
    }

    /** For a call that has given up. One lost reply is no outage. */
    void tripIfSilent(String detail) {
        if (silences.get() >= Attempts.MOST) {
            trip.set(new Trip(detail, System.nanoTime()));
        }
    }

    void reset() {
        silences.set(0);
        trip.set(null);
    }
}
