package dev.ration.rate;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import dev.ration.flow.Caches;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;

/** Counts in this process alone, for as long as Redis is down. When it is full, the quietest callers are forgotten. */
final class LocalRateCounts {
    private static final long MOST_BYTES = 24_000_000;
    private static final int BYTES_EACH = 300;
    private static final int BYTES_EACH_LOG_ENTRY = 16;
    private static final int MOST_CHANGES = 50_000;

    private final Cache<String, Map<String, RateCount>> byCounter =
            Caches.ofWeight(MOST_BYTES, (counter, byShape) -> weight(byShape));
    private final Cache<String, Boolean> made = Caches.ofSize(MOST_CHANGES);

    Outcome take(RateEntry entry, long nowMillis) {
        var outcome = new AtomicReference<Outcome>();
        Limits limits = entry.limits();
        byCounter.asMap().compute(entry.counter(), (counter, known) -> {
            Map<String, RateCount> byShape = known == null ? new HashMap<>(2) : known;
            var counts = new RateCounts(limits, i -> stored(byShape, limits, i), nowMillis);
            boolean passes = counts.admits(entry);
            outcome.set(counts.take(entry, passes));
            for (int i = 0; passes && i < limits.finite().size(); i++) {
                if (entry.units(limits.finite().get(i)) > 0) {
                    byShape.put(limits.shapes().get(i), counts.get(i));
                }
            }
            return byShape;
        });
        Outcome taken = requireNonNull(outcome.get());
        return new Outcome(taken.readings(), taken.refusing(), true);
    }

    void change(RateChange change, long nowMillis) {
        RateEntry entry = change.entry();
        if (change.once() != null && made.asMap().put(entry.counter() + change.once(), true) != null) {
            return;
        }
        Limits limits = entry.limits();
        byCounter.asMap().compute(entry.counter(), (counter, known) -> {
            Map<String, RateCount> byShape = known == null ? new HashMap<>(2) : known;
            var present = new RateCounts(limits, i -> stored(byShape, limits, i), nowMillis);
            List<Limit> finite = limits.finite();
            for (int i = 0; i < finite.size(); i++) {
                RateCount count = stored(byShape, limits, i);
                long difference = change.difference(i, nowMillis);
                if (count instanceof Slots slots && entry.slot() != null) {
                    count = slots.heldUntil(entry.slot().holder(), change.slotUntilMillis(), nowMillis);
                } else if (difference < 0) {
                    count = count.minus(-difference, change.atMillis().get(i), finite.get(i));
                } else if (present.add(i, entry, difference) > 0) {
                    count = present.get(i);
                }
                byShape.put(limits.shapes().get(i), count);
            }
            return byShape;
        });
    }

    void forget(String counter) {
        byCounter.invalidate(counter);
    }

    private static RateCount stored(Map<String, RateCount> byShape, Limits limits, int index) {
        return byShape.getOrDefault(
                limits.shapes().get(index), RateCount.of(limits.finite().get(index)));
    }

    private static int weight(Map<String, RateCount> byShape) {
        int bytes = BYTES_EACH;
        for (RateCount count : byShape.values()) {
            bytes += BYTES_EACH / 2
                    + (count instanceof SlidingLog log ? log.length() * BYTES_EACH_LOG_ENTRY : 0)
                    + (count instanceof Slots slots ? slots.byHolder().size() * BYTES_EACH / 2 : 0);
        }
        return bytes;
    }
}
