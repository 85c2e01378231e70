package dev.ration.quota.account;

import dev.ration.table.Condition;
import dev.ration.table.Item;
import dev.ration.table.Schema;
import dev.ration.table.Update;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Builds every write of an account's {@code used} and {@code total}. Each adds a difference and none sets a figure, so
 * the two ways of counting cannot overwrite each other.
 *
 * <p>A window's {@code used} is the sum of three parts: what the ledger settled, what was allowed while Redis was down,
 * and its counter's {@link Count} as last flushed.
 */
public final class Figures {
    static final String SETTLED = "settled";
    private static final String OUTAGE = "fast.outage";

    /** How much of the outage total Redis is known to count. The rest weighs on the allowance. */
    private static final String ABSORBED = "fast.absorbed";

    private static final String COUNT = "fast.count";
    private static final String GENERATION = "fast.generation";
    private static final String ADDED = "fast.added";
    private static final String UNDONE = "fast.undone";

    /**
     * What was counted in Redis. Within a generation {@link #added} and {@code undone} only rise, so the later of two
     * counts is known, and a counter that went backwards is noticed.
     *
     * @param generation rises when {@code undone} would outgrow Lua's numbers, and starts it again from 0
     * @param undone how far {@code amount} has fallen between one flush and the next, in all
     */
    public record Count(long generation, long amount, long undone) {
        long added() {
            return amount + undone;
        }
    }

    private Figures() {}

    /** Whether a counter has ever been flushed to the account. */
    public static boolean hasCount(Item account) {
        return account.has(COUNT);
    }

    /** Until a flush records the count, it is whatever the other two parts leave. No other write changes that. */
    public static Count count(Account account) {
        Item main = account.main();
        long amount =
                main.has(COUNT) ? main.number(COUNT) : account.used() - account.sum(SETTLED) - main.number(OUTAGE);
        return new Count(main.number(GENERATION), amount, main.number(UNDONE));
    }

    /** What was allowed in an outage and Redis may not know of. */
    public static long unabsorbed(Account account) {
        return Math.max(0, account.main().number(OUTAGE) - account.main().number(ABSORBED));
    }

    /**
     * Moves an account from one count to another. It lands only if the account is at {@code booked} and knows nothing
     * later than {@code count}, so a copy that is repeated or late does nothing.
     *
     * @param silent how much of the change should notify nobody
     */
    public static Update flushing(AccountKey key, long booked, Count count, long silent) {
        Condition superseded = Condition.atMost(GENERATION, count.generation() - 1);
        Update update = moving(new Update(key.key()), count.amount() - booked)
                .set(COUNT, count.amount())
                .set(GENERATION, count.generation())
                .set(ADDED, count.added())
                .set(UNDONE, count.undone())
                .add(Account.SILENT, silent)
                .add(Account.VERSION, 1)
                // Kept flat: dynalite takes several times as long to parse each further level of parentheses.
                .when(booked == 0 ? Condition.ALWAYS : Condition.exists())
                .when(Condition.any(Condition.absent(COUNT), new Condition.Equal(COUNT, booked)))
                .when(Condition.atMost(GENERATION, count.generation()))
                .when(Condition.any(Condition.atMost(ADDED, count.added()), superseded))
                .when(Condition.any(Condition.atMost(UNDONE, count.undone()), superseded));
        return silent == 0 ? update.repeatable() : update;
    }

    /** Adds what was allowed without Redis, unless others have added over {@code slack} since the account was read. */
    public static Update drawing(Update update, Account account, long amount, long slack) {
        return moving(update, amount)
                .add(OUTAGE, amount)
                .when(Condition.atMost(OUTAGE, account.main().number(OUTAGE) + slack))
                .when(Condition.atMost(Account.TOTAL, account.main().number(Account.TOTAL) + slack));
    }

    /** Frees the allowance, once Redis has taken in this reading of the account. */
    public static Update absorbing(Account account) {
        return new Update(account.key().key())
                .set(ABSORBED, account.main().number(OUTAGE))
                .when(Condition.exists())
                .when(Condition.is(ABSORBED, account.main().number(ABSORBED)))
                .repeatable();
    }

    /** What came by the fast path, which does not note whether the subject or a descendant used it. */
    static long countedFast(Account account) {
        return (account.main().has(ADDED) ? count(account).amount() : 0)
                + account.main().number(OUTAGE);
    }

    public static Condition nothingFromCredit() {
        return Condition.atMost(Account.FROM_CREDIT, 0);
    }

    public static Condition neverFlushed() {
        return Condition.absent(ADDED);
    }

    /** The total of one item: an account's own, or a lane. */
    public static long total(Item item) {
        return item.number(Account.TOTAL);
    }

    public static Condition totalAtMost(long most) {
        return Condition.atMost(Account.TOTAL, most);
    }

    /** Notes a lane's total as its base. */
    public static Update sealing(Update update) {
        return update.copy(BusyAccounts.BASE, Account.TOTAL, 0);
    }

    static Update holding(Update update, Hold hold) {
        return update.add(Account.TOTAL, hold.growth())
                .add(Account.CREDIT_RESERVED, Math.max(0, hold.split().credit()));
    }

    static Update settling(Update update, Hold hold, long charged) {
        return update.add(Account.USED, hold.usage(charged))
                .add(Account.TOTAL, hold.usage(charged) - hold.growth())
                .add(Account.FROM_CREDIT, hold.creditIn(charged))
                .add(Account.CREDIT_RESERVED, -Math.max(0, hold.split().credit()))
                .add(SETTLED, hold.account().isWindow() ? hold.usage(charged) : 0);
    }

    /** Adds all that sealed lanes have counted to their account's own item. */
    public static Update folding(Update update, List<Item> lanes) {
        Map<String, Long> sums = new TreeMap<>();
        lanes.forEach(lane -> lane.values().keySet().forEach(name -> sums.merge(name, lane.number(name), Long::sum)));
        sums.keySet().removeAll(List.of(Schema.FORMAT, BusyAccounts.EPOCH, BusyAccounts.BASE));
        sums.forEach(update::add);
        return update;
    }

    private static Update moving(Update update, long difference) {
        return update.add(Account.USED, difference).add(Account.TOTAL, difference);
    }
}
