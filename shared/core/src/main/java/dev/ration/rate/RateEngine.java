package dev.ration.rate;

import dev.ration.flow.Lists;
import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.problem.Outage;
import dev.ration.rate.RateEntry.Mode;
import io.smallrye.mutiny.Uni;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * Decides a list of entries together, and can later change a cost that it has counted. Whatever limits a rate is a use
 * of these two. While Redis is down, the process counts alone.
 */
public final class RateEngine {
    /** Keeps a script short. Longer lists are charged in turn. */
    private static final int MOST_IN_ONE_STEP = 64;

    private final RateStore store;
    private final Time time;
    private final Throttled throttled = new Throttled();
    private final LocalRateCounts alone = new LocalRateCounts();

    public RateEngine(RateStore store, Time time) {
        this.store = store;
        this.time = time;
    }

    /** One outcome for each entry. On a cluster they are charged in this order, so put the likeliest to refuse first. */
    public Uni<List<Outcome>> decide(List<RateEntry> entries) {
        return Uni.createFrom().emitter(out -> decide(entries, out::complete, out::fail));
    }

    /** The same without a {@code Uni}. Exactly one of the two is called. */
    public void decide(List<RateEntry> entries, Consumer<List<Outcome>> then, Consumer<Throwable> onFailure) {
        if (entries.size() == 1 || allAre(Mode.ORDINARY, entries) || allAre(Mode.FORCED, entries)) {
            together(entries, then, onFailure);
        } else {
            ordinaryFirst(entries).subscribe().with(then, onFailure);
        }
    }

    /** Gives back what was counted last, down to 0, and then looks. */
    public Uni<Outcome> giveBack(String counter, Limits limits, long cost) {
        var change = new RateChange(
                new RateEntry(counter, limits, cost, Mode.ORDINARY),
                Collections.nCopies(limits.finite().size(), RateChange.LATEST),
                RateChange.NOTHING,
                0,
                null);
        return change(change, false)
                .onFailure(Outage.class)
                .recoverWithUni(() -> change(change, true))
                .chain(() -> one(new RateEntry(counter, limits, 0, Mode.ORDINARY)));
    }

    /** Whether lists that are sent one after another, without waiting, are decided in that order. */
    boolean keepsOrder(int entries) {
        return entries <= 1 || (entries <= MOST_IN_ONE_STEP && store.takesSeveral());
    }

    /** @param countedAlone the entry's outcome was degraded */
    Uni<Void> change(RateChange change, boolean countedAlone) {
        RateEntry entry = change.entry();
        if (entry.limits().finite().isEmpty()) {
            return Steps.done();
        }
        return countedAlone
                ? Steps.done().invoke(() -> alone.change(change, time.nowMillis()))
                : store.change(change).eventually(() -> throttled.clear(entry.counter()));
    }

    Uni<Void> forget(String counter, Limits limits) {
        alone.forget(counter);
        return limits.finite().isEmpty()
                ? Steps.done()
                : store.forget(counter, limits).eventually(() -> throttled.clear(counter));
    }

    /** Takes back the entries that have an outcome. One that Redis is not reached for stays counted until its period ends. */
    Uni<Void> cancel(List<RateEntry> entries, List<Outcome> outcomes) {
        return Steps.each(Lists.upTo(outcomes.size()), i -> {
            var change = new RateChange(entries.get(i), outcomes.get(i).atMillis(), RateChange.NOTHING, 0, null);
            return Steps.ifPossible(change(change, outcomes.get(i).degraded()));
        });
    }

    private void together(List<RateEntry> entries, Consumer<List<Outcome>> then, Consumer<Throwable> onFailure) {
        if (areUnlimited(entries)) {
            then.accept(Collections.nCopies(entries.size(), Outcome.UNLIMITED));
            return;
        }
        long now = time.nowMillis();
        List<Outcome> known = throttled.recall(entries, now);
        if (known != null) {
            then.accept(known);
            return;
        }
        long changes = throttled.changes();
        Consumer<List<Outcome>> noted = outcomes -> {
            throttled.note(entries, outcomes, changes, now);
            then.accept(outcomes);
        };
        if (!keepsOrder(entries.size()) || repeatACounter(entries)) {
            inTurn(entries, this::one).subscribe().with(noted, onFailure);
            return;
        }
        store.take(entries, noted, failure -> {
            if (failure instanceof Outage) {
                inTurn(entries, entry -> Steps.just(alone.take(entry, time.nowMillis())))
                        .subscribe()
                        .with(then, onFailure);
            } else {
                onFailure.accept(failure);
            }
        });
    }

    private Uni<Outcome> one(RateEntry entry) {
        return decide(List.of(entry)).map(outcomes -> outcomes.get(0));
    }

    private Uni<List<Outcome>> ordinaryFirst(List<RateEntry> entries) {
        List<RateEntry> ordinary = Lists.filter(entries, entry -> entry.mode() == Mode.ORDINARY);
        return decide(ordinary).chain(first -> {
            boolean passed = first.stream().allMatch(outcome -> outcome.refusing() == null);
            var decided = first.iterator();
            List<Uni<Outcome>> all = new ArrayList<>();
            for (RateEntry entry : entries) {
                all.add(
                        entry.mode() == Mode.ORDINARY
                                ? Steps.just(decided.next())
                                : one(entry.mode() == Mode.SHADOW && !passed ? entry.as(Mode.TRIED) : entry));
            }
            return Steps.all(all, all.size(), outcome -> outcome);
        });
    }

    /** Charges one after another. After a refusal it gives those charges back, and reads how the others stand. */
    private Uni<List<Outcome>> inTurn(List<RateEntry> entries, Function<RateEntry, Uni<Outcome>> take) {
        List<Outcome> taken = new ArrayList<>();
        return Steps.repeat(() -> take.apply(entries.get(taken.size())).map(outcome -> {
                    taken.add(outcome);
                    return taken.size() < entries.size() && !refuses(entries.get(taken.size() - 1), outcome);
                }))
                .chain(() -> {
                    int last = taken.size() - 1;
                    if (!refuses(entries.get(last), taken.get(last))) {
                        return Steps.just(taken);
                    }
                    return cancel(entries, taken.subList(0, last))
                            .chain(() -> Steps.all(
                                    Lists.upTo(entries.size()),
                                    i -> i == last
                                            ? Steps.just(taken.get(last))
                                            : take.apply(entries.get(i).as(Mode.TRIED))));
                });
    }

    private static boolean refuses(RateEntry entry, Outcome outcome) {
        return outcome.refusing() != null && entry.mode() != Mode.FORCED;
    }

    private static boolean allAre(Mode mode, List<RateEntry> entries) {
        for (RateEntry entry : entries) {
            if (entry.mode() != mode) {
                return false;
            }
        }
        return true;
    }

    private static boolean areUnlimited(List<RateEntry> entries) {
        for (RateEntry entry : entries) {
            if (!entry.limits().finite().isEmpty()) {
                return false;
            }
        }
        return true;
    }

    private static boolean repeatACounter(List<RateEntry> entries) {
        for (int i = 1; i < entries.size(); i++) {
            for (int earlier = 0; earlier < i; earlier++) {
                if (entries.get(i).counter().equals(entries.get(earlier).counter())) {
                    return true;
                }
            }
        }
        return false;
    }
}
