package dev.ration.rate;

import com.github.benmanes.caffeine.cache.Cache;
import dev.ration.flow.Caches;
import dev.ration.flow.Time;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;
import org.jspecify.annotations.Nullable;

/** Remembers each refusal until its retry time, for a second at most, so that a flood does not reach Redis. */
final class Throttled {
    private static final int MOST_ENTRIES = 50_000;
    private static final int STRIPES = 4096;

    private final Cache<String, Refusal> refusals = Caches.ofWeight(
            MOST_ENTRIES, (counter, refusal) -> refusal.entries().size());
    private final AtomicLong changes = new AtomicLong();
    /** The number of the last change to any counter of each stripe. */
    private final AtomicLongArray changed = new AtomicLongArray(STRIPES);

    private record Refusal(
            List<RateEntry> entries, List<Outcome> outcomes, long changes, long fromMillis, long untilMillis) {}

    /** Read before a call is sent, so that a give-back which overtakes its refusal still clears it. */
    long changes() {
        return changes.get();
    }

    void clear(String counter) {
        changed.accumulateAndGet(stripe(counter), changes.incrementAndGet(), Math::max);
    }

    /** Another cost or other limits would be told another wait, so they are judged afresh. */
    @Nullable
    List<Outcome> recall(List<RateEntry> entries, long nowMillis) {
        Refusal refusal = refusals.getIfPresent(entries.get(0).counter());
        if (refusal == null
                || nowMillis < refusal.fromMillis()
                || nowMillis >= refusal.untilMillis()
                || !refusal.entries().equals(entries)) {
            return null;
        }
        for (int i = 0; i < entries.size(); i++) {
            if (refusal.outcomes().get(i).refusing() != null
                    && changed.get(stripe(entries.get(i).counter())) > refusal.changes()) {
                return null;
            }
        }
        return refusal.outcomes();
    }

    /** Until when these outcomes may be repeated without asking: no later than now, unless they are a lasting refusal. */
    static long untilMillis(List<RateEntry> entries, List<Outcome> outcomes, long nowMillis) {
        long until = Long.MAX_VALUE;
        boolean lasts = true;
        for (int i = 0; i < outcomes.size(); i++) {
            RateEntry entry = entries.get(i);
            Reading refusing = outcomes.get(i).refusing();
            if (refusing != null) {
                until = Math.min(until, Math.min(refusing.moreAtMillis(), nowMillis + Time.SECOND));
                lasts &= entry.slot() == null
                        && entry.mode() != RateEntry.Mode.FORCED
                        && !entry.limits().hasSlots()
                        && !outcomes.get(i).degraded();
            }
        }
        return until != Long.MAX_VALUE && lasts ? until : nowMillis;
    }

    void note(List<RateEntry> entries, List<Outcome> outcomes, long changesBefore, long nowMillis) {
        long until = untilMillis(entries, outcomes, nowMillis);
        RateEntry first = entries.get(0);
        if (until > nowMillis) {
            refusals.put(first.counter(), new Refusal(entries, outcomes, changesBefore, nowMillis, until));
        } else if (!first.looks() && refusals.getIfPresent(first.counter()) != null) {
            refusals.invalidate(first.counter());
        }
    }

    private static int stripe(String counter) {
        return Math.floorMod(counter.hashCode(), STRIPES);
    }
}
