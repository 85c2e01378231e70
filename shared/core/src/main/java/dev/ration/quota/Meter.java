package dev.ration.quota;

import dev.ration.problem.Code;
import dev.ration.problem.Problem;
import dev.ration.terms.Chain;
import io.smallrye.mutiny.Uni;
import java.util.List;

/**
 * One way of counting: the ledger for exact resources, counters for fast ones. Each charge comes with the chains of its
 * lines, in order, as cached; before refusing, a meter makes sure that they are no older than a second.
 */
public interface Meter {
    /** Nothing was counted, and the demand may now be the other meter's. */
    static Problem countingChanged() {
        return new Problem(
                Code.IN_PROGRESS, "The resource's counting has just changed; repeat this request in a moment");
    }

    /**
     * Gives every charge its decision or its failure. All look, or all spend: each by itself, and in order where one bears
     * on another.
     */
    Uni<Void> decide(List<Charge> charges);

    /**
     * Whether it has granted a consume of the subject under this key. If not, it grants none for {@code barMillis}, and
     * fails with {@link #countingChanged} instead.
     */
    Uni<Boolean> remembers(Demand demand, String idempotencyKey, long barMillis);

    /** The present standings of a chain, the subject's first. */
    Uni<List<Standing>> standings(Chain chain);

    /** Counts events of the chain's subject, resource and windows as one charge. All have ids that differ, or none. */
    Uni<List<Event.Outcome>> record(Chain chain, List<Event> events);

    /** Has its decisions see what the ledger has charged to the chain, {@code amount} of it just now. */
    Uni<Void> takeIn(Chain chain, long amount);

    /** Sets the usage of the chain's subject in its present window. */
    Uni<Void> correct(Chain chain, long used, boolean silent);
}
