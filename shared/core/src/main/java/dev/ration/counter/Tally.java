package dev.ration.counter;

import dev.ration.value.Amounts;

/**
 * A counter's figures, as they pass between it and its account. Within a generation {@link #added} and {@code undone}
 * only rise, so the later of two tallies is known, and a counter that went backwards is noticed.
 *
 * @param generation rises when {@code undone} would outgrow Lua's numbers, and starts it again from 0
 * @param count what was counted in Redis
 * @param undone how far {@code count} has fallen between one flush and the next, in all
 * @param outage what was allowed while Redis was down. The account alone changes it
 * @param version the account's version when {@code outage} and the grace clock were read from it
 * @param endMillis the end of the window
 */
public record Tally(
        long generation, long count, long undone, long outage, long graceEndsAtMillis, long version, long endMillis) {
    public long added() {
        return count + undone;
    }

    public long used() {
        return Math.max(0, Math.min(Amounts.MAX, count + outage));
    }

    /** Whether nothing was ever counted, so that there is nothing to put on record. */
    boolean isBlank() {
        return generation == 0 && count == 0 && undone == 0 && outage == 0;
    }
}
