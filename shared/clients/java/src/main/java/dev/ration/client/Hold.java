package dev.ration.client;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.BinaryOperator;
import org.jspecify.annotations.Nullable;

/** Quota set aside for work in progress, if it was {@link #allowed}. Closing it releases it unless it was committed. */
public final class Hold extends AbstractHold {
    private final String id;

    private final Decision decision;
    private final Backing backing;
    private volatile Demand held;
    private @Nullable Demand committed;

    /** Where the quota was set aside. */
    interface Backing {
        void commit(Demand held, Demand actual);

        void release(Demand held);

        Decision grow(Demand held, Demand total);

        boolean extend(Duration ttl);
    }

    Hold(Workers workers, String id, Demand held, Decision decision, Backing backing) {
        super(workers, decision.allowed());
        this.id = id;
        this.held = held;
        this.decision = decision;
        this.backing = backing;
    }

    public String id() {
        return id;
    }

    @Override
    public boolean allowed() {
        return decision.allowed();
    }

    @Override
    public Decision decision() {
        return decision;
    }

    /** Charges all that was reserved. */
    public void commit() {
        commit(held.amounts());
    }

    /** Charges this much, which is at most what was reserved, and gives the rest back. */
    public void commit(long actual) {
        commit(only(actual));
    }

    /**
     * Charges these amounts, and all that was reserved of any other resource. The charge is made even if the hold has
     * expired. If the service gives no answer, this returns, and the commit is sent when it does.
     */
    public void commit(Map<String, Long> actual) {
        actual.forEach((resource, amount) -> {
            if (amount > held.amounts().getOrDefault(resource, amount)) {
                throw new IllegalArgumentException(amount + " of " + resource + " is more than was reserved, "
                        + held.amounts() + ". If the work cannot be undone, use forceCommit");
            }
        });
        forceCommit(actual);
    }

    /** Charges this much even past what was reserved, and so perhaps past the limit. */
    public void forceCommit(long actual) {
        forceCommit(only(actual));
    }

    public synchronized void forceCommit(Map<String, Long> actual) {
        Demand charge = heldWith(actual, (was, given) -> given);
        if (!charge.equals(committed)) {
            commitBy(() -> backing.commit(held, charge));
            committed = charge;
        }
    }

    /** Raises the hold to this total. Unless that is allowed, it stays as it was. Throws if the hold has expired. */
    public Decision grow(long total) {
        return grow(only(total));
    }

    public synchronized Decision grow(Map<String, Long> totals) {
        mustBeOpen();
        Demand total = heldWith(totals, Math::max);
        Decision grown = backing.grow(held, total);
        held = grown.allowed() ? total : held;
        return grown;
    }

    /** Keeps the hold for this long from now. False if it has expired or the service gave no answer. */
    public synchronized boolean extend(Duration ttl) {
        mustBeOpen();
        return backing.extend(ttl);
    }

    public CompletableFuture<Void> commitAsync() {
        return inOrder(this::commit);
    }

    public CompletableFuture<Void> commitAsync(long actual) {
        return commitAsync(only(actual));
    }

    public CompletableFuture<Void> commitAsync(Map<String, Long> actual) {
        Map<String, Long> copy = Map.copyOf(actual);
        return inOrder(() -> commit(copy));
    }

    public CompletableFuture<Void> forceCommitAsync(long actual) {
        return forceCommitAsync(only(actual));
    }

    public CompletableFuture<Void> forceCommitAsync(Map<String, Long> actual) {
        Map<String, Long> copy = Map.copyOf(actual);
        return inOrder(() -> forceCommit(copy));
    }

    public CompletableFuture<Decision> growAsync(long total) {
        return growAsync(only(total));
    }

    public CompletableFuture<Decision> growAsync(Map<String, Long> totals) {
        Map<String, Long> copy = Map.copyOf(totals);
        return askInOrder(() -> grow(copy));
    }

    public CompletableFuture<Boolean> extendAsync(Duration ttl) {
        return askInOrder(() -> extend(ttl));
    }

    @Override
    void release() {
        backing.release(held);
    }

    private Demand heldWith(Map<String, Long> given, BinaryOperator<Long> merge) {
        if (!held.amounts().keySet().containsAll(given.keySet())) {
            throw new IllegalArgumentException(
                    "The hold is on " + held.amounts().keySet() + ", not " + given.keySet());
        }
        given.values().forEach(Demand::checkAmount);
        Map<String, Long> amounts = new HashMap<>(held.amounts());
        given.forEach((resource, amount) -> amounts.merge(resource, amount, merge));
        return new Demand(held.subject(), amounts);
    }

    private Map<String, Long> only(long amount) {
        if (held.amounts().size() > 1) {
            throw new IllegalArgumentException(
                    "The hold is on " + held.amounts().keySet() + "; say which is meant");
        }
        return Map.of(held.amounts().keySet().iterator().next(), amount);
    }
}
