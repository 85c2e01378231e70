package dev.ration.quota;

import dev.ration.quota.Standing.CreditFigures;
import dev.ration.terms.Terms;
import dev.ration.terms.subject.Subject;
import dev.ration.value.Amounts;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where one account stands against its terms.
 *
 * @param used with what credits paid, as is {@code reserved}
 * @param available what the subject could take now, its ancestors counted, or {@link Amounts#UNLIMITED}
 * @param limitedBy the account that sets {@code available}
 * @param warning the highest threshold that this account has reached, or the one that it is {@code limitedBy}
 * @param graceEndsAtMillis 0 while usage is within the limit
 * @param degraded as in {@link Balance}
 */
public record Standing(
        Terms terms,
        long used,
        long reserved,
        State state,
        long available,
        @Nullable Subject limitedBy,
        int warning,
        long graceEndsAtMillis,
        boolean degraded,
        CreditFigures credit) {
    public enum State {
        WITHIN,
        GRACE,
        ENFORCED
    }

    /**
     * What an account holds, on either path. Its figures leave out what credits pay, and so are what the limit judges.
     *
     * @param graceEndsAtMillis 0 when no grace clock has been started
     * @param degraded Redis is down, so what it counted since the last flush is missing
     */
    public record Balance(long used, long reserved, long graceEndsAtMillis, boolean degraded, CreditFigures credit) {
        public Balance(long used, long reserved, long graceEndsAtMillis, boolean degraded) {
            this(used, reserved, graceEndsAtMillis, degraded, CreditFigures.NONE);
        }

        public Balance(long used, long reserved, long graceEndsAtMillis) {
            this(used, reserved, graceEndsAtMillis, false);
        }

        public Balance with(CreditFigures figures) {
            return new Balance(used, reserved, graceEndsAtMillis, degraded, figures);
        }

        public long total() {
            return used + reserved;
        }
    }

    /**
     * What credits mean for one account.
     *
     * @param used what they have paid of its usage
     * @param reserved what they hold of its reservations
     * @param remaining what is left of them to take
     * @param unspent whether any is left or only reserved, which keeps the account out of grace
     */
    public record CreditFigures(long used, long reserved, long remaining, boolean unspent) {
        public static final CreditFigures NONE = new CreditFigures(0, 0, 0, false);

        public CreditFigures with(long left, boolean anyUnspent) {
            return new CreditFigures(used, reserved, left, anyUnspent);
        }
    }

    /** The standings of a chain, from the balance of each of its accounts. */
    public static List<Standing> of(List<Terms> chain, List<Balance> balances, long nowMillis) {
        Standing[] standings = new Standing[chain.size()];
        long available = Amounts.UNLIMITED;
        Subject limitedBy = null;
        int limitersWarning = 0;
        for (int i = standings.length - 1; i >= 0; i--) {
            Terms terms = chain.get(i);
            Balance balance = balances.get(i);
            CreditFigures credit = balance.credit();
            long room = Math.min(
                    Amounts.MAX,
                    Math.max(0, terms.bound(balance.graceEndsAtMillis(), nowMillis) - balance.total())
                            + credit.remaining());
            boolean over = balance.used() > terms.limit() && !credit.unspent();
            int warning = terms.warning(balance.used());
            if (terms.isEnforced() && room <= available) {
                available = room;
                limitedBy = terms.subject();
                limitersWarning = warning;
            }
            long graceEndsAt = terms.isEnforced() && over ? terms.graceEnd(balance.graceEndsAtMillis(), nowMillis) : 0;
            State state = !over ? State.WITHIN : nowMillis < graceEndsAt ? State.GRACE : State.ENFORCED;
            // An ancestor can dip below zero for a moment, when a free reaches it before the commit that it follows.
            standings[i] = new Standing(
                    terms,
                    Math.max(0, balance.used() + credit.used()),
                    balance.reserved() + credit.reserved(),
                    state,
                    available,
                    limitedBy,
                    Math.max(warning, limitersWarning),
                    graceEndsAt,
                    balance.degraded(),
                    credit);
        }
        return List.of(standings);
    }

    /** Never negative; {@link Amounts#UNLIMITED} when there is no limit. */
    public long remaining() {
        return terms.limit() == Amounts.UNLIMITED ? Amounts.UNLIMITED : Math.max(0, terms.limit() - total());
    }

    /** What the limit judges: all that is used and reserved, less what credits pay. */
    long total() {
        return used + reserved - credit.used() - credit.reserved();
    }
}
