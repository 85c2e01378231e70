package dev.ration.benchmark;

import com.sun.net.httpserver.HttpServer;
import dev.ration.testkit.Dynalite;
import dev.ration.testkit.RationServer;
import dev.ration.testkit.RedisServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.BiConsumer;

/** Each scheduled job on a backlog, and then again with the same items stored and none of them due. */
public final class JobsBenchmark {
    private static final int WINDOW_SECONDS = 20;

    private JobsBenchmark() {}

    public static void main(String[] arguments) throws IOException, InterruptedException {
        Options options = Options.parse(arguments, Map.of("due", "10000 100000"));
        HttpServer receiver = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 128);
        receiver.createContext("/", exchange -> {
            exchange.getRequestBody().readAllBytes();
            exchange.sendResponseHeaders(204, -1);
            exchange.close();
        });
        receiver.start();
        Map<String, String> channel = Map.of(
                "RATION_WEBHOOK_URL",
                        "http://127.0.0.1:" + receiver.getAddress().getPort() + "/",
                "RATION_WEBHOOK_SECRET", "whsec_" + Base64.getEncoder().encodeToString(new byte[32]));
        System.out.println("| Job | Due | Seconds | Items per second | " + Spend.HEADING + " | With none due, ms |");
        System.out.println("| --- | --: | --: | --: | " + Spend.RULE + " | --: |");
        try {
            for (String due : options.words("due")) {
                measure(Integer.parseInt(due), channel);
            }
        } finally {
            receiver.stop(0);
        }
    }

    private static void measure(int due, Map<String, String> channel) throws InterruptedException {
        try (RedisServer redis = RedisServer.start();
                Dynalite table = Dynalite.start();
                RationServer ration = RationServer.start(table, redis.url(), channel, List.of());
                Driver driver = new Driver(ration)) {
            ration.admin().put("/quota/policies", """
                    [{"resource":"exact0","subjectType":"user","limit":100},
                     {"resource":"fast0","subjectType":"user","limit":100,"window":%d},
                     {"resource":"warned0","subjectType":"user","limit":8,"window":"3650d"}]""".formatted(WINDOW_SECONDS)).expect(200);
            BiConsumer<String, Integer> load = (fields, status) -> driver.flatOut(
                    driver.calling(n ->
                            Workloads.post(status == 201 ? "reserve" : "consume", fields.replace("#", "" + n), status)),
                    3600,
                    0,
                    due);

            load.accept(Workloads.demand("user:#", "exact") + ",'ttl':'1ms'", 201);
            time("expire", due, ration, redis);
            load.accept(Workloads.demand("user:#", "fast"), 200);
            time("flush", due, ration, redis);
            Thread.sleep(WINDOW_SECONDS * 1000L);
            time("rollover", due, ration, redis);
            load.accept(Workloads.demand("user:#", "warned"), 200);
            time("notify", due, ration, redis);
        }
    }

    private static void time(String job, int due, RationServer ration, RedisServer redis) {
        Spend before = Spend.of(ration, redis);
        double seconds = run(job, ration);
        String spent = Spend.of(ration, redis).each(before, due);
        // A visit that changed an account brings one more.
        run(job, ration);
        System.out.printf(
                Locale.ROOT,
                "| %s | %,d | %.1f | %,.0f | %s | %.0f |%n",
                job,
                due,
                seconds,
                due / seconds,
                spent,
                1000 * run(job, ration));
    }

    private static double run(String job, RationServer ration) {
        try (Driver driver = new Driver(ration)) {
            return driver.flatOut(driver.calling(n -> List.of(new Driver.Call("/jobs/" + job, "{}", 200))), 1, 0, 1)
                            .p50Millis()
                    / 1000;
        }
    }
}
