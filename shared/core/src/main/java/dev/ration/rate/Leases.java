package dev.ration.rate;

import dev.ration.flow.Steps;
import io.smallrye.mutiny.Uni;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * A lease is a reservation of many calls, which a client decides by itself for a moment. All that are still usable stay
 * within 1% of every limit, since each holds slots of one more limit, of that size, on concurrency.
 */
final class Leases {
    private static final long LONGEST_MILLIS = 250;
    private static final long SMALLEST_LIMIT = 1000;

    private Leases() {}

    /** Empty, with nothing spent, if no lease is to be had. The entries' cost is what was granted. */
    static Uni<Optional<Verdict.Decided>> take(
            RateEngine engine, RateCall call, RuleFinder.Found found, String holder, long nowMillis, long ttlMillis) {
        long granted = call.cost();
        long until = nowMillis + Math.min(LONGEST_MILLIS, ttlMillis);
        for (Binding binding : found.bindings()) {
            for (Limit limit : binding.rule().counted().finite()) {
                if (binding.rule().shadow() || found.guessed() || !isLeased(limit)) {
                    return Steps.nothing();
                }
                // Half, so that a client can have its next lease before this one runs out.
                granted = Math.min(granted, share(limit) / 2);
                if (limit.algorithm() == Limit.Algorithm.FIXED_WINDOW) {
                    until = Math.min(until, nowMillis - nowMillis % limit.perMillis() + limit.perMillis());
                }
            }
        }
        var slot = new RateEntry.Slot(holder, until, true);
        List<RateEntry> entries = new ArrayList<>();
        for (Binding binding : found.bindings()) {
            Limits limits = withShare(binding.rule().counted());
            entries.add(new RateEntry(binding.counter(call), limits, granted, RateEntry.Mode.ORDINARY, slot));
        }
        return engine.decide(entries).chain(outcomes -> {
            var verdict = new Verdict.Decided(found.bindings(), entries, outcomes, false);
            if (outcomes.stream().anyMatch(outcome -> outcome.refusing() != null)) {
                return Steps.nothing();
            }
            // Nothing is handed out that Redis has not counted.
            return verdict.degraded()
                    ? engine.cancel(entries, outcomes).replaceWith(Optional.empty())
                    : Steps.just(Optional.of(verdict));
        });
    }

    private static boolean isLeased(Limit limit) {
        return Math.min(limit.limit(), limit.burst()) >= SMALLEST_LIMIT
                && limit.counts() == Limit.Counts.COST
                && limit.algorithm() != Limit.Algorithm.SLIDING_LOG;
    }

    private static long share(Limit limit) {
        return Math.min(limit.limit(), limit.burst()) / 100;
    }

    private static Limits withShare(Limits limits) {
        List<Limit> all = new ArrayList<>(limits.finite());
        limits.finite().stream()
                .mapToLong(Leases::share)
                .min()
                .ifPresent(share ->
                        all.add(new Limit("leases", share, 0, Limit.Algorithm.CONCURRENCY, share, Limit.Counts.COST)));
        return new Limits(all);
    }
}
