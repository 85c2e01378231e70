package dev.ration.quota.fast;

import static java.util.Objects.requireNonNull;

import dev.ration.flow.Ids;
import dev.ration.flow.Lists;
import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.problem.Outage;
import dev.ration.problem.Problem;
import dev.ration.quota.Charge;
import dev.ration.quota.Decision;
import dev.ration.quota.Demand;
import dev.ration.quota.Event;
import dev.ration.quota.Meter;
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
    private final Allowance allowance;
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
        this.allowance = degraded.allowance;
        this.repairs = repairs;
        this.time = time;
        this.earlyFlush = new EarlyFlush(sync, time);
        this.seeder = sync::seed;
        this.events = new FastEvents(termsCache, store, sync, changeover, repairs, earlyFlush);
    }

    @Override
    public Uni<Void> decide(List<Charge> charges) {
        if (repairs.isEmpty() && !Lists.any(charges, this::isUnready)) {
            return charge(charges);
        }
        List<Charge> unready = Lists.filter(charges, this::isUnready);
        return repairs.doSome()
                .chain(() -> Steps.each(unready, charge -> charge.attempt(() -> prepare(charge))))
                .chain(() -> charge(Charge.unanswered(charges)));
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
                        .chain(() -> opened.own().isChangingOver()
                                ? sync.balance(opened.own())
                                        .map(balance -> balance.credit().used())
                                : Steps.just(0L))
                        .chain(paid -> store.correct(opened, Math.max(0, used - paid), seeder))
                        .chain(difference -> Steps.each(
                                opened.terms(),
                                terms -> sync.flush(Counter.of(terms), terms, silent ? difference : 0))));
    }

    private boolean isUnready(Charge charge) {
        return charge.kind() == Charge.Kind.SPEND
                && (Lists.any(charge.parts(), part -> !part.terms().windowOpen())
                        || (charge.idempotencyKey() != null && degraded.mayKnowKeys()));
    }

    private Uni<?> prepare(Charge charge) {
        return Steps.all(charge.chains(), termsCache::open)
                .invoke(charge::govern)
                .chain(opened -> opened.get(0).resource().isLevel()
                        ? Steps.fail(Meter.countingChanged())
                        : degraded.answerIfRepeat(charge));
    }

    private Uni<Void> charge(List<Charge> charges) {
        if (charges.isEmpty()) {
            return Steps.done();
        }
        boolean changingOver = Lists.any(charges, charge -> Lists.any(charge.chains(), Chain::isChangingOver));
        return (changingOver ? changeover.charge(charges, seeder) : store.charge(charges, seeder)).chain(outcomes -> {
            long now = time.nowMillis();
            List<Uni<Void>> after = new ArrayList<>(0);
            for (int i = 0; i < outcomes.size(); i++) {
                conclude(charges.get(i), outcomes.get(i), now, after);
            }
            return after.isEmpty()
                    ? Steps.done()
                    : Steps.each(after, step -> step).chain(() -> decideAgain(charges));
        });
    }

    /** For the charges that are left, whose terms and grace clocks have just been brought up to date. */
    private Uni<Void> decideAgain(List<Charge> charges) {
        for (Charge charge : Charge.unanswered(charges)) {
            charge.markReread();
            if (!charge.isFast()) {
                charge.fail(Meter.countingChanged());
            }
        }
        return decide(Charge.unanswered(charges));
    }

    /** Answers a charge, or adds to {@code after} what will answer it or make it worth another try. */
    private void conclude(Charge charge, CounterStore.Outcome outcome, long now, List<Uni<Void>> after) {
        Throwable failure = outcome.failure();
        if (failure instanceof Outage) {
            after.add(charge.attempt(() -> degraded.decide(charge)));
        } else if (failure != null) {
            charge.fail(failure);
        } else if (outcome.status() == CounterStore.Status.REUSED) {
            after.add(charge.attempt(() -> remembers(charge.demand(), requireNonNull(charge.idempotencyKey()), 0)
                    .invoke(() -> charge.fail(Meter.countingChanged()))));
        } else if (outcome.status() == CounterStore.Status.ERASED) {
            lookIntoGrace(charge, outcome, after);
            after.add(charge.attempt(() -> charge.demand().chains(termsCache, 0).invoke(charge::govern)));
        } else if (charge.kind() == Charge.Kind.SPEND && outcome.status() != CounterStore.Status.REFUSED) {
            allowance.remember(charge, outcome.balances(), now);
            charge.answer(Decision.granted(charge.chains(), outcome.byLine(charge), now));
            earlyFlush.follow(charge, outcome, after);
        } else {
            allowance.remember(charge, outcome.balances(), now);
            judge(charge, outcome, now, after);
        }
    }

    /** For a check, or a consume that the store refused. */
    private void judge(Charge charge, CounterStore.Outcome outcome, long now, List<Uni<Void>> after) {
        int waiting = after.size();
        lookIntoGrace(charge, outcome, after);
        Decision decision = Decision.judge(charge.demand(), charge.chains(), outcome.byLine(charge), now);
        boolean allowed = decision instanceof Decision.Allowed;
        if (after.size() > waiting) {
            after.add(charge.attempt(() -> current(charge).invoke(charge::govern)));
        } else if (allowed && charge.kind() == Charge.Kind.SPEND) {
            charge.fail(Outage.lasting("The clock went back across the end of a grace period"));
        } else if (allowed
                || charge.isGraceKnown()
                || bindAlike(charge.chains(), charge.demand().peekChains(termsCache, now, Cached.TO_REFUSE_MILLIS))) {
            charge.answer(decision);
        } else {
            after.add(charge.attempt(() -> current(charge).invoke(current -> {
                if (bindAlike(charge.chains(), current)) {
                    charge.answer(decision);
                }
                charge.govern(current);
            })));
        }
    }

    private void lookIntoGrace(Charge charge, CounterStore.Outcome outcome, List<Uni<Void>> after) {
        for (int i = 0; i < charge.parts().size() && !charge.isGraceKnown(); i++) {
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

    private Uni<List<Chain>> current(Charge charge) {
        return charge.demand().chains(termsCache, Cached.TO_REFUSE_MILLIS);
    }
}
