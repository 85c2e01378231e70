package dev.ration.quota;

/** What an account holds, on either path. {@code graceEndsAtMillis} is 0 when no grace clock has been started. */
public record Balance(long used, long reserved, long graceEndsAtMillis) {
    public long total() {
        return used + reserved;
    }
}
