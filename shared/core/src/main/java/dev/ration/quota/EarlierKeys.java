package dev.ration.quota;

import static java.util.Objects.requireNonNull;

import dev.ration.flow.Lists;
import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.problem.Outage;
import dev.ration.terms.Chain;
import dev.ration.terms.cache.Cached;
import io.smallrye.mutiny.Uni;
import java.util.List;

/**
 * Idempotency keys around a change of {@code counting}. A repeat is answered by the meter that granted it. While other
 * processes may still count the old way, a new key is first barred there, so that its repeat sends them here.
 */
record EarlierKeys(Meter exact, Meter fast, Time time, long keptMillis) {
    boolean matterTo(Charge charge) {
        return !charge.isAnswered()
                && Lists.any(charge.chains(), chain -> {
                    long changedAt = chain.resource().changedAtMillis();
                    return changedAt != 0 && time.nowMillis() - changedAt < keptMillis;
                });
    }

    /** Answers a repeat, and leaves the charge alone if the other meter does not know its key. Redis may forget any key. */
    Uni<?> answerIfRepeat(Charge charge) {
        List<Chain> chains = charge.chains();
        Meter other = charge.isFast() ? exact : fast;
        boolean spreading = chains.stream()
                .anyMatch(chain -> time.nowMillis() - chain.resource().changedAtMillis() < Cached.SPREAD_MILLIS);
        return other.remembers(
                        charge.demand(), requireNonNull(charge.idempotencyKey()), spreading ? Cached.SPREAD_MILLIS : 0)
                .onFailure(failure -> failure instanceof Outage && !charge.isFast())
                .recoverWithItem(false)
                .chain(known -> {
                    if (!known) {
                        return Steps.done();
                    }
                    return chains.stream().anyMatch(chain -> chain.resource().isLevel())
                            ? Steps.all(chains, exact::standings)
                                    .invoke(lines -> charge.answer(new Decision.Allowed(
                                            lines.stream().flatMap(List::stream).toList(), false, false)))
                            : other.decide(List.of(charge));
                });
    }
}
