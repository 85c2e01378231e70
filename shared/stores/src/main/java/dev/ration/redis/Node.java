package dev.ration.redis;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * One Redis server and its breaker. A failure keeps callers away only for a while. Failed probes prolong that; where
 * none could run, as in a frozen function, it lapses and the next caller finds out for itself.
 */
final class Node {
    private static final System.Logger LOG = System.getLogger(Node.class.getName());

    private final String address;
    private final AtomicBoolean failing = new AtomicBoolean();
    private volatile long avoidUntilNanos;

    Node(String address) {
        this.address = address;
    }

    String address() {
        return address;
    }

    boolean isAvoided() {
        return failing.get() && System.nanoTime() - avoidUntilNanos < 0;
    }

    boolean isFailing() {
        return failing.get();
    }

    /** True if this failure begins an outage. */
    boolean failed(String why, long avoidMillis) {
        avoidUntilNanos = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(avoidMillis);
        boolean begins = failing.compareAndSet(false, true);
        if (begins) {
            LOG.log(System.Logger.Level.WARNING, "Redis at " + address + " is out of use: " + why);
        }
        return begins;
    }

    /** For a node that has left the cluster: should it return, it starts with a clean record. */
    void forget() {
        failing.set(false);
    }

    void answered() {
        if (failing.get() && failing.compareAndSet(true, false)) {
            LOG.log(System.Logger.Level.INFO, "Redis at " + address + " is back in use");
        }
    }
}
