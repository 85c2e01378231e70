package dev.ration.benchmark;

import static java.util.Map.entry;

import dev.ration.testkit.LocalServer;
import dev.ration.testkit.RationServer;
import dev.ration.testkit.RedisServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Ration's server, with its default settings and keys on, beside its peers. All share one Redis and take turns. */
public final class SpeedBenchmark {
    static final String RATION = "ration";
    private static final Map<String, String> DEFAULTS = Map.ofEntries(
            entry("scenarios", ".*"),
            entry("peers", ".*"),
            entry("seconds", "3"),
            entry("rounds", "5"),
            entry("warm-up", "3"),
            entry("chart", ""),
            entry("subjects", "10000"),
            entry("algorithm", "sliding-window"),
            entry("jvm", ""));

    private SpeedBenchmark() {}

    public static void main(String[] arguments) throws IOException {
        Options options = Options.parse(arguments, DEFAULTS);
        // As on ElastiCache. The append-only file would grow by gigabytes, or its rewrites would take a core.
        try (RedisServer redis = RedisServer.start("--appendonly", "no");
                RationServer ration = RationServer.embedded(
                        redis.url(), Map.of("RATION_SCHEDULE", "on"), options.words("jvm"), empty -> {})) {
            Map<String, LocalServer> servers = new LinkedHashMap<>(Map.of(RATION, ration));
            Peer.NAMES.stream()
                    .filter(name -> name.matches(options.text("peers")))
                    .forEach(name -> servers.put(name, Peer.start(name, redis.url())));
            List<Trial> trials = trials(options, ration, redis, servers);

            servers.forEach(SpeedBenchmark::mustAdmitExactlyTheLimit);
            List<LocalServer> all =
                    Stream.concat(servers.values().stream(), Stream.of(redis)).toList();
            // A second pass warms the code that the later scenarios of the first made the JVM compile again.
            for (int pass = 0; pass < 2; pass++) {
                trials.forEach(trial -> trial.warmUp(options.number("warm-up")));
            }
            for (int round = 0; round < options.number("rounds"); round++) {
                for (Trial trial : trials) {
                    Processes.awaitQuiet(all);
                    trial.time(options.number("seconds"));
                }
            }
            mustNotHaveDegraded(ration);
            report(trials);
            if (!options.text("chart").isEmpty()) {
                Files.writeString(Path.of(options.text("chart")), Chart.of(trials));
            }
            // A profiler writes its file as the server stops.
            ration.terminate();
        }
    }

    private static List<Trial> trials(
            Options options, RationServer ration, RedisServer redis, Map<String, LocalServer> servers) {
        List<Trial> trials = new ArrayList<>();
        var scenarios = new Scenarios(ration, options.text("algorithm")).all(options.number("subjects"));
        options.matching("scenarios", scenarios).forEach((scenario, setUp) -> {
            Trial.Load load = setUp.get();
            servers.forEach((name, server) -> {
                if (name.equals(RATION)) {
                    trials.add(new Trial(scenario, name, server, redis, load));
                } else if (scenario.equals(Scenarios.MANY) || scenario.equals(Scenarios.ONE)) {
                    trials.add(new Trial(scenario, name, server, redis, new Trial.Load(load.wrk(), 1, null)));
                }
            });
        });
        return trials;
    }

    private static void mustAdmitExactlyTheLimit(String name, LocalServer server) {
        var flood = new Wrk(Stream.of("/rateLimit/flood/exact"));
        Wrk.Run run = flood.run(server, 1);
        long admitted = run.answered() - run.refused();
        // A run that ends before the limit is reached leaves requests that were counted and not answered.
        long unseen = 0;
        for (; Peer.decides(name) && run.refused() == 0; unseen += Wrk.CONNECTIONS) {
            run = flood.run(server, 1);
            admitted += run.answered() - run.refused();
        }
        if (Peer.decides(name) && (admitted > Scenarios.EXACT_LIMIT || admitted + unseen < Scenarios.EXACT_LIMIT)) {
            throw new IllegalStateException(name + " admitted " + admitted + " of " + Scenarios.EXACT_LIMIT);
        }
    }

    private static void mustNotHaveDegraded(RationServer ration) {
        String metrics = ration.caller(null).get("/q/metrics").text();
        if (Pattern.compile("outcome=\"degraded\"[^}]*} [1-9]").matcher(metrics).find()) {
            throw new IllegalStateException("Some decisions were made without Redis:\n" + ration.log());
        }
    }

    private static void report(List<Trial> trials) {
        Rows.heading(2, Trial.HEADING);
        trials.forEach(Trial::print);
        List<String> peers = trials.stream()
                .map(Trial::contender)
                .distinct()
                .filter(name -> !name.equals(RATION))
                .toList();
        Rows.heading(
                1,
                String.join(
                        " | ",
                        Stream.concat(Stream.of("Times as fast as"), peers.stream())
                                .toList()));
        for (Trial own : trials.stream()
                .filter(trial -> trial.contender().equals(RATION))
                .toList()) {
            String against = own.scenario().endsWith("-one") ? Scenarios.ONE : Scenarios.MANY;
            Rows.print(
                    "%s%s",
                    own.scenario(),
                    trials.stream()
                            .filter(peer -> peer.scenario().equals(against)
                                    && !peer.contender().equals(RATION))
                            .map(peer -> Rows.format(" | %.2f", own.decisionsPerSecond() / peer.decisionsPerSecond()))
                            .collect(Collectors.joining()));
        }
    }
}
