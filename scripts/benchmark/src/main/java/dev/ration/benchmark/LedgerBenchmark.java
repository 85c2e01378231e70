package dev.ration.benchmark;

import static java.util.Objects.requireNonNull;

import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongFunction;

/** Requests as the embedded table grows. Each size has its own server and stores, and all take turns. */
public final class LedgerBenchmark {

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
            Rows.heading(1, "Operation | Subjects | Per second | Server CPU µs | Reads | Writes | Scripts");
            names.forEach(name -> settings.forEach(setting -> setting.print(name)));
        } finally {
            settings.forEach(setting -> setting.bench.close());
        }
    }

    /** A server and a table of one size. */
    private static final class Setting {
        private final long subjects;
        private final Bench bench;
        private final Driver driver;
        private final Map<String, LongFunction<Future<Long>>> operations = new LinkedHashMap<>();
        private final Map<String, List<Bench.Peak>> runs = new HashMap<>();

        Setting(long subjects) {
            this.subjects = subjects;
            bench = Bench.embedded(subjects, List.of());
            driver = bench.driver;
            LongFunction<String> known = n -> "user:" + Workloads.scattered(n, subjects);

            add("reserve, commit", n -> Work.reserveAndCommit(known.apply(n), Workloads.EXACT, n));
            add("reserve, commit: first seen", n -> Work.reserveAndCommit("user:new" + n, Workloads.EXACT, n));
            add("exact check", n -> Work.check(known.apply(n), "exact0"));
            add("exact check: first seen", n -> Work.check("user:new" + n, "exact0"));
            add("fast consume", n -> Work.consume(known.apply(n), Workloads.FAST, true));
        }

        /** Lets the server see each subject once. */
        void prepare(int warmUpSeconds) {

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
                    "%s | %,d | %,.0f | %,.1f | %.2f | %.2f | %.2f",
                    name,
                    subjects,
                    middle.perSecond(),
                    Rows.median(peaks, Bench.Peak::serverMicros),
                    middle.spend().reads(),
                    middle.spend().writes(),
                    middle.spend().scripts());
        }

        private void add(String name, LongFunction<Work> workload) {
            operations.put(name, driver.calling(workload));
        }
    }
}
