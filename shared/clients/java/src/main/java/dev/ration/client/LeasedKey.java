package dev.ration.client;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The leases of one busy key. It asks for the next when one is half gone, commits what each was used for, and ends when
 * the key has calmed down.
 *
 * <p>At most two are asked for or uncommitted at a time, and together they are at most this client's share: 1% of the
 * smallest limit, divided by the gateways. So even if all of those die, they strand no more than 1%.
 */
final class LeasedKey {
    /** A lease takes two requests of its own, so for fewer calls a shared request is cheaper. */
    static final long FEWEST_CALLS = 32;

    private static final int MOST_OPEN = 2;
    private static final long LARGEST = 1L << 50;
    private static final long PLANNED_NANOS = TimeUnit.MILLISECONDS.toNanos(250);
    private static final long REST_NANOS = TimeUnit.SECONDS.toNanos(1);
    private static final Duration TTL = Duration.ofMinutes(1);

    private final RateCall call;
    private final int gateways;
    private final RateReservations reservations;
    private final Workers workers;
    private final Consumer<LeasedKey> onEnd;

    /** Oldest first. One stays until its commit has been answered or given up. */
    private volatile Lease[] open = {};

    private long largest;
    private long wanted;
    private boolean asking;
    private boolean closed;
    private long usedOfClosed;
    private long usedAtLastAsk;
    private long lastAskNanos;

    /** {@code call} is a usual one of the key. */
    LeasedKey(RateCall call, int gateways, RateReservations reservations, Workers workers, Consumer<LeasedKey> onEnd) {
        this.call = call;
        this.gateways = gateways;
        this.reservations = reservations;
        this.workers = workers;
        this.onEnd = onEnd;
    }

    static long largest(RateDecision decision, int gateways) {
        long largest = LARGEST;
        for (RateDecision.Limit limit : decision.limits()) {
            largest = Math.min(largest, limit.limit() / 100 / gateways / MOST_OPEN);
        }
        return largest;
    }

    synchronized void begin(RateDecision last) {
        largest = largest(last, gateways);
        wanted = 2L * BusyKeys.CALLS * call.cost();
        advance();
    }

    @Nullable
    RateDecision take(long cost) {
        long now = System.nanoTime();
        for (Lease lease : open) {
            long left = lease.take(cost, now);
            if (left != Lease.NONE) {
                if (lease.passesHalf(left, now)) {
                    planNext(now);
                }
                if (left < call.cost()) {
                    end(lease);
                }
                return lease.decision;
            }
        }
        return null;
    }

    synchronized void close() {
        closed = true;
        Stream.of(open).forEach(this::end);
    }

    /** The next lease is to last its time at the pace since the last was asked for. */
    private synchronized void planNext(long nowNanos) {
        double pace = (double) (used() - usedAtLastAsk) / Math.max(1, nowNanos - lastAskNanos);
        wanted = (long) (pace * PLANNED_NANOS);
        advance();
    }

    private synchronized void advance() {
        if (asking || open.length >= MOST_OPEN) {
            return;
        }
        long size = Math.min(wanted, largest);
        wanted = 0;
        if (!closed && size >= FEWEST_CALLS * call.cost()) {
            asking = true;
            usedAtLastAsk = used();
            lastAskNanos = System.nanoTime();
            // After a no-lease or a failure the key rests, so that the service is not asked at every call.
            var unused = workers.call(() -> ask(size)).whenComplete((granted, failure) -> {
                if (failure != null || !granted) {
                    workers.after(REST_NANOS, this::stopAsking);
                }
            });
        } else if (open.length == 0) {
            closed = true;
            onEnd.accept(this);
        }
    }

    private boolean ask(long size) {
        String id = Demand.newId();
        Transport.Answer answer = reservations.reserve(id, call.withCost(size), TTL, true);
        JsonNode body = answer.body();
        if (!body.path("allowed").asBoolean()) {
            return false;
        }
        // The service counts whole milliseconds, so it may have rounded up.
        long usableNanos =
                TimeUnit.MILLISECONDS.toNanos(body.path("usableMillis").asLong() - 1);
        var lease =
                new Lease(id, RateDecision.read(body), body.path("cost").asLong(), answer.askedAtNanos(), usableNanos);
        long leftNanos = answer.askedAtNanos() + usableNanos - System.nanoTime();
        // The answer to a repeat has no figures to hand on.
        boolean usable = leftNanos > 0 && body.has("limit");
        synchronized (this) {
            if (closed || !usable) {
                end(lease);
                return false;
            }
            largest = largest(lease.decision, gateways);
            open = Stream.concat(Stream.of(open), Stream.of(lease)).toArray(Lease[]::new);
            stopAsking();
        }
        workers.after(leftNanos, () -> end(lease));
        return true;
    }

    private synchronized void stopAsking() {
        asking = false;
        advance();
    }

    private synchronized void end(Lease lease) {
        long used = lease.close();
        if (used != Lease.NONE) {
            usedOfClosed += used;
            var unused = workers.end(() -> {
                try {
                    reservations.commitLease(lease.id, used);
                } finally {
                    forget(lease);
                }
            });
        }
    }

    private synchronized void forget(Lease lease) {
        open = Arrays.stream(open).filter(other -> !other.equals(lease)).toArray(Lease[]::new);
        advance();
    }

    private long used() {
        return usedOfClosed + Stream.of(open).mapToLong(Lease::used).sum();
    }
}
