package dev.ration.quota.account;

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
