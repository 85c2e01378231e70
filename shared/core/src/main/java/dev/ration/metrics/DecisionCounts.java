package dev.ration.metrics;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongConsumer;

/** Counts one operation's decisions by their outcome, and by the resource or the rule that they were about. */
public final class DecisionCounts {
    public static final String RESOURCE = "resource";
    public static final String RULE = "rule";

    private static final int MOST_NAMES = 200;
    private static final int LONGEST_NAME = 256;

    private final Metrics metrics;
    private final String operation;
    private final String label;
    private final Map<String, Outcomes> byName = new ConcurrentHashMap<>();
    private final Outcomes other;

    private record Outcomes(
            LongConsumer allowed, LongConsumer refused, LongConsumer wouldRefuse, LongConsumer degraded) {}

    /** {@code label} is {@link #RESOURCE} or {@link #RULE}. */
    public DecisionCounts(Metrics metrics, String operation, String label) {
        this.metrics = metrics;
        this.operation = operation;
        this.label = label;
        this.other = outcomes("(other)");
    }

    public void allowed(String name, boolean inShadow, boolean withoutAStore) {
        Outcomes counts = of(name);
        (withoutAStore ? counts.degraded() : inShadow ? counts.wouldRefuse() : counts.allowed()).accept(1);
    }

    public void refused(String name) {
        of(name).refused().accept(1);
    }

    /** For an entry of an array, whose request as a whole succeeds. */
    public void undecided(String code) {
        metrics.counter("errors", "operation", operation, "code", code).accept(1);
    }

    private Outcomes of(String name) {
        Outcomes known = byName.get(name);
        if (known != null) {
            return known;
        }
        return byName.size() < MOST_NAMES && name.length() <= LONGEST_NAME ? add(name) : other;
    }

    private synchronized Outcomes add(String name) {
        return byName.size() < MOST_NAMES
                ? byName.computeIfAbsent(name, this::outcomes)
                : byName.getOrDefault(name, other);
    }

    /** All four start together, so that the first refusal shows as a rise from 0. */
    private Outcomes outcomes(String name) {
        return new Outcomes(
                counter(name, "allowed"),
                counter(name, "refused"),
                counter(name, "would-refuse"),
                counter(name, "degraded"));
    }

    private LongConsumer counter(String name, String outcome) {
        return metrics.counter(
                "decisions",
                "operation",
                operation,
                "outcome",
                outcome,
                RESOURCE,
                label.equals(RESOURCE) ? name : "",
                RULE,
                label.equals(RULE) ? name : "");
    }
}
