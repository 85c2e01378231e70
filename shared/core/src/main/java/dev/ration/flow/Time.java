package dev.ration.flow;

import io.smallrye.mutiny.Uni;
import java.time.Duration;

/** The clock and the only way to wait, so that tests and the simulation can move both. */
public interface Time {
    long SECOND = 1000;
    long MINUTE = 60 * SECOND;
    long HOUR = 60 * MINUTE;
    long DAY = 24 * HOUR;

    /** An instant that never comes. */
    long NEVER = Long.MAX_VALUE;

    long nowMillis();

    Uni<Void> pause(long millis);

    static Time system() {
        return new Time() {
            @Override
            public long nowMillis() {
                return System.currentTimeMillis();
            }

            @Override
            public Uni<Void> pause(long millis) {
                return Steps.done().onItem().delayIt().by(Duration.ofMillis(Math.max(1, millis)));
            }
        };
    }
}
