package dev.ration.quota.account;

import dev.ration.flow.Steps;
import dev.ration.table.Condition;
import dev.ration.table.Table;
import dev.ration.table.Update;
import io.smallrye.mutiny.Uni;

/**
 * What a window's account had used when its subject last moved. That was charged to the ancestors of the time, so the
 * present ones have no part in a refund of it. A refund gives back the later usage first.
 */
public final class EarlierUsage {
    private static final String USED = "earlier.used";

    /** The generation of the move that noted it, so that a late repeat of that move changes nothing. */
    private static final String MOVE = "earlier.move";

    private EarlierUsage() {}

    /**
     * Charges do not wait for a move, so the window must have been read after the parent changed. It then shows every
     * hold under the old one.
     */
    public static Uni<?> note(Table table, Account window, long move) {
        return table.update(new Update(window.key().key())
                .set(USED, atMost(window))
                .set(MOVE, move)
                .when(Condition.exists())
                .when(Condition.atMost(MOVE, move - 1))
                .repeatable());
    }

    /** The part of a refund that the parent shares, given the account as its hold left it. */
    public static long sharedWithParent(Hold hold, Account account) {
        if (!account.main().has(USED)) {
            return hold.amount();
        }
        long left = account.usedWithCredit()
                + account.holds().stream()
                        .filter(Hold::isRefund)
                        .mapToLong(Hold::amount)
                        .sum();
        return Math.min(0, hold.amount() + Math.max(0, account.main().number(USED) - left));
    }

    /** After a refund is settled. Should this be lost, a later refund gives the parent back too little, never too much. */
    static Uni<Void> follow(Table table, Account account) {
        long used = atMost(account);
        return account.main().number(USED) <= used
                ? Steps.done()
                : Steps.ifPossible(table.update(new Update(account.key().key())
                        .set(USED, used)
                        .when(Condition.atLeast(USED, used + 1))
                        .when(Condition.is(MOVE, account.main().number(MOVE)))
                        .repeatable()));
    }

    /** Its usage if all charges under way land, and no refund does. */
    private static long atMost(Account account) {
        return Math.max(0, account.usedWithCredit())
                + account.holds().stream()
                        .filter(hold -> hold.is(Hold.Trait.DECIDED) && !hold.isRefund())
                        .mapToLong(Hold::amount)
                        .sum();
    }
}
