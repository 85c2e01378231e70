package dev.ration.quota;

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
