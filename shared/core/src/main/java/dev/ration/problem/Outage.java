package dev.ration.problem;

import org.jspecify.annotations.Nullable;

/** A store failed or did not answer. A write that ends this way may have landed, or may land later. */
public final class Outage extends RuntimeException {
    private final boolean passing;

    private Outage(String detail, @Nullable Throwable cause, boolean passing) {
        super(detail, cause, false, false);
        this.passing = passing;
    }

    /** A fault that an immediate retry may get past: a throttle, a dropped connection. */
    public static Outage passing(String detail, @Nullable Throwable cause) {
        return new Outage(detail, cause, true);
    }

    /** A fault that is not worth retrying within this request. */
    public static Outage lasting(String detail) {
        return new Outage(detail, null, false);
    }

    public static boolean isPassing(Throwable failure) {
        return failure instanceof Outage outage && outage.passing;
    }
}
