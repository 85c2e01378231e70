package dev.ration.quota.fast;

import com.github.benmanes.caffeine.cache.Cache;
import dev.ration.flow.Caches;
import dev.ration.flow.SharedRuns;
import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.quota.Charge;
import dev.ration.quota.Standing.Balance;
import dev.ration.terms.Terms;
import io.smallrye.mutiny.Uni;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Notices, from the balances that requests see anyway, when a counter cannot wait for the next flush: it has crossed a
 * threshold or its limit, or its grace clock disagrees with its limit. If the table is down, that flush catches up.
 */
final class EarlyFlush {
    private final AccountSync sync;
    private final Time time;
    private final SharedRuns<Counter, Void> flushes = new SharedRuns<>();
    private final Cache<Disagreement, Long> lookedInto = Caches.ofSize(10_000);

    private record Disagreement(Counter counter, long limit, long graceEndsAtMillis) {}

    EarlyFlush(AccountSync sync, Time time) {
        this.sync = sync;
        this.time = time;
    }

    /** Over the limit with no grace clock, as after a cut. The account may have one by now, or must get one. */
    static boolean lacksClock(Terms terms, Balance balance) {
        return terms.isEnforced() && balance.used() > terms.limit() && balance.graceEndsAtMillis() == 0;
    }

    /** Adds to {@code after} what a charge calls for. */
    void follow(Charge charge, CounterStore.Outcome outcome, List<Uni<Void>> after) {
        for (int i = 0; i < charge.parts().size() && outcome.status() == CounterStore.Status.GRANTED; i++) {
            Uni<Void> review =
                    afterCharge(charge.parts().get(i), outcome.balances().get(i));
            if (review != null) {
                after.add(review);
            }
        }
    }

    /** What a granted part calls for, if anything. */
    @Nullable
    Uni<Void> afterCharge(Charge.Part part, Balance after) {
        Terms terms = part.terms();
        long before = after.used() - part.amount();
        if (!terms.isEnforced()) {
            return null;
        }
        boolean wasWithin = before <= terms.limit();
        boolean clockOutlived = wasWithin && after.graceEndsAtMillis() != 0;
        if (wasWithin && after.used() > terms.limit()) {
            // An old clock must be cleared before the new count is seen, or no new grace would start.
            return clockOutlived ? Steps.ifPossible(sync.review(terms)).chain(() -> flush(terms)) : flush(terms);
        }
        if (terms.warning(after.used()) > terms.warning(before)) {
            return flush(terms);
        }
        return clockOutlived ? lookInto(terms, after) : null;
    }

    /** Flushes to settle a disagreement, at most once a second while it lasts. */
    Uni<Void> lookInto(Terms terms, Balance balance) {
        var matter = new Disagreement(Counter.of(terms), terms.limit(), balance.graceEndsAtMillis());
        Long last = lookedInto.getIfPresent(matter);
        return last != null && Math.abs(time.nowMillis() - last) < Time.SECOND
                ? Steps.done()
                : flush(terms).invoke(() -> lookedInto.put(matter, time.nowMillis()));
    }

    private Uni<Void> flush(Terms terms) {
        Counter counter = Counter.of(terms);
        return Steps.deferred(() -> flushes.joinNext(counter, () -> Steps.ifPossible(sync.flush(counter, terms, 0))));
    }
}
