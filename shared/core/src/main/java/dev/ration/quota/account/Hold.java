package dev.ration.quota.account;

import dev.ration.flow.Time;
import dev.ration.table.Condition;
import dev.ration.table.Update;
import java.util.EnumSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One attempt's claim on one account, kept as one short attribute of the account's item. A negative amount is a free.
 *
 * @param lane the lane that it is in, or empty for the account's own item
 * @param slot the attribute: a mark, the hash of the reservation's id, and a number where it has several holds here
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
        Set<Trait> traits,
        Split split) {
    /** How long an attempt gets to write its reservation before others may call it dead. */
    public static final long ATTEMPT_MILLIS = 5 * Time.SECOND;

    public static final String MARK = "+";

    /** A forced commit places new holds while the reservation's first ones may still be there. */
    public static final String FORCED_MARK = "!";

    /** What a reservation grows by is held apart at first. */
    public static final String GROWTH_MARK = "^";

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

    /**
     * Who pays for a hold. It was taken in the order of the window's allowance, credits, and what lies past the limit, and
     * is given back from the end.
     *
     * @param credit on a window's account: the part that holds on credits cover. Below zero for a refund
     * @param after the part that was taken after the credits
     * @param payment on a credit's account: the name of the {@link Payment} that the charge adds to
     */
    public record Split(long credit, long after, String payment) {
        public static final Split NONE = new Split(0, 0, "");

        /** The credits' part of what a hold of {@code amount} is charged. */
        long creditIn(long charged, long amount) {
            if (credit < 0) {
                return charged == 0 ? 0 : credit;
            }
            return Math.max(0, Math.min(credit, charged - (amount - credit - after)));
        }

        /** After a hold has grown by {@code amount}, split as {@code more}. What came last is still given back first. */
        Split plus(Split more, long amount) {
            long last = more.credit > 0 ? more.after : credit > 0 ? after + amount : 0;
            return new Split(credit + more.credit, last, payment);
        }
    }

    public static String numbered(String slot, long number) {
        return number == 0 ? slot : slot + "." + number;
    }

    static boolean isSlot(String attribute) {
        return attribute.startsWith(MARK) || attribute.startsWith(FORCED_MARK) || attribute.startsWith(GROWTH_MARK);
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
                traits,
                parts.length == 5
                        ? Split.NONE
                        : new Split(Long.parseLong(parts[5], RADIX), Long.parseLong(parts[6], RADIX), parts[7]));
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
        String plain = String.join(
                " ",
                token,
                Long.toString(amount, RADIX),
                Long.toString(placedAtMillis, RADIX),
                Long.toString(deadlineMillis, RADIX),
                letters);
        return split.equals(Split.NONE)
                ? plain
                : String.join(
                        " ",
                        plain,
                        Long.toString(split.credit(), RADIX),
                        Long.toString(split.after(), RADIX),
                        split.payment());
    }

    /** The hash that its reservation is stored under. */
    public String hash() {
        int number = slot.indexOf('.');
        return slot.substring(1, number < 0 ? slot.length() : number);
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
        return is(Trait.INTERNAL) ? 0 : charged - creditIn(charged);
    }

    /** The part of a charge that credits pay. */
    public long creditIn(long charged) {
        return split.creditIn(charged, amount);
    }

    public Hold inLane(String name) {
        return new Hold(account, name, slot, token, amount, placedAtMillis, deadlineMillis, traits, split);
    }

    public Hold withAmount(long other) {
        return new Hold(account, lane, slot, token, other, placedAtMillis, deadlineMillis, traits, split);
    }

    public Hold withSplit(Split other) {
        return new Hold(account, lane, slot, token, amount, placedAtMillis, deadlineMillis, traits, other);
    }

    /** The hold on a credit's account for a part of this one. */
    public Hold onCredit(AccountKey credit, int number, long part, Payment payment) {
        Set<Trait> shared = EnumSet.of(Trait.DECIDED, Trait.SILENT);
        shared.retainAll(traits);
        return new Hold(
                credit,
                "",
                numbered(slot, number),
                token,
                part,
                placedAtMillis,
                deadlineMillis,
                shared,
                new Split(0, 0, payment.name()));
    }

    /** This hold once it has taken in a later one, whose token it gets so that no write meant for the smaller finds it. */
    public Hold plus(Hold more) {
        return new Hold(
                account,
                lane,
                slot,
                more.token,
                amount + more.amount,
                more.placedAtMillis,
                more.deadlineMillis,
                traits,
                split.plus(more.split, more.amount));
    }

    /** Adds the hold. It is never repeatable: a copy that landed after the commit would be charged again. */
    public Update placing() {
        return Figures.holding(touching(placedAtMillis), this)
                .set(slot, value())
                .add(Account.HOLDS, 1)
                .add(Account.REFUNDS, isRefund() ? 1 : 0)
                .add(Account.OWN, isClaim() ? amount : 0)
                .when(Condition.absent(slot));
    }

    /** Removes the hold and charges an amount, which is 0 to drop it. Only the first such write finds the token. */
    Update settling(long charged, long nowMillis) {
        long own = !is(Trait.OWN) ? 0 : isClaim() ? charged - amount : charged;
        return Figures.settling(stillThere(nowMillis), this, charged)
                .remove(slot)
                .add(split.payment(), split.payment().isEmpty() ? 0 : charged)
                .add(Account.REFUNDS, isRefund() ? 1 : 0)
                .add(Account.HOLDS, -1)
                .add(Account.OWN, own)
                .add(
                        is(Trait.DECIDED) ? Account.UNANNOUNCED : Account.COMMITTED,
                        is(Trait.OWN) && account.isLevel() ? Math.abs(charged) : 0)
                .add(Account.SILENT, is(Trait.SILENT) ? usage(charged) : 0)
                .add(Account.CORRECTIONS, is(Trait.CORRECTION) && is(Trait.OWN) && charged != 0 ? 1 : 0)
                .add(Account.DAY + Math.floorDiv(nowMillis, Time.DAY), account.isLevel() ? usage(charged) : 0);
    }

    Update retiming(long deadline, long nowMillis) {
        return stillThere(nowMillis)
                .set(
                        slot,
                        new Hold(account, lane, slot, token, amount, placedAtMillis, deadline, traits, split).value());
    }

    /** Leaves the account's total as it is: {@code grown} is settled for the room of all that it replaces. */
    Update givingWay(@Nullable Hold grown, long nowMillis) {
        return grown == null
                ? stillThere(nowMillis).remove(slot).add(Account.HOLDS, -1)
                : stillThere(nowMillis).set(slot, grown.value());
    }

    public boolean isRefund() {
        return amount < 0 && account.isWindow();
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
