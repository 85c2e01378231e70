package dev.ration.envoy;

import dev.ration.metrics.DecisionCounts;
import dev.ration.metrics.Metrics;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongConsumer;

/** Counts Envoy's calls, and for each descriptor how often it was over its limit. */
final class EnvoyMetrics {
    /** A file can ask for callers' values in the labels, and there is no end to those. */
    private static final int MOST_LABELS = 1000;

    private static final int LONGEST_LABEL = 256;
    private static final List<String> OTHER = List.of("", "other");

    private final Metrics metrics;
    private final DecisionCounts decisions;
    private final Map<List<String>, LongConsumer> over = new ConcurrentHashMap<>();

    EnvoyMetrics(Metrics metrics) {
        this.metrics = metrics;
        decisions = new DecisionCounts(metrics, "envoy", DecisionCounts.RULE);
    }

    /** {@code domain} is empty if the call names none that is known. */
    void countCall(String domain, boolean isRefused, boolean inShadow, boolean withoutAStore) {
        if (isRefused) {
            decisions.refused(domain);
        } else {
            decisions.allowed(domain, inShadow, withoutAStore);
        }
    }

    void countOver(Match match) {
        List<String> labels = List.of(match.domain(), match.label());
        boolean fits =
                labels.get(1).length() <= LONGEST_LABEL && (over.size() < MOST_LABELS || over.containsKey(labels));
        over.computeIfAbsent(
                        fits ? labels : OTHER,
                        key -> metrics.counter("envoy_over_limit", "domain", key.get(0), "descriptor", key.get(1)))
                .accept(1);
    }
}
