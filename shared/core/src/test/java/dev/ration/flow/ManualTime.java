package dev.ration.flow;

import dev.ration.value.Texts;
import io.smallrye.mutiny.Uni;
import java.util.concurrent.atomic.AtomicLong;

/** A clock that only tests move. A pause moves it too, after yielding long enough for real I/O to get on. */
public final class ManualTime implements Time {
    private final AtomicLong now;

    public ManualTime(String instant) {
        now = new AtomicLong(Texts.instantMillis(instant));
    }

    public void set(String instant) {
        now.set(Texts.instantMillis(instant));
    }

    public void advance(long millis) {
        now.addAndGet(millis);
    }

    @Override
    public long nowMillis() {
        return now.get();
    }

    @Override
    public Uni<Void> pause(long millis) {
        long until = now.get() + millis;
        return Time.system().pause(millis).invoke(() -> now.accumulateAndGet(until, Math::max));
    }
}
