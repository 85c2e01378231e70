package dev.ration.lambda;

import dev.ration.flow.Lists;
import dev.ration.metrics.DecisionCounts;
import dev.ration.metrics.Metrics;
import dev.ration.wire.Json;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongConsumer;

/** Collects an invocation's figures, and gives them as log lines in CloudWatch's embedded metric format. */
final class EmbeddedMetrics implements Metrics {
    /** CloudWatch drops a line that has more values for one metric. */
    private static final int MOST_VALUES = 100;

    /** CloudWatch bills each value of a dimension, and no one process can bound those of a fleet. */
    private static final Set<String> ONLY_LOGGED = Set.of(DecisionCounts.RESOURCE, DecisionCounts.RULE);

    private final String namespace;
    private final Map<Series, List<Long>> recorded = new LinkedHashMap<>();

    private enum Kind {
        COUNTER("Count"),
        TIMER("Milliseconds"),
        GAUGE("None");

        private final String unit;

        Kind(String unit) {
            this.unit = unit;
        }
    }

    private record Series(Kind kind, String name, List<String> labels) {}

    EmbeddedMetrics(String namespace) {
        this.namespace = namespace;
    }

    @Override
    public LongConsumer counter(String name, String... labels) {
        return handle(new Series(Kind.COUNTER, name, List.of(labels)));
    }

    @Override
    public LongConsumer timer(String name, String... labels) {
        return handle(new Series(Kind.TIMER, name, List.of(labels)));
    }

    @Override
    public LongConsumer gauge(String name, String... labels) {
        return handle(new Series(Kind.GAUGE, name, List.of(labels)));
    }

    /** The lines for what was recorded since the last call. */
    synchronized byte[] drain(long nowMillis) {
        var lines = new ByteArrayOutputStream();
        recorded.forEach((series, values) -> {
            for (List<Long> some : Lists.batches(values, MOST_VALUES)) {
                lines.writeBytes(Json.bytes(line(series, some, nowMillis)));
                lines.write('\n');
            }
        });
        recorded.clear();
        return lines.toByteArray();
    }

    private LongConsumer handle(Series series) {
        return value -> record(series, value);
    }

    private synchronized void record(Series series, long value) {
        List<Long> values = recorded.computeIfAbsent(series, first -> new ArrayList<>(1));
        if (series.kind() == Kind.TIMER || values.isEmpty()) {
            values.add(value);
        } else {
            values.set(0, series.kind() == Kind.COUNTER ? values.get(0) + value : value);
        }
    }

    private Map<String, Object> line(Series series, List<Long> values, long nowMillis) {
        Map<String, Object> line = new LinkedHashMap<>();
        for (int i = 0; i < series.labels().size(); i += 2) {
            if (!series.labels().get(i + 1).isEmpty()) {
                line.put(series.labels().get(i), series.labels().get(i + 1));
            }
        }
        Map<String, Object> directive = Map.of(
                "Namespace", namespace,
                "Dimensions", List.of(Lists.filter(line.keySet(), label -> !ONLY_LOGGED.contains(label))),
                "Metrics", List.of(Map.of("Name", series.name(), "Unit", series.kind().unit)));
        line.put(
                series.name(),
                series.kind() == Kind.TIMER ? Lists.map(values, nanos -> nanos / 1000 / 1000.0) : values.get(0));
        line.put("_aws", Map.of("Timestamp", nowMillis, "CloudWatchMetrics", List.of(directive)));
        return line;
    }
}
