package dev.ration.client;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import org.jspecify.annotations.Nullable;

/**
 * What this process knows of one account, and how much it has allowed there that the service has not counted yet.
 * That amount is bounded by the share while the service answers, and by the allowance while it does not.
 */
final class Account {

    private static final long FRESH_MILLIS = 10_000;

    /** No bound, yet small enough that a batch is still an amount. */
    private static final long UNBOUNDED = 1L << 52;

    private @Nullable Standing shown;
    private long shownUsed;
    private long shownRemaining;
    private long shownAvailable;
    private volatile @Nullable Chain chain;
    private long askedAtNanos;
    private long seenAtMillis;
    private long endsAtMillis;
    private long limit;
    private long available;
    private long share;
    private long allowance;
    private long unreported;

    /** Where a standing came from, which decides how far it is relied on. */
    enum Source {
        DECISION,
        /** Lists no ancestors, so it gives no share. */
        USAGE,
        /** The service is already spending its own allowance, and two would pass its bound. */
        DEGRADED
    }

    /** Takes a standing in, unless a later one got here first. */
    synchronized boolean see(Standing standing, Source source, int gateways, long askedAt, long nowMillis) {
        long endsAt = standing.resetsAt() == null
                ? Long.MAX_VALUE
                : standing.resetsAt().toEpochMilli();
        // A commit answers with the window in which it was reserved.
        if (shown != null && (askedAt - askedAtNanos < 0 || (endsAt < endsAtMillis && endsAt <= nowMillis))) {
            return false;
        }
        // Keeping each new standing instead has the collector copy it, which adds 40% to the client's CPU time for
        // checks on 100,000 subjects.
        if (shown == null || !shown.differsOnlyInUsage(standing)) {
            shown = standing;
        }
        shownUsed = standing.used();
        shownRemaining = requireNonNullElse(standing.remaining(), 0L);
        shownAvailable = requireNonNullElse(standing.available(), 0L);
        askedAtNanos = askedAt;
        seenAtMillis = nowMillis;
        endsAtMillis = endsAt;
        available = requireNonNullElse(standing.available(), UNBOUNDED);
        // A shadow limit leaves nothing to run out of.
        limit = standing.available() == null || standing.limit() == null ? UNBOUNDED : standing.limit();
        long percent = limit == UNBOUNDED ? UNBOUNDED : limit / 100;
        allowance = standing.allowance() == null ? UNBOUNDED : source == Source.DEGRADED ? 0 : standing.allowance();
        share = source == Source.DECISION && standing.resetsAt() != null ? percent / gateways : 0;
        return true;
    }

    /** The last that it took in. */
    synchronized Standing standing() {
        return requireNonNull(shown).withUsage(shownUsed, shownRemaining, shownAvailable);
    }

    /** Null if it has been seen only as an ancestor. */
    @Nullable
    Chain chain() {
        return chain;
    }

    void lead(Chain led) {
        chain = led;
    }

    /** Stops 1% short of the limit, which is room for the shares that every gateway may be holding. */
    synchronized boolean takeFromShare(long amount, long nowMillis) {
        boolean fresh =
                nowMillis >= seenAtMillis && nowMillis - seenAtMillis < FRESH_MILLIS && nowMillis < endsAtMillis;
        return fresh && take(amount, Math.min(share, available - (limit == UNBOUNDED ? 0 : limit / 100)));
    }

    synchronized boolean takeFromAllowance(long amount, long nowMillis) {
        long room = nowMillis < endsAtMillis ? available : limit;
        return take(amount, Math.min(allowance, room));
    }

    synchronized boolean isShareHalfSpent() {
        return unreported > share / 2;
    }

    synchronized void addUnreported(long amount) {
        unreported += amount;
    }

    /** For usage that the service has counted since the last standing. */
    synchronized void lowerAvailable(long amount) {
        available = Math.max(0, available - amount);
    }

    synchronized long seenAtMillis() {
        return seenAtMillis;
    }

    synchronized boolean isSettled() {
        return unreported == 0;
    }

    private boolean take(long amount, long bound) {
        if (amount > 0 && amount > bound - unreported) {
            return false;
        }
        unreported += amount;
        return true;
    }
}
