package dev.ration.benchmark;

import static java.util.Objects.requireNonNull;

import dev.ration.benchmark.ClientTrial.Load;
import dev.ration.benchmark.ClientTrial.Run;
import dev.ration.testkit.Project;
import dev.ration.testkit.RationServer;
import dev.ration.testkit.RedisServer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Decisions a second inside an application: each of Ration's clients beside the library that it replaces. */
public final class ClientsBenchmark implements AutoCloseable {
    private static final Map<String, String> DEFAULTS = Map.of(
            "rows", ".*", "keys", "100000", "seconds", "2", "rounds", "5", "warm-up", "3", "jvm", "", "server-jvm", "");
    private static final int IN_FLIGHT = 256;
    private static final int THREADS = 64;

    private final Options options;
    private final Map<String, Language> languages = new LinkedHashMap<>();
    private final Map<String, Application> applications = new HashMap<>();
    // As on ElastiCache. The append-only file would grow by gigabytes, or its rewrites would take a core.
    private final RedisServer redis = RedisServer.start("--appendonly", "no");
    private final RationServer ration;
    private final ClientCounts counts;

    /** {@code command} starts its {@link Application}, and is asked for only if one of its rows is chosen. */
    private record Language(String peer, boolean hasThreads, Supplier<List<String>> command) {}

    private ClientsBenchmark(Options options) {
        this.options = options;
        languages.put("java", new Language("Bucket4j", true, this::java));
        languages.put("typescript", new Language("rate-limiter-flexible", false, () -> application("typescript")));
        languages.put("python", new Language("limits", false, () -> application("python")));
        ration = RationServer.embedded(
                redis.url(), Map.of("RATION_SCHEDULE", "on"), options.words("server-jvm"), table -> {});
        counts = new ClientCounts(ration);
        counts.warmUpServer();
    }

    public static void main(String[] arguments) {
        try (var benchmark = new ClientsBenchmark(Options.parse(arguments, DEFAULTS))) {
            List<ClientTrial> trials = benchmark.chosen();
            // Consumes go last, since their records fill Redis and their counts keep the flush busy.
            benchmark.takeTurns(trials.stream()
                    .filter(trial -> !trial.operation.equals("consume"))
                    .toList());
            benchmark.takeTurns(trials.stream()
                    .filter(trial -> trial.operation.equals("consume"))
                    .toList());
            benchmark.report(trials);
        }
    }

    private List<String> java() {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(options.words("jvm"));
        command.addAll(List.of("-Dslf4j.internal.verbosity=ERROR", "-cp", System.getProperty("java.class.path")));
        command.add(JavaApplication.class.getName());
        return command;
    }

    private static List<String> application(String language) {
        return List.of(Project.file("scripts/benchmark/application").toString(), language);
    }

    private List<ClientTrial> chosen() {
        int many = options.number("keys");
        Map<String, List<ClientTrial>> all = new LinkedHashMap<>();
        languages.forEach((name, language) -> {
            List<ClientTrial> trials = new ArrayList<>();
            var inFlight = List.of(new Load(IN_FLIGHT, "async", many), new Load(IN_FLIGHT, "async", 1));
            List<Load> loads = new ArrayList<>(inFlight);
            if (language.hasThreads) {
                loads.addAll(List.of(new Load(THREADS, "threads", many), new Load(THREADS, "threads", 1)));
            }
            loads.add(new Load(1, language.hasThreads ? "threads" : "async", many));
            trials.add(new ClientTrial(name, "check", inFlight.get(0)));
            loads.forEach(
                    load -> Stream.of("rate", "peer").forEach(side -> trials.add(new ClientTrial(name, side, load))));
            inFlight.forEach(load -> trials.add(new ClientTrial(name, "consume", load)));
            trials.forEach(trial -> all.computeIfAbsent(trial.name(), unseen -> new ArrayList<>())
                    .add(trial));
        });
        return options.matching("rows", all).values().stream()
                .flatMap(List::stream)
                .toList();
    }

    private void takeTurns(List<ClientTrial> trials) {
        trials.forEach(counts::prepare);
        trials.forEach(trial -> run(trial, "warm-up"));
        for (int round = 0; round < options.number("rounds"); round++) {
            trials.forEach(trial -> trial.add(run(trial, "seconds")));
        }
    }

    private Run run(ClientTrial trial, String duration) {
        Application application = applications.computeIfAbsent(
                trial.language,
                name -> new Application(language(trial).command.get(), ration, redis, ClientCounts.LIMIT));
        Processes.awaitQuiet(List.of(ration, redis));
        long[] before = spent(application);
        List<Long> answer = application.ask(trial.order(Double.parseDouble(options.text(duration))));
        long[] after = spent(application);
        double calls = answer.get(0);
        counts.prove(trial, application, answer.get(0));
        return new Run(
                calls * 1e9 / answer.get(1),
                (after[0] - before[0]) / 1e3 / calls,
                (after[1] - before[1]) / 1e3 / calls,
                (after[2] - before[2]) / 1e3 / calls,
                (after[3] - before[3]) / calls,
                calls / Math.max(1, after[4] - before[4]));
    }

    /** The CPU time of the three processes, Redis's memory, and the requests that the server has had. */
    private long[] spent(Application application) {
        String memory = redis.cli("INFO", "memory").replaceFirst("(?s).*used_memory:(\\d+).*", "$1");
        return new long[] {
            Processes.cpuNanos(application.pid()),
            Processes.cpuNanos(ration.pid()),
            Processes.cpuNanos(redis.pid()),
            Long.parseLong(memory),
            counts.requests()
        };
    }

    private void report(List<ClientTrial> trials) {
        Rows.heading(
                4,
                "Client | Call | Callers | Keys | Decisions/s | Range | Calls a request | Own CPU µs | Server CPU µs | Redis CPU µs | Beside");
        for (ClientTrial trial : trials) {
            Rows.print(
                    "%s | %s | %s | %,d | %,.0f | %s | %s | %.2f | %.2f | %.2f | %s",
                    trial.language,
                    trial.isPeer() ? language(trial).peer : trial.operation,
                    trial.load.shownCallers(),
                    trial.load.keys(),
                    trial.perSecond(),
                    trial.range(),
                    trial.isPeer() ? "" : Rows.format("%,.0f", trial.median(Run::callsEach)),
                    trial.median(Run::ownMicros),
                    trial.median(Run::serverMicros),
                    trial.median(Run::redisMicros),
                    remark(trial, trials));
        }
    }

    private static String remark(ClientTrial trial, List<ClientTrial> trials) {
        if (trial.operation.equals("consume")) {
            return Rows.format("%.0f bytes of Redis each", trial.median(Run::redisBytes));
        }
        String latency = trial.load.callers() == 1 ? Rows.format("%.0f µs each", 1e6 / trial.perSecond()) : "";
        boolean check = trial.operation.equals("check");
        return trials.stream()
                .filter(other -> !trial.isPeer() && other.operation.equals(check ? "rate" : "peer"))
                .filter(other -> other.language.equals(trial.language) && other.load.equals(trial.load))
                .map(other -> trial.perSecond() / other.perSecond())
                .map(ratio -> check
                        ? Rows.format("%.0f%% of rate", 100 * ratio)
                        : Rows.format("**%.2fx** %s", ratio, latency).strip())
                .findFirst()
                .orElse(latency);
    }

    private Language language(ClientTrial trial) {
        return requireNonNull(languages.get(trial.language));
    }

    @Override
    public void close() {
        applications.values().forEach(Application::close);
        // A profiler writes its file as the server stops.
        ration.terminate();
        ration.close();
        redis.close();
    }
}
