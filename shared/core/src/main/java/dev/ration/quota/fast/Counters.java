package dev.ration.quota.fast;

import static java.util.Objects.requireNonNull;

import dev.ration.flow.Ids;
import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.problem.Outage;
import dev.ration.problem.Problem;
import dev.ration.quota.Decision;
import dev.ration.quota.Demand;
import dev.ration.quota.Event;
import dev.ration.quota.Meter;
import dev.ration.quota.PendingDecision;
import dev.ration.quota.Standing;
import dev.ration.terms.Chain;
import dev.ration.terms.Terms;
import dev.ration.terms.TermsCache;
import dev.ration.terms.cache.Cached;
import io.smallrye.mutiny.Uni;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Counts fast resources: one call to the store decides and counts, and the table hears of it at the next flush. */
public final class Counters implements Meter {
    /** The content of a claim that keeps a key for the ledger. No demand has it. */
    private static final String BARRED = Ids.hash("barred");

    private final TermsCache termsCache;
    private final CounterStore store;
    private final AccountSync sync;
    private final Changeover changeover;
    private final Degraded degraded;
    private final Repairs repairs;
    private final EarlyFlush earlyFlush;
    private final FastEvents events;
    private final Time time;
    private final CounterStore.Seeder seeder;

    public Counters(
            TermsCache termsCache,
            CounterStore store,
            AccountSync sync,
            Changeover changeover,
            Degraded degraded,
            Repairs repairs,
            Time time) {
        this.termsCache = termsCache;
        this.store = store;
        this.sync = sync;
        this.changeover = changeover;
        this.degraded = degraded;
        this.repairs = repairs;
        this.time = time;
        this.earlyFlush = new EarlyFlush(sync, time);
        this.seeder = sync::seed;
        this.events = new FastEvents(termsCache, sync, changeover, repairs, earlyFlush);
    }

    @Override
    public Uni<Void> check(List<PendingDecision> entries) {
        return decide(Charge.Kind.LOOK, entries, false);
    }

    @Override
    public Uni<Void> consume(List<PendingDecision> entries) {
        return decide(Charge.Kind.SPEND, entries, false);
    }

    @Override
    public Uni<List<Standing>> standings(Chain chain) {
        return repairs.doSome()
                .chain(() -> changeover.align(chain.terms()))
                .chain(() -> Steps.all(chain.terms(), sync::balance))
                .map(balances -> Standing.of(chain.terms(), balances, time.nowMillis()));
    }

    @Override
    public Uni<List<Event.Outcome>> record(Chain chain, List<Event> batch) {
        return events.record(chain, batch);
    }

    @Override
    public Uni<Void> takeIn(Chain chain, long amount) {
        return events.takeIn(chain, amount);
    }

    @Override
    public Uni<Boolean> remembers(Demand demand, String idempotencyKey, long barMillis) {
        Charge.Claim claim = Charge.Claim.of(demand, idempotencyKey);
        return store.claimed(demand.subject(), new Charge.Claim(claim.id(), BARRED), barMillis)
                .map(held -> held.filter(content -> !content.equals(BARRED)))
                .invoke(granted -> {
                    if (granted.isPresent() && !granted.get().equals(claim.content())) {
                        throw Problem.idReused(idempotencyKey);
                    }
                })
                .map(Optional::isPresent);
    }

    /** The flush before it takes in what an outage allowed; the one after puts the correction on record at once. */
    @Override
    public Uni<Void> correct(Chain chain, long used, boolean silent) {
        return termsCache
                .open(chain)
                .chain(opened -> Steps.each(
                                opened.terms(),
                                terms -> sync.seed(terms).chain(() -> sync.flush(Counter.of(terms), terms, 0)))
                        // What credits paid while the resource was exact is no part of the counter.
                        .chain(() -> Changeover.touches(opened.own())
                                ? sync.balance(opened.own())
                                        .map(balance -> balance.credit().used())
                                : Steps.just(0L))
                        .chain(paid -> store.correct(opened, Math.max(0, used - paid), seeder))
                        .chain(difference -> Steps.each(
                                opened.terms(),
                                terms -> sync.flush(Counter.of(terms), terms, silent ? difference : 0))));
    }

    /** {@code last}: the entries were refused once, and their terms and grace clocks have just been brought up to date. */
    private Uni<Void> decide(Charge.Kind kind, List<PendingDecision> entries, boolean last) {
        List<PendingDecision> unready = new ArrayList<>(0);
        for (PendingDecision entry : entries) {
            if (kind == Charge.Kind.SPEND && (!isOpen(entry.chains()) || degraded.mayKnow(entry))) {
                unready.add(entry);
            }
        }
        if (unready.isEmpty() && repairs.isEmpty()) {
            return charge(kind, entries, last);
        }
        return repairs.doSome()
                .chain(() -> Steps.each(unready, entry -> entry.attempt(() -> prepare(entry))))
                .chain(() -> charge(kind, PendingDecision.unanswered(entries), last));
    }

    private static boolean isOpen(List<Chain> chains) {
        for (Chain chain : chains) {
            for (Terms terms : chain.terms()) {
                if (!terms.windowOpen()) {
                    return false;
                }
            }
        }
        return true;
    }

