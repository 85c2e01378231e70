package dev.ration.quota.exact;

import dev.ration.problem.Code;
import dev.ration.problem.Problem;
import dev.ration.quota.Demand;
import dev.ration.terms.Chain;
import dev.ration.terms.Terms;
import dev.ration.terms.subject.Subject;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * An amount of one resource, held on a subject's account and then on its ancestors'.
 *
 * @param changed how many accounts of the chain have their usage changed. A transfer stops below the first that its
 *     two subjects share; the holds below it guard every link that leads there against a move
 */
record Leg(Chain chain, long amount, int changed) {
    /**
     * The legs of a draft, in one order for everyone, so that two attempts never each hold what the other waits for.
     *
     * @param chains one for each line; for a transfer the sender's, and then the receiver's
     */
    static List<Leg> of(List<Demand.Line> amounts, Kind kind, List<Chain> chains) {
        int lines = amounts.size();
        List<Leg> legs = new ArrayList<>(chains.size());
        for (int line = 0; line < lines; line++) {
            Chain chain = chains.get(line);
            long amount = amounts.get(line).amount();
            legs.addAll(
                    kind == Kind.TRANSFER
                            ? between(chain, chains.get(lines + line), -amount)
                            : List.of(new Leg(chain, amount, chain.terms().size())));
        }
        legs.sort(Comparator.comparing(leg -> leg.chain().resource().name()));
        return legs;
    }

    /** The sender's leg, and then the receiver's. */
    static List<Leg> between(Chain from, Chain to, long amount) {
        if (!from.resource().isLevel() || !to.resource().isLevel()) {
            throw new Problem(
                    Code.NOT_A_LEVEL,
                    from.resource().name() + " is counted in windows; only a level's usage can be transferred");
        }
        List<Subject> receivers = to.terms().stream().map(Terms::subject).toList();
        int shared = (int) from.terms().stream()
                .takeWhile(terms -> !receivers.contains(terms.subject()))
                .count();
        int receiving = shared == from.terms().size()
                ? receivers.size()
                : receivers.indexOf(from.terms().get(shared).subject());
        return List.of(new Leg(from, -amount, shared), new Leg(to, amount, receiving));
    }

    /** Whether the subject is an ancestor of the other side, so that only its own share changes. */
    boolean isInternal() {
        return changed == 0;
    }

    /** How many accounts get a hold. */
    int length() {
        return Math.max(1, changed);
    }
}
