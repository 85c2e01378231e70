package dev.ration.benchmark;

import dev.ration.testkit.Answer;
import dev.ration.testkit.Programs;
import dev.ration.testkit.RationServer;
import dev.ration.testkit.RedisServer;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Shows that the rate limiter's memory is bounded. Every call is from a new caller: the first half are refused, which
 * fills the cache of refusals, and the rest come with Redis killed, which fills the counts kept in the process.
 */
public final class CallersBenchmark {
    private static final int ARRAY = 1000;

    private CallersBenchmark() {}

    public static void main(String[] arguments) {
        Options options = Options.parse(arguments, Map.of("callers", "10000000", "jvm", "-Xmx256m"));
        int arrays = options.number("callers") / ARRAY;
        try (RedisServer redis = RedisServer.start();
                RationServer ration = RationServer.embedded(redis.url(), Map.of(), options.words("jvm"), empty -> {})) {
            ration.admin().put("/rate-rules", """
                    [{"api":"shut","limits":[{"limit":0,"per":"1h"}]},{"api":"open","limits":[{"limit":9,"per":"1h"}]}]""").expect(200);
            call(ration, IntStream.range(0, arrays / 2), "shut", "rate-limited");
            redis.kill();
            call(ration, IntStream.range(arrays / 2, arrays), "open", "degraded");

            String java =
                    Path.of(System.getProperty("java.home"), "bin", "jcmd").toString();
            String heap = Programs.run(List.of(java, "" + ration.pid(), "GC.class_histogram"));
            long liveBytes = Long.parseLong(heap.substring(heap.lastIndexOf(' ') + 1));
            System.out.printf(
                    Locale.ROOT, "%,d callers answered; %d MB of heap live%n", arrays * ARRAY, liveBytes >> 20);
        }
    }

    private static void call(RationServer ration, IntStream arrays, String api, String expected) {
        arrays.parallel().forEach(array -> {
            String body = IntStream.range(array * ARRAY, (array + 1) * ARRAY)
                    .mapToObj(user -> "{\"user\":\"u" + user + "\",\"api\":\"" + api + "\"}")
                    .collect(Collectors.joining(",", "[", "]"));
            Answer answer = ration.service().post("/rateLimit", body).expect(200);
            if (!answer.text().contains(expected)) {
                throw new IllegalStateException("Expected " + expected + " but got " + answer);
            }
        });
    }
}
