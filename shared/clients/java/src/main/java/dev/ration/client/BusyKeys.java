package dev.ration.client;

import java.util.concurrent.TimeUnit;

/** Finds the keys that have many calls in a moment, in fixed memory. Keys that share a slot count against each other. */
final class BusyKeys {
    static final int CALLS = 64;

    private static final long MOMENT_NANOS = TimeUnit.MILLISECONDS.toNanos(100);
    private static final int SLOTS = 1021;

    private final int[] hashes = new int[SLOTS];
    private final int[] counts = new int[SLOTS];
    private final long[] sinceNanos = new long[SLOTS];

    /** Counts a call, and says whether its key is busy. */
    synchronized boolean note(int hash, long nowNanos) {
        int slot = Math.floorMod(hash, SLOTS);
        if (counts[slot] == 0 || nowNanos - sinceNanos[slot] > MOMENT_NANOS) {
            hashes[slot] = hash;
            counts[slot] = 0;
            sinceNanos[slot] = nowNanos;
        }
        counts[slot] += hashes[slot] == hash ? 1 : -1;
        return hashes[slot] == hash && counts[slot] >= CALLS;
    }
}
