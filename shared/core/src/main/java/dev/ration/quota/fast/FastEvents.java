package dev.ration.quota.fast;

import static java.util.Objects.requireNonNullElse;

import dev.ration.flow.Lists;
import dev.ration.flow.Steps;
import dev.ration.problem.Outage;
import dev.ration.quota.Charge;
import dev.ration.quota.Event;
import dev.ration.quota.Meter;
import dev.ration.terms.Chain;
import dev.ration.terms.TermsCache;
import io.smallrye.mutiny.Uni;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Events on a fast resource: counts those with no id, and takes in those that the ledger has counted. */
record FastEvents(
        TermsCache termsCache,
        CounterStore store,
        AccountSync sync,
        Changeover changeover,
        Repairs repairs,
        EarlyFlush earlyFlush) {
    /** For events with no id. The store writes each counter once for all of them. */
    Uni<List<Event.Outcome>> record(Chain chain, List<Event> events) {
        return record(chain, events, false);
    }

    private Uni<List<Event.Outcome>> record(Chain chain, List<Event> events, boolean reread) {
        return repairs.doSome().chain(() -> termsCache.open(chain)).chain(opened -> {
            if (opened.resource().isLevel()) {
                return Steps.fail(Meter.countingChanged());
            }
            List<Charge> charges =
                    Lists.map(events, event -> Charge.of(Charge.Kind.RECORD, opened, event.amount(), reread));
            var charged = opened.isChangingOver()
                    ? changeover.charge(charges, sync::seed)
                    : store.charge(charges, sync::seed);
            return charged.chain(outcomes -> {
                List<Uni<Void>> after = new ArrayList<>();
                List<Event.Outcome> recorded = new ArrayList<>();
                List<Integer> waiting = new ArrayList<>(0);
                for (int i = 0; i < outcomes.size(); i++) {
                    CounterStore.Outcome outcome = outcomes.get(i);
                    if (outcome.failure() != null) {
                        return Steps.fail(outcome.failure());
                    }
                    if (outcome.status() == CounterStore.Status.ERASED) {
                        waiting.add(i);
                    }
                    earlyFlush.follow(charges.get(i), outcome, after);
                    recorded.add(
                            outcome.status() == CounterStore.Status.REFUSED
                                    ? Event.Outcome.TOO_LARGE
                                    : Event.Outcome.ACCEPTED);
                }
                if (!waiting.isEmpty()) {
                    List<Event> rest = Lists.map(waiting, events::get);
                    after.add(termsCache
                            .chain(
                                    chain.subject(),
                                    chain.resource().name(),
                                    rest.get(0).atMillis(),
                                    0)
                            .chain(fresh -> record(fresh, rest, true))
                            .invoke(late -> IntStream.range(0, late.size())
                                    .forEach(i -> recorded.set(waiting.get(i), late.get(i))))
                            .replaceWithVoid());
                }
                return Steps.each(after, step -> step).replaceWith(recorded);
            });
        });
    }

    /** With Redis down, the counters learn of it by a repair, or else at their next flush. */
    Uni<Void> takeIn(Chain chain, long amount) {
        return repairs.doSome()
                .chain(() -> termsCache.open(chain))
                .call(opened -> changeover.align(opened.terms()))
                .chain(opened -> Steps.each(opened.terms(), terms -> takeIn(new Charge.Part(terms, amount))));
    }

    private Uni<Void> takeIn(Charge.Part part) {
        return Steps.ifPossible(sync.refresh(part.terms())
                .onFailure(Outage.class)
                .invoke(() -> repairs.add(Counter.of(part.terms()), () -> sync.absorb(part.terms())))
                .chain(state -> requireNonNullElse(earlyFlush.afterCharge(part, state.balance(0)), Steps.done())));
    }
}
