package dev.ration.quota.account;

import dev.ration.flow.Time;
import dev.ration.table.Condition;
import dev.ration.table.Update;
import java.util.EnumSet;
import java.util.Set;

/**
 * One attempt's claim on one account, kept as one short attribute of the account's item. A negative amount is a free.
 *
 * @param lane the lane that it is in, or empty for the account's own item
 * @param slot the attribute: a mark, and the hash of the reservation's id
 * @param token drawn anew for each attempt; the reservation names the one that counts
 */
public record Hold(
        AccountKey account,
        String lane,
        String slot,
        String token,
        long amount,
        long placedAtMillis,
        long deadlineMillis,
        Set<Trait> traits) {
    /** How long an attempt gets to write its reservation before others may call it dead. */
    public static final long ATTEMPT_MILLIS = 5 * Time.SECOND;

    public static final String MARK = "+";

    /** A forced commit places new holds while the reservation's first ones may still be there. */
    public static final String FORCED_MARK = "!";

    private static final int RADIX = 36;

    public enum Trait {
        /** On the subject's own account, not an ancestor's. */
        OWN('o'),
        /** Its reservation is born committed, so it lasts only moments. */
        DECIDED('d'),
        SILENT('s'),
        CORRECTION('c'),
        /** A transfer to or from a descendant: the subject's own share changes, and its usage does not. */
        INTERNAL('i'),
        /** Part of a move, which for a moment counts twice on an ancestor of both parents. */
        CARRIED('m');

        private final char letter;

        Trait(char letter) {
            this.letter = letter;
        }
    }

    static boolean isSlot(String attribute) {
        return attribute.startsWith(MARK) || attribute.startsWith(FORCED_MARK);
    }

    public static Hold read(AccountKey account, String lane, String slot, String value) {
        String[] parts = value.split(" ", -1);
        Set<Trait> traits = EnumSet.noneOf(Trait.class);
        for (Trait trait : Trait.values()) {
            if (parts[4].indexOf(trait.letter) >= 0) {
                traits.add(trait);
            }
        }
        return new Hold(
                account,
                lane,
                slot,
                parts[0],
                Long.parseLong(parts[1], RADIX),
                Long.parseLong(parts[2], RADIX),
                Long.parseLong(parts[3], RADIX),
                traits);
    }

    public boolean is(Trait trait) {
        return traits.contains(trait);
    }

    public String value() {
        StringBuilder letters = new StringBuilder();
        for (Trait trait : Trait.values()) {
            if (is(trait)) {
                letters.append(trait.letter);
            }
        }
        return String.join(
                " ",
                token,
                Long.toString(amount, RADIX),
                Long.toString(placedAtMillis, RADIX),
                Long.toString(deadlineMillis, RADIX),
                letters);
    }

    /** The hash that its reservation is stored under. */
    public String hash() {
        return slot.substring(1);
    }

    public boolean isOverdue(long nowMillis) {
        return deadlineMillis <= nowMillis;
    }

    /** A free takes its amount from the subject's own share at once, so that two frees cannot both take the same. */
    public boolean isClaim() {
        return amount < 0 && is(Trait.OWN);
    }

    /** The room that it takes on its account. */
    public long growth() {
        return Math.max(0, usage(amount));
    }

    /** What charging an amount adds to the account's usage. */
    long usage(long charged) {
        return is(Trait.INTERNAL) ? 0 : charged;
    }

    public Hold inLane(String name) {
        return new Hold(account, name, slot, token, amount, placedAtMillis, deadlineMillis, traits);
    }

    public Hold withAmount(long other) {
        return new Hold(account, lane, slot, token, other, placedAtMillis, deadlineMillis, traits);
    }

    /** Adds the hold. It is never repeatable: a copy that landed after the commit would be charged again. */
    public Update placing() {
        return Figures.holding(touching(placedAtMillis), this)
                .set(slot, value())
                .add(Account.HOLDS, 1)
                .add(Account.OWN, isClaim() ? amount : 0)
                .when(Condition.absent(slot));
    }

    /** Removes the hold and charges an amount, which is 0 to drop it. Only the first such write finds the token. */
    Update settling(long charged, long nowMillis) {
        long own = !is(Trait.OWN) ? 0 : isClaim() ? charged - amount : charged;
        return Figures.settling(stillThere(nowMillis), this, charged)
                .remove(slot)
                .add(Account.HOLDS, -1)
                .add(Account.OWN, own)
                .add(
                        is(Trait.DECIDED) ? Account.UNANNOUNCED : Account.COMMITTED,
                        is(Trait.OWN) && account.isLevel() ? Math.abs(charged) : 0)
                .add(Account.SILENT, is(Trait.SILENT) ? charged : 0)
                .add(Account.CORRECTIONS, is(Trait.CORRECTION) && is(Trait.OWN) && charged != 0 ? 1 : 0)
                .add(Account.DAY + Math.floorDiv(nowMillis, Time.DAY), account.isLevel() ? usage(charged) : 0);
    }

    Update retiming(long deadline, long nowMillis) {
        return stillThere(nowMillis)
                .set(slot, new Hold(account, lane, slot, token, amount, placedAtMillis, deadline, traits).value());
    }

    private Update stillThere(long nowMillis) {
        return touching(nowMillis).when(Condition.startsWith(slot, token + " ")).repeatable();
    }

    /** Lanes carry no marker: an account that has any is always due. */
    private Update touching(long nowMillis) {
        return lane.isEmpty()
                ? Account.touch(account, nowMillis)
                : new Update(account.item(lane)).add(Account.VERSION, 1);
    }
}
