package dev.ration.rate;

import com.github.benmanes.caffeine.cache.Cache;
import dev.ration.flow.Caches;
import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import io.smallrye.mutiny.Uni;
import org.jspecify.annotations.Nullable;

/** The reservations that this process took while Redis was down. When it is full, some are forgotten. */
final class LocalReservations implements ReservationStore {
    private static final long MOST_BYTES = 8_000_000;
    private static final int BYTES_EACH = 200;

    private final Time time;
    private final Cache<String, Kept> kept = Caches.ofWeight(
            MOST_BYTES, (key, value) -> BYTES_EACH + value.text().length());

    private record Kept(String text, long untilMillis) {}

    LocalReservations(Time time) {
        this.time = time;
    }

    boolean has(String key) {
        return !text(kept.getIfPresent(key)).isEmpty();
    }

    @Override
    public Uni<String> get(String key) {
        return Steps.just(text(kept.getIfPresent(key)));
    }

    @Override
    public Uni<String> replace(String key, String expected, String next, long forMillis) {
        Kept now = kept.asMap()
                .compute(
                        key,
                        (same, known) ->
                                text(known).equals(expected) ? new Kept(next, time.nowMillis() + forMillis) : known);
        return Steps.just(text(now));
    }

    private String text(@Nullable Kept known) {
        return known == null || known.untilMillis() <= time.nowMillis() ? "" : known.text();
    }
}
