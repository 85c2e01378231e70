package dev.ration.benchmark;

import static java.util.Objects.requireNonNull;

import dev.ration.testkit.Dynalite;
import dev.ration.testkit.Programs;
import dev.ration.testkit.RationServer;
import dev.ration.testkit.RedisServer;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/** Each operation through the server: its peak rate, its latency at half of that, and what it asks of the stores. */
public final class OperationsBenchmark {
    private OperationsBenchmark() {}

    public static void main(String[] arguments) {
        Options options = Options.parse(arguments, Map.of("workloads", ".*", "seconds", "2", "warm-up", "25"));
        int seconds = options.number("seconds");
        try (RedisServer redis = RedisServer.start();
                Dynalite table = Dynalite.start();
                RationServer ration = RationServer.start(table, redis.url(), Map.of(), List.of());
                Driver driver = new Driver(ration)) {
            Workloads.setUp(ration.admin());
            var workloads = Workloads.all();
            var mixed = Stream.of(
                            "reserve, commit",
                            "exact check",
                            "exact consume",
                            "fast consume",
                            "sliding-window: one key")
                    .map(name -> requireNonNull(workloads.get(name)))
                    .toList();
            driver.flatOut(
                    driver.calling(
                            n -> mixed.get((int) (n % mixed.size())).apply(n / mixed.size() * 7 + n % mixed.size())),
                    options.number("warm-up"),
                    1L << 40,
                    Long.MAX_VALUE);
            driver.flatOut(driver.calling(mixed.get(1)), 1, 0, Long.MAX_VALUE);

            System.out.println("| Operation | Peak per second | p50 ms | p99 ms | " + Spend.HEADING + " |");
            System.out.println("| --- | --: | --: | --: | " + Spend.RULE + " |");
            workloads.forEach((name, calls) -> {
                if (name.matches(options.text("workloads"))) {
                    var operation = driver.calling(calls);
                    driver.flatOut(operation, seconds);
                    Spend before = Spend.of(ration, redis);
                    Driver.Result peak = driver.flatOut(operation, seconds);
                    String spent = Spend.of(ration, redis).each(before, (double) peak.operations());
                    Driver.Result half = driver.atRate(operation, seconds, peak.perSecond() / 2);
                    System.out.printf(
                            Locale.ROOT,
                            "| %s | %,.0f | %.1f | %.1f | %s |%n",
                            name,
                            peak.perSecond(),
                            half.p50Millis(),
                            half.p99Millis(),
                            spent);
                }
            });
            long residentKilobytes = Long.parseLong(Programs.run(List.of("ps", "-o", "rss=", "-p", "" + ration.pid()))
                    .strip());
            System.out.printf(
                    Locale.ROOT, "%nThe server's resident memory at the end: %d MB%n", residentKilobytes >> 10);
        }
    }
}
