package dev.ration.quota.account;

import dev.ration.jobs.Queue;
import dev.ration.quota.Standing.Balance;
import dev.ration.quota.Standing.CreditFigures;
import dev.ration.table.Condition;
import dev.ration.table.Item;
import dev.ration.table.Schema;
import dev.ration.table.Update;
import dev.ration.terms.Terms;
import dev.ration.terms.subject.Profile;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** An account as it was read: one item, and for a busy one its lanes. Every figure is a sum over them all. */
public record Account(AccountKey key, Item main, List<Item> lanes) {
    /** Like {@link #TOTAL}, written only by {@link Figures}. */
    static final String USED = "used";

    /** Raised by every write that may leave work, so that the sweeper never clears a marker over it. */
    public static final String VERSION = "version";

    public static final String WINDOW_END = "windowEnd";

    /** Set when a window has been rolled over, along with the limit that it ended under. */
    public static final String CLOSED = "closed";

    public static final String FINAL_LIMIT = "limit";

    /** Set on a month that a restart has ended early. */
    public static final String CUT_SHORT = "cutShort";

    /** Set once the sweeper has entered the account in the {@link AccountIndex}, until its window's end. */
    public static final String INDEXED = "indexed";

    /** Used plus reserved, kept because a condition cannot add. */
    static final String TOTAL = "total";

    /** The part of {@code used} that is not its descendants', less what frees under way have claimed. */
    public static final String OWN = "own";

    /** What credits have paid of a window, and hold of it. Neither is part of {@code used} or {@code total}. */
    static final String FROM_CREDIT = "fromCredit";

    static final String CREDIT_RESERVED = "creditReserved";

    /** Rises when a hold that lowers a window is placed, and when it is settled. */
    public static final String REFUNDS = "refunds";

    public static final String HOLDS = "holds";
    public static final String GRACE_ENDS_AT = "graceEndsAt";

    /** Running totals: of what was charged silently, and of corrections. */
    static final String SILENT = "silent";

    public static final String CORRECTIONS = "corrections";

    static final String COMMITTED = "committed";
    static final String UNANNOUNCED = "unannounced";

    /** With a day since the epoch after it: a level's change on that day, until the sweeper files it. */
    public static final String DAY = "day.";

    /** The start of a write that may leave work: it brings the sweeper on its next pass. */
    public static Update touch(AccountKey key, long nowMillis) {
        return Queue.EXPIRE.markAtOnce(new Update(key.key()).add(VERSION, 1), nowMillis);
    }

    /** Without what credits paid, as the limit judges it. */
    public long used() {
        return sum(USED);
    }

    public long fromCredit() {
        return sum(FROM_CREDIT);
    }

    /** What answers call {@code used}. */
    public long usedWithCredit() {
        return used() + fromCredit();
    }

    /** Used plus reserved, with what credits pay. */
    public long totalWithCredit() {
        return total() + fromCredit() + sum(CREDIT_RESERVED);
    }

    /** As they stand when the subject has no credit left. */
    public CreditFigures creditFigures() {
        return new CreditFigures(fromCredit(), sum(CREDIT_RESERVED), 0, false);
    }

    /** Whether its warnings or its grace clock lag behind its figures. {@code credited}: the subject has credit left. */
    public boolean needsReview(Terms terms, boolean credited, long nowMillis) {
        WarningState state = WarningState.read(main);
        return AccountKey.of(terms).equals(key)
                && !state.next(terms, used(), sum(SILENT), credited, nowMillis)
                        .state()
                        .equals(state);
    }

    /** Used plus reserved. */
    public long total() {
        return sum(TOTAL);
    }

    /** 0 when no grace has been started. */
    public long graceEndsAtMillis() {
        return main.number(GRACE_ENDS_AT);
    }

    /** What the total may grow to. */
    public long bound(Terms terms, long nowMillis) {
        return terms.bound(graceEndsAtMillis(), nowMillis);
    }

    /** The subject's own share of what is used. */
    public long own() {
        return ownOnLedger() + ownByCounter();
    }

    /** Rises with every write, to the account's own item or to a lane. */
    public long version() {
        return sum(VERSION);
    }

