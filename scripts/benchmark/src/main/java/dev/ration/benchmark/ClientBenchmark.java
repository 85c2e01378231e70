package dev.ration.benchmark;

import dev.ration.client.RationClient;
import dev.ration.testkit.RationServer;
import dev.ration.testkit.RedisServer;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;

/**
 * Decisions per second of one thread that meters busy subjects in its own process, while the batches go to a real
 * server. A figure stands only if the server has counted every decision once the client is closed.
 */
public final class ClientBenchmark {
    private static final String RESOURCE = "metered";
    private static final int ROUNDS = 5;
    private static final long ROUND_NANOS = TimeUnit.SECONDS.toNanos(2);
    private static final int BETWEEN_CLOCK_READS = 10_000;

    private ClientBenchmark() {}

    public static void main(String[] arguments) {
        try (RedisServer redis = RedisServer.start();
                RationServer server = RationServer.embedded(redis.url(), Map.of(), List.of(), empty -> {})) {
            server.admin().put("/quota/policies", """
                            {"resource": "metered", "subjectType": "project", "limit": 1e11, "window": "36500d"}""").expect(200);
            System.out.println("| Busy subjects | Decisions/s, median | Least | Most |\n| --: | --: | --: | --: |");
            for (int subjects : List.of(1, 1000)) {
                long[] rates = measure(server, subjects);
                System.out.printf(
                        Locale.ROOT,
                        "| %,d | %,d | %,d | %,d |%n",
                        subjects,
                        rates[ROUNDS / 2],
                        rates[0],
                        rates[ROUNDS - 1]);
            }
        }
    }

    /** The rate of each round, in rising order. One round before them warms up. */
    private static long[] measure(RationServer server, int count) {
        List<String> subjects = IntStream.range(0, count)
                .mapToObj(i -> "project:" + count + "-" + i)
                .toList();
        long[] rates = new long[ROUNDS + 1];
        long allowed = 0;
        var ration = new RationClient(server.uri(), RationServer.SERVICE_KEY);
        try (ration) {
            for (int round = 0; round < rates.length; round++) {
                long start = System.nanoTime();
                long before = allowed;
                while (System.nanoTime() - start < ROUND_NANOS) {
                    for (int i = 0; i < BETWEEN_CLOCK_READS; i++) {
                        allowed += ration.meter(subjects.get(i % count), RESOURCE, 1)
                                        .allowed()
                                ? 1
                                : 0;
                    }
                }
                rates[round] = Math.round((allowed - before) * 1e9 / (System.nanoTime() - start));
            }
        }
        long counted = subjects.stream()
                .mapToLong(subject -> ration.usage(subject).get(0).used())
                .sum();
        if (counted != allowed) {
            throw new IllegalStateException("The client allowed " + allowed + " and the server counted " + counted);
        }
        return Arrays.stream(rates).skip(1).sorted().toArray();
    }
}