    private Uni<?> prepare(PendingDecision entry) {
        return Steps.all(entry.chains(), termsCache::open)
                .invoke(entry::govern)
                .chain(opened -> opened.get(0).resource().isLevel()
                        ? Steps.fail(Meter.countingChanged())
                        : degraded.answerIfRepeat(entry));
    }

    private Uni<Void> charge(Charge.Kind kind, List<PendingDecision> entries, boolean last) {
        if (entries.isEmpty()) {
            return Steps.done();
        }
        List<Charge> charges = new ArrayList<>(entries.size());
        for (PendingDecision entry : entries) {
            charges.add(Charge.of(kind, entry, last));
        }
        return changeover.charge(charges, seeder).chain(outcomes -> {
            long now = time.nowMillis();
            List<Uni<Void>> after = new ArrayList<>(0);
            for (int i = 0; i < outcomes.size(); i++) {
                conclude(entries.get(i), charges.get(i), outcomes.get(i), now, after);
            }
            return after.isEmpty()
                    ? Steps.done()
                    : Steps.each(after, step -> step).chain(() -> decide(kind, stillFast(entries), true));
        });
    }

    /** The entries that are left, but for those whose newer terms are the ledger's. */
    private static List<PendingDecision> stillFast(List<PendingDecision> entries) {
        PendingDecision.unanswered(entries).stream()
                .filter(entry -> !entry.chains().get(0).resource().isFast())
                .forEach(entry -> entry.fail(Meter.countingChanged()));
        return PendingDecision.unanswered(entries);
    }

    /** Answers an entry, or adds to {@code after} what will answer it or make it worth another try. */
    private void conclude(
            PendingDecision entry, Charge charge, Charge.Outcome outcome, long now, List<Uni<Void>> after) {
        Throwable failure = outcome.failure();
        if (failure instanceof Outage) {
            after.add(entry.attempt(() -> degraded.decide(entry, charge)));
        } else if (failure != null) {
            entry.fail(failure);
        } else if (outcome.status() == Charge.Status.REUSED) {
            after.add(entry.attempt(() -> remembers(entry.demand(), requireNonNull(entry.idempotencyKey()), 0)
                    .invoke(() -> entry.fail(Meter.countingChanged()))));
        } else if (outcome.status() == Charge.Status.ERASED) {
            lookIntoGrace(charge, outcome, after);
            after.add(entry.attempt(() -> entry.demand().chains(termsCache, 0).invoke(entry::govern)));
        } else if (charge.kind() == Charge.Kind.SPEND && outcome.status() != Charge.Status.REFUSED) {
            degraded.remember(charge, outcome.balances(), now);
            entry.answer(Decision.granted(entry.chains(), charge.byLine(entry.chains(), outcome), now));
            earlyFlush.follow(charge, outcome, after);
        } else {
            degraded.remember(charge, outcome.balances(), now);
            judge(entry, charge, outcome, now, after);
        }
    }

    /** For a check, or a consume that the store refused. */
    private void judge(PendingDecision entry, Charge charge, Charge.Outcome outcome, long now, List<Uni<Void>> after) {
        int waiting = after.size();
        lookIntoGrace(charge, outcome, after);
        Decision decision = Decision.judge(entry.demand(), entry.chains(), charge.byLine(entry.chains(), outcome), now);
        boolean allowed = decision instanceof Decision.Allowed;
        if (after.size() > waiting) {
            after.add(entry.attempt(() -> current(entry).invoke(entry::govern)));
        } else if (allowed && charge.kind() == Charge.Kind.SPEND) {
            entry.fail(Outage.lasting("The clock went back across the end of a grace period"));
        } else if (allowed
                || charge.graceKnown()
                || bindAlike(entry.chains(), entry.demand().peekChains(termsCache, now, Cached.TO_REFUSE_MILLIS))) {
            entry.answer(decision);
        } else {
            after.add(entry.attempt(() -> current(entry).invoke(current -> {
                if (bindAlike(entry.chains(), current)) {
                    entry.answer(decision);
                }
                entry.govern(current);
            })));
        }
    }

    private void lookIntoGrace(Charge charge, Charge.Outcome outcome, List<Uni<Void>> after) {
        for (int i = 0; i < charge.parts().size() && !charge.graceKnown(); i++) {
            Terms terms = charge.parts().get(i).terms();
            if (EarlyFlush.lacksClock(terms, outcome.balances().get(i))) {
                after.add(earlyFlush.lookInto(terms, outcome.balances().get(i)));
            }
        }
    }

    private static boolean bindAlike(List<Chain> judged, @Nullable List<Chain> current) {
        return current != null && (judged.equals(current) || bounds(judged).equals(bounds(current)));
    }

    private static List<?> bounds(List<Chain> chains) {
        return chains.stream()
                .flatMap(chain -> chain.terms().stream())
                .map(terms -> Arrays.asList(
                        terms.subject(),
                        terms.policy(),
                        terms.limit(),
                        terms.shadowBound(),
                        terms.resource(),
                        terms.window()))
                .toList();
    }

    private Uni<List<Chain>> current(PendingDecision entry) {
        return entry.demand().chains(termsCache, Cached.TO_REFUSE_MILLIS);
    }
}
