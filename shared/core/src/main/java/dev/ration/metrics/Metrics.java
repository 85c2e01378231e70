package dev.ration.metrics;

import java.util.function.LongConsumer;

/**
 * Where figures go. A handle is looked up once and kept. Names have no prefix or unit; labels come as name, value
 * pairs from bounded sets, and never hold a subject. A label that does not apply is empty.
 */
public interface Metrics {
    /** The handle adds to a count. */
    LongConsumer counter(String name, String... labels);

    /** The handle records a duration in nanoseconds. */
    LongConsumer timer(String name, String... labels);

    /** The handle sets a present value. */
    LongConsumer gauge(String name, String... labels);

    static Metrics none() {
        return new Metrics() {
            @Override
            public LongConsumer counter(String name, String... labels) {
                return value -> {};
            }

            @Override
            public LongConsumer timer(String name, String... labels) {
                return value -> {};
            }

            @Override
            public LongConsumer gauge(String name, String... labels) {
                return value -> {};
            }
        };
    }
}
