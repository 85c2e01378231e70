package dev.ration.quota;

import static java.util.Objects.requireNonNull;

import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.problem.Outage;
import dev.ration.terms.Chain;
import dev.ration.terms.cache.Cached;
import io.smallrye.mutiny.Uni;
import java.util.ArrayList;
import java.util.List;

/**
 * Idempotency keys around a change of {@code counting}. A repeat is answered by the meter that granted it. While other
 * processes may still count the old way, a new key is first barred there, so that its repeat sends them here.
 */
final class EarlierKeys {

    private final Meter exact;
    private final Meter fast;
    private final Time time;
    private final long keptMillis;

    EarlierKeys(Meter exact, Meter fast, Time time, long keptMillis) {
        this.exact = exact;
        this.fast = fast;
        this.time = time;
        this.keptMillis = keptMillis;
    }

    private boolean matter(List<Chain> chains) {
        for (Chain chain : chains) {
            long changedAt = chain.resource().changedAtMillis();
            if (changedAt != 0 && time.nowMillis() - changedAt < keptMillis) {
                return true;
            }
        }
        return false;
    }

    /** Answers a repeat, and leaves the entry alone if the other meter does not know its key. Redis may forget any key. */
    private Uni<?> answerIfRepeat(PendingDecision entry) {
        List<Chain> chains = entry.chains();
        Meter other = chains.get(0).resource().isFast() ? exact : fast;
        boolean spreading = chains.stream()
                .anyMatch(chain -> time.nowMillis() - chain.resource().changedAtMillis() < Cached.SPREAD_MILLIS);
        return other.remembers(
                        entry.demand(), requireNonNull(entry.idempotencyKey()), spreading ? Cached.SPREAD_MILLIS : 0)
                .onFailure(failure ->
                        failure instanceof Outage && !chains.get(0).resource().isFast())
                .recoverWithItem(false)
                .chain(known -> {
                    if (!known) {
                        return Steps.done();
                    }
                    return chains.stream().anyMatch(chain -> chain.resource().isLevel())
                            ? Steps.all(chains, exact::standings)
                                    .invoke(lines -> entry.answer(new Decision.Allowed(
                                            lines.stream().flatMap(List::stream).toList(), false, false)))
                            : other.consume(List.of(entry));
                });
    }

    Uni<Void> answerRepeats(List<PendingDecision> entries) {
        List<PendingDecision> doubtful = new ArrayList<>(0);
        for (PendingDecision entry : entries) {
            if (entry.idempotencyKey() != null && !entry.isAnswered() && matter(entry.chains())) {
                doubtful.add(entry);
            }
        }
        return doubtful.isEmpty()
                ? Steps.done()
                : Steps.each(doubtful, entry -> entry.attempt(() -> answerIfRepeat(entry)));
    }
}
