package dev.ration.client;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The keys that are busy enough in this process to be decided from leases. */
final class Leases {
    private static final int MOST_KEYS = 1000;

    private final Map<RateCall, LeasedKey> keys = new ConcurrentHashMap<>();
    private final BusyKeys busy = new BusyKeys();
    private final RateReservations reservations;
    private final Workers workers;
    private final int gateways;
    private boolean closed;

    Leases(RateReservations reservations, Workers workers, int gateways) {
        this.reservations = reservations;
        this.workers = workers;
        this.gateways = gateways;
    }

    /** Null if no lease covers the call. It never waits for one. */
    @Nullable
    RateDecision take(RateCall key, long cost) {
        LeasedKey leased = keys.isEmpty() ? null : keys.get(key);
        return leased == null ? null : leased.take(cost);
    }

    /** Hears of a call that the service allowed. */
    void note(RateCall call, RateDecision decision, long askedAtNanos) {
        RateCall key = call.key();
        if (!busy.note(key.hashCode(), askedAtNanos)
                || LeasedKey.largest(decision, gateways) < LeasedKey.FEWEST_CALLS * call.cost()
                || keys.containsKey(key)) {
            return;
        }
        var leased = new LeasedKey(call, gateways, reservations, workers, ended -> keys.remove(key, ended));
        synchronized (this) {
            if (closed || keys.size() >= MOST_KEYS || keys.putIfAbsent(key, leased) != null) {
                return;
            }
        }
        leased.begin(decision);
    }

    void close() {
        synchronized (this) {
            closed = true;
        }
        keys.values().forEach(LeasedKey::close);
    }
}
