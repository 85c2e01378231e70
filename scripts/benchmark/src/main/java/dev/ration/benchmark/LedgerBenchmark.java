package dev.ration.benchmark;

import static java.util.Objects.requireNonNull;

import dev.ration.dynamodb.DynamoClients;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongFunction;
import java.util.stream.LongStream;
import software.amazon.awssdk.services.dynamodb.DynamoDbAsyncClient;
import software.amazon.awssdk.services.dynamodb.model.AttributeValue;
import software.amazon.awssdk.services.dynamodb.model.WriteRequest;

/**
 * Requests as the table grows, and beside them the bare SDK making the writes of a reserve and its commit. Each size
 * has its own server and stores, and all take turns.
 */
public final class LedgerBenchmark {

    private static final int BATCH = 25;

    private LedgerBenchmark() {}

    public static void main(String[] arguments) {
        Options options = Options.parse(
                arguments, Map.of("subjects", "10000 1000000", "seconds", "2", "rounds", "7", "warm-up", "40"));
        List<Setting> settings = new ArrayList<>();
        try {
            options.words("subjects").forEach(subjects -> settings.add(new Setting(Long.parseLong(subjects))));
            settings.forEach(setting -> setting.prepare(options.number("warm-up")));
            List<String> names = List.copyOf(settings.get(0).operations.keySet());
            for (int round = 0; round < options.number("rounds"); round++) {
                for (String name : names) {
                    for (Setting setting : settings) {
                        settings.forEach(each -> each.bench.awaitQuiet());
                        setting.time(name, options.number("seconds"));
                    }
                }
            }
            Rows.heading(1, "Operation | Subjects | Per second | Server CPU µs | dynalite CPU µs | " + Spend.HEADING);
            names.forEach(name -> settings.forEach(setting -> setting.print(name)));
        } finally {
            settings.forEach(Setting::close);
        }
    }

    /** A server and a table of one size. */
    private static final class Setting {
        private final long subjects;
        private final Bench bench = new Bench(List.of());
        private final Driver driver = bench.driver;
        private final DynamoDbAsyncClient client = DynamoClients.local(bench.table.endpoint());
        private final Map<String, LongFunction<Future<Long>>> operations = new LinkedHashMap<>();
        private final Map<String, List<Bench.Peak>> runs = new HashMap<>();

        Setting(long subjects) {
            this.subjects = subjects;
            LongFunction<String> known = n -> "user:" + Workloads.scattered(n, subjects);
            operations.put("The bare SDK's four writes", new BareWrites(client, driver)::reserveAndCommit);
            add("reserve, commit", n -> Work.reserveAndCommit(known.apply(n), Workloads.EXACT, n));
            add("reserve, commit: first seen", n -> Work.reserveAndCommit("user:new" + n, Workloads.EXACT, n));
            add("exact check", n -> Work.check(known.apply(n), "exact0"));
            add("exact check: first seen", n -> Work.check("user:new" + n, "exact0"));
            add("fast consume", n -> Work.consume(known.apply(n), Workloads.FAST, true));
        }

        /** Stores an account for each subject, and lets the server see each once. */
        void prepare(int warmUpSeconds) {
            driver.times(subjects / BATCH, batch -> store(client, driver, batch));
            driver.times(subjects, driver.calling(n -> Work.consume("user:" + n, Workloads.FAST, true)));
            operations
                    .values()
                    .forEach(operation -> driver.flatOut(operation, (double) warmUpSeconds / operations.size()));
        }

        void time(String name, int seconds) {
            runs.computeIfAbsent(name, first -> new ArrayList<>())
                    .add(bench.peak(requireNonNull(operations.get(name)), seconds));
        }

        void print(String name) {
            List<Bench.Peak> peaks = requireNonNull(runs.get(name));
            Bench.Peak middle = Rows.middle(peaks, Bench.Peak::perSecond);
            Rows.print(
                    "%s | %,d | %,.0f | %,.1f | %,.0f | %s",
                    name,
                    subjects,
                    middle.perSecond(),
                    Rows.median(peaks, Bench.Peak::serverMicros),
                    Rows.median(peaks, Bench.Peak::tableMicros),
                    middle.spend().cells());
        }

        void close() {
            client.close();
            bench.close();
        }

        private void add(String name, LongFunction<Work> workload) {
            operations.put(name, driver.calling(workload));
        }
    }

    /** Writes accounts straight into the table, which is many times quicker than through the API. */
    private static Future<Long> store(DynamoDbAsyncClient client, Driver driver, long batch) {
        AttributeValue some = BareWrites.number(1000);
        List<WriteRequest> accounts = LongStream.range(batch * BATCH, (batch + 1) * BATCH)
                .mapToObj(user -> Map.of(
                        "pk",
                        BareWrites.text("account#user:" + user),
                        "sk",
                        BareWrites.text("exact0#"),
                        "format",
                        BareWrites.number(1),
                        "used",
                        some,
                        "total",
                        some,
                        "own",
                        some))
                .map(item ->
                        WriteRequest.builder().putRequest(put -> put.item(item)).build())
                .toList();
        return Future.fromCompletionStage(
                client.batchWriteItem(request -> request.requestItems(Map.of("ration", accounts)))
                        .thenApply(done -> System.nanoTime()),
                driver.loop());
    }
}
