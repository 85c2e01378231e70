package dev.ration.benchmark;

import dev.ration.client.ClientOptions;
import dev.ration.client.Credentials;
import dev.ration.client.RationClient;
import dev.ration.testkit.Dynalite;
import dev.ration.testkit.RationServer;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.LongFunction;

/**
 * Each operation on the embedded table, over HTTP and through the Java client: its peak rate, and its latency at half of
 * that. The operations take turns, and each figure is the median of its runs. Then what each asks of DynamoDB.
 */
public final class OperationsBenchmark {
    private static final int USERS = 1000;

    /** Connections close while other rows run. */
    private static final double LEAD_IN_SECONDS = 0.3;

    private final Bench bench;
    private final Options options;

    private record Row(
            String name, LongFunction<Future<Long>> operation, List<Bench.Peak> peaks, List<Driver.Result> halves) {
        Row(String name, LongFunction<Future<Long>> operation) {
            this(name, operation, new ArrayList<>(), new ArrayList<>());
        }

        Bench.Peak peak() {
            return Rows.middle(peaks, Bench.Peak::perSecond);
        }

        void print() {
            Rows.print(
                    "%s | %,.0f | %.1f | %.1f | %.1f | %,.0f",
                    name,
                    peak().perSecond(),
                    Rows.median(halves, Driver.Result::p50Millis),
                    Rows.median(halves, Driver.Result::p99Millis),
                    halves.stream().mapToDouble(Driver.Result::p99Millis).max().orElseThrow(),
                    Rows.median(peaks, Bench.Peak::serverMicros));
        }
    }

    private OperationsBenchmark(Bench bench, Options options) {
        this.bench = bench;
        this.options = options;
    }

    public static void main(String[] arguments) {
        Options options = Options.parse(
                arguments,
                Map.of(
                        "workloads",
                        ".*",
                        "seconds",
                        "1",
                        "rounds",
                        "3",
                        "warm-up",
                        "60",
                        "through",
                        "http client dynamodb",
                        "jvm",
                        ""));
        Map<String, LongFunction<Work>> workloads = options.matching("workloads", Workloads.of(USERS));
        List<String> ways = new ArrayList<>(options.among("through", "http", "client", "dynamodb"));
        boolean costs = ways.remove("dynamodb");
        if (!ways.isEmpty()) {
            time(workloads, ways, options);
        }
        if (costs) {
            countUnits(workloads, options.fraction("seconds"));
        }
    }

    private static void time(Map<String, LongFunction<Work>> workloads, List<String> ways, Options options) {
        try (Bench bench = Bench.embedded(0, options.words("jvm"));
                RationClient client = new RationClient(
                        bench.ration.uri(),
                        Credentials.key(RationServer.ADMIN_KEY),
                        ClientOptions.DEFAULT.withTimeout(Duration.ofSeconds(30)))) {
            Driver driver = bench.driver;
            if (workloads.keySet().stream().anyMatch(name -> name.contains("million"))) {
                Workloads.fillRateKeys(driver);
            }
            fill(driver);
            for (String way : ways) {
                List<Row> rows = new ArrayList<>();
                workloads.forEach((name, workload) -> rows.add(new Row(
                        name, way.equals("http") ? driver.calling(workload) : driver.calling(workload, client))));
                new OperationsBenchmark(bench, options).measure(rows);
                Rows.heading(1, "Through " + way + " | Per second | p50 ms | p99 ms | Worst p99 | CPU µs");
                rows.forEach(Row::print);
            }
            System.out.printf(
                    "%nThe server ended at %d MB resident.%n", Processes.residentMegabytes(bench.ration.pid()));
        }
    }

    private static void countUnits(Map<String, LongFunction<Work>> workloads, double seconds) {
        try (Dynalite table = Dynalite.start();
                Bench bench = Bench.on(table)) {
            fill(bench.driver);
            Rows.heading(1, "On DynamoDB | " + Spend.HEADING + " | Table $");
            workloads.forEach((name, workload) -> {
                showSubjects(bench.driver);
                Spend each = bench.peak(bench.driver.calling(workload), seconds).spend();
                Rows.print("%s | %s | %.2f", name, each.cells(), each.dollars());
            });
        }
    }

    private static void fill(Driver driver) {
        for (List<String> resource : List.of(Workloads.EXACT, Workloads.FAST)) {
            driver.times(USERS, driver.calling(n -> Work.consume("user:" + n, resource, true)));
        }
    }

    /** The admin rows make the server read its subjects again, and so does the passing of time. */
    private static void showSubjects(Driver driver) {
        List<String> subjects = Workloads.subjects(USERS);
        driver.times(subjects.size(), driver.calling(n -> Work.check(subjects.get((int) n), "fast0")));
    }

    /** Calls share less at half of the peak, so other code is hot there, and that is warmed too. */
    private void measure(List<Row> rows) {
        double share = options.number("warm-up") / 2.0 / rows.size();
        for (Row row : rows) {
            double perSecond = bench.driver.flatOut(row.operation, share).perSecond();
            bench.driver.atRate(row.operation, share, perSecond / 2);
        }
        double seconds = options.fraction("seconds");
        inRounds(rows, row -> row.peaks.add(bench.peak(row.operation, seconds)));
        inRounds(
                rows,
                row -> row.halves.add(
                        bench.atRate(row.operation, 1.5 * seconds, row.peak().perSecond() / 2)));
    }

    private void inRounds(List<Row> rows, Consumer<Row> run) {
        for (int round = 0; round < options.number("rounds"); round++) {
            showSubjects(bench.driver);
            for (Row row : rows) {
                bench.driver.flatOut(row.operation, LEAD_IN_SECONDS);
                run.accept(row);
            }
        }
    }
}
