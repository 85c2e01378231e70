package dev.ration.server;

import dev.ration.api.Reply;
import dev.ration.metrics.Metrics;
import io.prometheus.metrics.core.datapoints.CounterDataPoint;
import io.prometheus.metrics.core.datapoints.DistributionDataPoint;
import io.prometheus.metrics.core.datapoints.GaugeDataPoint;
import io.prometheus.metrics.core.metrics.Counter;
import io.prometheus.metrics.core.metrics.Gauge;
import io.prometheus.metrics.core.metrics.Histogram;
import io.prometheus.metrics.expositionformats.PrometheusTextFormatWriter;
import io.prometheus.metrics.instrumentation.jvm.JvmMetrics;
import io.prometheus.metrics.model.registry.PrometheusRegistry;
import io.prometheus.metrics.model.snapshots.Unit;
import jakarta.inject.Singleton;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;

/** Ration's figures, and the JVM's, in the Prometheus client's registry. */
@Singleton
class Prometheus implements Metrics {
    private static final String PREFIX = "ration_";
    private static final double[] BOUNDS_SECONDS = {.001, .0025, .005, .01, .025, .05, .1, .25, 1, 5};

    private final PrometheusRegistry registry = new PrometheusRegistry();
    private final Map<String, Counter> counters = new ConcurrentHashMap<>();
    private final Map<String, Histogram> timers = new ConcurrentHashMap<>();
    private final Map<String, Gauge> gauges = new ConcurrentHashMap<>();

    Prometheus() {
        JvmMetrics.builder().register(registry);
    }

    @Override
    public LongConsumer counter(String name, String... labels) {
        CounterDataPoint point = counters.computeIfAbsent(
                        name,
                        unused -> Counter.builder()
                                .name(PREFIX + name)
                                .labelNames(everyOther(labels, 0))
                                .withoutExemplars()
                                .register(registry))
                .labelValues(everyOther(labels, 1));
        return point::inc;
    }

    @Override
    public LongConsumer timer(String name, String... labels) {
        DistributionDataPoint point = timers.computeIfAbsent(
                        name,
                        unused -> Histogram.builder()
                                .name(PREFIX + name)
                                .unit(Unit.SECONDS)
                                .labelNames(everyOther(labels, 0))
                                .classicOnly()
                                .classicUpperBounds(BOUNDS_SECONDS)
                                .withoutExemplars()
                                .register(registry))
                .labelValues(everyOther(labels, 1));
        return nanos -> point.observe(Unit.nanosToSeconds(nanos));
    }

    @Override
    public LongConsumer gauge(String name, String... labels) {
        GaugeDataPoint point = gauges.computeIfAbsent(
                        name,
                        unused -> Gauge.builder()
                                .name(PREFIX + name)
                                .labelNames(everyOther(labels, 0))
                                .withoutExemplars()
                                .register(registry))
                .labelValues(everyOther(labels, 1));
        return value -> point.set((double) value);
    }

    Reply scrape() {
        var text = new ByteArrayOutputStream();
        try {
            PrometheusTextFormatWriter.create().write(text, registry.scrape());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return new Reply(200, PrometheusTextFormatWriter.CONTENT_TYPE, Map.of(), text.toByteArray());
    }

    private static String[] everyOther(String[] labels, int first) {
        return IntStream.range(0, labels.length / 2)
                .mapToObj(i -> labels[2 * i + first])
                .toArray(String[]::new);
    }
}
