package dev.ration.client;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * An estimate counted against rate limits, and a slot of any limit on concurrency, if it was {@link #allowed}. Closing
 * it gives both back unless it was committed.
 */
public final class RateHold extends AbstractHold {
    private final RateReservations reservations;
    private final String id;
    private final long estimate;
    private final RateDecision decision;
    private @Nullable Long committed;

    RateHold(Workers workers, RateReservations reservations, String id, long estimate, RateDecision decision) {
        super(workers, decision.allowed());
        this.reservations = reservations;
        this.id = id;
        this.estimate = estimate;
        this.decision = decision;
    }

    public String id() {
        return id;
    }

    @Override
    public boolean allowed() {
        return decision.allowed();
    }

    @Override
    public RateDecision decision() {
        return decision;
    }

    /** Keeps the estimate, and frees the slot. */
    public void commit() {
        commit(estimate);
    }

    /** Counts the real cost in place of the estimate, even past the limit. If the service gives no answer, it is sent later. */
    public synchronized void commit(long cost) {
        Demand.checkAmount(cost);
        if (committed == null || committed != cost) {
            commitBy(() -> reservations.commit(id, estimate, cost));
            committed = cost;
        }
    }

    public CompletableFuture<Void> commitAsync() {
        return commitAsync(estimate);
    }

    public CompletableFuture<Void> commitAsync(long cost) {
        return inOrder(() -> commit(cost));
    }

    /** Keeps the hold for this long from now. False if it has expired or the service gave no answer. */
    public synchronized boolean extend(Duration ttl) {
        mustBeOpen();
        return reservations.extend(id, ttl);
    }

    public CompletableFuture<Boolean> extendAsync(Duration ttl) {
        return askInOrder(() -> extend(ttl));
    }

    @Override
    void release() {
        reservations.release(id);
    }
}
