package dev.ration.quota.account;

import org.jspecify.annotations.Nullable;

/**
 * What a credit paid in one window without a break, kept as one number on the credit's account. A refund undoes the
 * payments from the last to the first.
 *
 * @param number its place among the payments of all the subject's credits in the window
 * @param above the window's own total when it was taken. Usage above that came later
 */
public record Payment(long windowStartMillis, long number, long above) {
    private static final String PREFIX = "paid.";

    /** Null for any other attribute. */
    public static @Nullable Payment parse(String name) {
        if (!name.startsWith(PREFIX)) {
            return null;
        }
        String[] parts = name.split("\\.", -1);
        return new Payment(Long.parseLong(parts[1]), Long.parseLong(parts[2]), Long.parseLong(parts[3]));
    }

    public String name() {
        return PREFIX + windowStartMillis + "." + number + "." + above;
    }
}
