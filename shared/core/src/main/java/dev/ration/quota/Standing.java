package dev.ration.quota;

import dev.ration.policy.Policy;
import dev.ration.policy.Terms;
import dev.ration.subject.Subject;
import dev.ration.value.Amounts;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where one account stands against its terms.
 *
 * @param available what the subject could take now, its ancestors counted, or {@link Amounts#UNLIMITED}
 * @param limitedBy the account that sets {@code available}
 * @param graceEndsAtMillis 0 while usage is within the limit
 */
public record Standing(
        Terms terms,
        long used,
        long reserved,
        State state,
        long available,
        @Nullable Subject limitedBy,
        long graceEndsAtMillis) {
    public enum State {
        WITHIN,
        GRACE,
        ENFORCED
    }

    /** The standings of a chain, from the balance of each of its accounts. */
    public static List<Standing> of(List<Terms> chain, List<Balance> balances, long nowMillis) {
        Standing[] standings = new Standing[chain.size()];
        long available = Amounts.UNLIMITED;
        Subject limitedBy = null;
        for (int i = standings.length - 1; i >= 0; i--) {
            Terms terms = chain.get(i);
            Balance balance = balances.get(i);
            long room = Math.max(0, terms.bound(balance.graceEndsAtMillis(), nowMillis) - balance.total());
            if (terms.isEnforced() && room <= available) {
                available = room;
                limitedBy = terms.subject();
            }
            long graceEndsAt = graceEndsAt(terms, balance, nowMillis);
            State state = balance.used() <= terms.limit()
                    ? State.WITHIN
                    : nowMillis < graceEndsAt ? State.GRACE : State.ENFORCED;
            // An ancestor can dip below zero for a moment, when a free reaches it before the commit that it follows.
            standings[i] = new Standing(
                    terms, Math.max(0, balance.used()), balance.reserved(), state, available, limitedBy, graceEndsAt);
        }
        return List.of(standings);
    }

    /** An account that is over with no clock on record is about to get one, starting now. */
    private static long graceEndsAt(Terms terms, Balance balance, long nowMillis) {
        Policy policy = terms.policy();
        if (policy == null || !terms.isEnforced() || balance.used() <= terms.limit()) {
            return 0;
        }
        long endsAt = balance.graceEndsAtMillis() != 0 ? balance.graceEndsAtMillis() : nowMillis + policy.graceMillis();
        return Math.min(endsAt, terms.window().endMillis());
    }

    /** Never negative; {@link Amounts#UNLIMITED} when there is no limit. */
    public long remaining() {
        return terms.limit() == Amounts.UNLIMITED ? Amounts.UNLIMITED : Math.max(0, terms.limit() - used - reserved);
    }

    public int warning() {
        return terms.warning(used);
    }
}
