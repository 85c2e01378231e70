package dev.ration.benchmark;

import static java.util.Objects.requireNonNull;

import dev.ration.acceptance.functions.Events;
import dev.ration.acceptance.functions.Functions;
import dev.ration.acceptance.functions.Outcome;
import dev.ration.acceptance.functions.Packaging;
import dev.ration.testkit.Dynalite;
import dev.ration.testkit.RationServer;
import dev.ration.testkit.RedisServer;
import dev.ration.value.Texts;
import dev.ration.wire.Operation;
import dev.ration.wire.Route;
import java.net.URI;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.BiFunction;
import java.util.function.LongFunction;
import java.util.stream.LongStream;

/** The functions, one call at a time as on Lambda: their cold start beside the JVM's, and each operation when warm. */
public final class FunctionsBenchmark {
    private static final int USERS = 64;
    private static final int COLD_STARTS = 11;
    private static final int LEAST_RUNS = 20;
    /** For a million calls: API Gateway's HTTP API, Lambda's request, and each started millisecond at 512 MB. */
    private static final double GATEWAY_DOLLARS = 1.00;

    private static final double REQUEST_DOLLARS = 0.20;
    private static final double MILLISECOND_DOLLARS = 0.5 * 0.0166667;

    private final Dynalite table;
    private final RedisServer redis;
    private final int seconds;
    private long serial;

    private FunctionsBenchmark(Dynalite table, RedisServer redis, int seconds) {
        this.table = table;
        this.redis = redis;
        this.seconds = seconds;
    }

    public static void main(String[] arguments) {
        Options options = Options.parse(arguments, Map.of("workloads", ".*", "seconds", "2", "cold", "native jvm"));
        Map<String, LongFunction<Work>> workloads = Workloads.of(USERS);
        try (RedisServer redis = RedisServer.start("--auto-aof-rewrite-percentage", "0");
                Dynalite table = Dynalite.start()) {
            try (RationServer ration = RationServer.start(table, redis.url(), Map.of());
                    Driver driver = new Driver(ration)) {
                Workloads.setUp(ration.admin());
                Workloads.fillRateKeys(driver);
            }
            var benchmark = new FunctionsBenchmark(table, redis, options.number("seconds"));
            Rows.heading(2, "Operation | Build | First answer, ms | Memory, MB");
            for (String name : List.of("exact check", "fast check", "sliding-window: one key", "reserve, commit")) {
                options.words("cold")
                        .forEach(build -> benchmark.cold(name, requireNonNull(workloads.get(name)), build));
            }
            Map<String, BiFunction<Functions, Long, List<Outcome>>> warm = new LinkedHashMap<>();
            workloads.forEach((name, workload) -> warm.put(
                    name,
                    (functions, n) -> workload.apply(n).calls().stream()
                            .map(call -> invoke(functions, call))
                            .toList()));
            warm.put("aggregate: 100 fast events", FunctionsBenchmark::aggregate);
            Rows.heading(1, "Operation | Per second | p50 ms | p99 ms | Memory, MB | " + Spend.HEADING + " | Total $");
            options.matching("workloads", warm).forEach(benchmark::warm);
        }
    }

    /** Functions that go straight to the table: the door that checks their roles would add its own time. */
    static Functions start(Packaging packaging, Dynalite table, RedisServer redis, Map<String, String> more) {
        Map<String, String> variables = new HashMap<>(more);
        variables.put("AWS_ENDPOINT_URL_DYNAMODB", table.endpoint().toString());
        return new Functions(packaging, table, redis.url(), variables);
    }

    private void cold(String name, LongFunction<Work> workload, String build) {
        try (Functions functions = start(Texts.keyword(Packaging.values(), build), table, redis, Map.of())) {
            long[] nanos = new long[COLD_STARTS];
            for (int i = 0; i < nanos.length; i++) {
                functions.recycle();
                nanos[i] = invoke(functions, workload.apply(serial++).calls().get(0))
                        .sinceSpawnNanos();
            }
            Arrays.sort(nanos);
            Rows.print("%s | %s | %.0f | %d", name, build, nanos[COLD_STARTS / 2] / 1e6, largestMegabytes(functions));
        }
    }

    private void warm(String name, BiFunction<Functions, Long, List<Outcome>> operation) {
        try (Functions functions = start(Packaging.NATIVE, table, redis, Map.of())) {
            for (int user = 0; user < USERS; user++) {
                var unused = operation.apply(functions, serial++);
            }
            Spend before = Spend.of(functions, redis);
            LongStream.Builder firsts = LongStream.builder();
            long runs = 0;
            double millis = 0;
            double dollars = 0;
            for (long end = System.nanoTime() + TimeUnit.SECONDS.toNanos(seconds);
                    runs < LEAST_RUNS || System.nanoTime() < end;
                    runs++) {
                List<Outcome> outcomes = operation.apply(functions, serial++);
                firsts.add(outcomes.get(0).insideNanos());
                for (Outcome outcome : outcomes) {
                    millis += outcome.insideNanos() / 1e6;
                    dollars += dollars(outcome);
                }
            }
            Spend each = Spend.of(functions, redis).each(before, (double) runs);
            long[] sorted = firsts.build().sorted().toArray();
            Rows.print(
                    "%s | %,.0f | %.1f | %.1f | %d | %s | %.2f",
                    name,
                    1000 * runs / millis,
                    sorted[sorted.length / 2] / 1e6,
                    sorted[sorted.length * 99 / 100] / 1e6,
                    largestMegabytes(functions),
                    each.cells(),
                    each.dollars() + dollars / runs);
        }
    }

    private static Outcome invoke(Functions functions, Call call) {
        Operation function = Route.match(call.method(), URI.create(call.path()).getRawPath())
                .route()
                .operation();
        Outcome outcome = functions.invoke(function, Events.http(call.method(), call.path(), call.body()));
        call.mustAccept(outcome.answer().status(), outcome.answer()::text);
        return outcome;
    }

    private static List<Outcome> aggregate(Functions functions, long number) {
        String record = Call.array(Workloads.events(number, "user:" + number % USERS, Workloads.FAST));
        Outcome outcome =
                functions.invoke(Operation.AGGREGATE, Events.kinesis("shard", (int) number, Instant.now(), record));
        if (!outcome.result().required("batchItemFailures").isEmpty()) {
            throw new IllegalStateException("Events were not counted: " + functions.log());
        }
        return List.of(outcome);
    }

    /** For a million such calls. */
    private static double dollars(Outcome outcome) {
        return (outcome.payload().has("statusCode") ? GATEWAY_DOLLARS : 0)
                + REQUEST_DOLLARS
                + MILLISECOND_DOLLARS * Math.ceil(outcome.insideNanos() / 1e6);
    }

    private static long largestMegabytes(Functions functions) {
        return functions.pids().stream()
                .mapToLong(Processes::residentMegabytes)
                .max()
                .orElseThrow();
    }
}
