package dev.ration.quota;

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

    public CreditFigures withRemaining(long other) {
        return new CreditFigures(used, reserved, other, unspent);
    }
}