    public long windowEnd(Terms terms) {
        return windowEnd(terms.window().endMillis());
    }

    public long windowEnd(long otherwiseMillis) {
        return main.number(WINDOW_END, otherwiseMillis);
    }

    /** Gives the account's window another end, and undoes its rollover if it has had one. */
    public Update reopening(long endMillis, long nowMillis) {
        return touch(key, nowMillis)
                .set(WINDOW_END, endMillis)
                .remove(CLOSED)
                .remove(FINAL_LIMIT)
                .remove(INDEXED)
                .remove(Schema.TTL)
                .when(Condition.exists())
                .repeatable();
    }

    public boolean hasReservations() {
        return reservations().findAny().isPresent();
    }

    /** What reservations that are not overdue hold. */
    public long reservedAt(long nowMillis) {
        return reservations()
                .filter(hold -> !hold.isOverdue(nowMillis))
                .mapToLong(Hold::growth)
                .sum();
    }

    /** A running total of what a level's own reservations have committed, each within its hold. */
    public long committed() {
        return sum(COMMITTED);
    }

    /** A running total of every other change to a level's own share, whichever way it went. */
    public long unannounced() {
        return sum(UNANNOUNCED);
    }

    public Balance balance() {
        long used = used();

        return new Balance(used, sum(HOLDS) == 0 ? 0 : total() - used, graceEndsAtMillis());
    }

    public List<Hold> holds() {
        return holds(Hold::isSlot);
    }

    public List<Hold> overdue(long nowMillis, int most) {
        return holds().stream()
                .filter(hold -> hold.isOverdue(nowMillis))
                .limit(most)
                .toList();
    }

    public boolean isQuiet() {
        return !isBusy() && main.number(HOLDS) == 0;
    }

    /** What a free may take: the own share, less what frees under way have claimed. */
    public long freeable() {
        return sum(OWN) + ownByCounter();
    }

    public long ownOnLedger() {
        return sum(OWN)
                - holds().stream().filter(Hold::isClaim).mapToLong(Hold::amount).sum();
    }

    /** What was counted fast passes for the subject's own, as far as that keeps its share between 0 and what is used. */
    private long ownByCounter() {
        long counted = Figures.countedFast(this);
        return counted == 0 ? 0 : Math.max(0, Math.min(usedWithCredit(), ownOnLedger() + counted)) - ownOnLedger();
    }

    private Stream<Hold> reservations() {
        return sum(HOLDS) == 0 ? Stream.empty() : holds().stream().filter(hold -> !hold.is(Hold.Trait.DECIDED));
    }

    public boolean isBusy() {
        return !lanes.isEmpty();
    }

    public long generation() {
        return main.number(Profile.GENERATION);
    }

    public List<Item> items() {
        return Stream.concat(Stream.of(main), lanes.stream()).toList();
    }

    public long sum(String name) {
        long sum = main.number(name);
        for (Item lane : lanes) {
            sum += lane.number(name);
        }
        return sum;
    }

    public List<Hold> holds(Predicate<String> slots) {
        List<Hold> holds = new ArrayList<>();
        for (int i = -1; i < lanes.size(); i++) {
            Item item = i < 0 ? main : lanes.get(i);
            String lane = i < 0 ? "" : BusyAccounts.laneName(main.text(BusyAccounts.SERIES), i);
            item.values().keySet().stream()
                    .filter(slots)
                    .sorted()
                    .forEach(slot -> holds.add(item.read(stored -> Hold.read(key, lane, slot, stored.text(slot)))));
        }
        return holds;
    }

    /** False for one that has had only holds, which may have been placed for a window that never opened. */
    public boolean wasUsed() {
        return has(USED) || has(FROM_CREDIT);
    }

    /** Whether a hold was ever charged here. A window also has usage from flushes, which place no hold. */
    public boolean wasCharged() {
        return has(key.isLevel() ? USED : Figures.SETTLED) || has(FROM_CREDIT);
    }

    public boolean has(String name) {
        return main.has(name) || lanes.stream().anyMatch(lane -> lane.has(name));
    }
}
