package dev.ration.benchmark;

import dev.ration.testkit.Dynalite;
import dev.ration.testkit.LocalServer;
import dev.ration.testkit.RationServer;
import dev.ration.testkit.RedisServer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Ration's server, with its default settings and keys on, beside its peers. All share one Redis and take turns. */
public final class SpeedBenchmark {
    private static final String RATION = "ration";
    private static final Map<String, String> DEFAULTS = Map.of(
            "scenarios", ".*",
            "peers", ".*",
            "seconds", "3",
            "rounds", "3",
            "warm-up", "4",
            "subjects", "10000",
            "algorithm", "sliding-window",
            "jvm", "");

    private SpeedBenchmark() {}

    public static void main(String[] arguments) {
        Options options = Options.parse(arguments, DEFAULTS);
        try (RedisServer redis = RedisServer.start();
                Dynalite table = Dynalite.start();
                RationServer ration =
                        RationServer.start(table, redis.url(), Map.of("RATION_SCHEDULE", "on"), options.words("jvm"))) {
            Map<String, LocalServer> servers = new LinkedHashMap<>(Map.of(RATION, ration));
            Peer.NAMES.stream()
                    .filter(name -> name.matches(options.text("peers")))
                    .forEach(name -> servers.put(name, Peer.start(name, redis.url())));
            List<Trial> trials = trials(options, ration, redis, servers);

            servers.forEach(SpeedBenchmark::mustAdmitExactlyTheLimit);
            trials.forEach(trial -> trial.warmUp(options.number("warm-up")));
            for (int round = 0; round < options.number("rounds"); round++) {
                trials.forEach(trial -> trial.time(options.number("seconds")));
            }
            mustNotHaveDegraded(ration);
            report(trials);
            // A profiler writes its file as the server stops.
            ration.terminate();
        }
    }

    private static List<Trial> trials(
            Options options, RationServer ration, RedisServer redis, Map<String, LocalServer> servers) {
        List<Trial> trials = new ArrayList<>();
        new Scenarios(ration, options.text("algorithm"))
                .all(options.number("subjects"))
                .forEach((scenario, setUp) -> {
                    if (scenario.matches(options.text("scenarios"))) {
                        Trial.Load load = setUp.get();
                        servers.forEach((name, server) -> {
                            if (name.equals(RATION)) {
                                trials.add(new Trial(scenario, name, server, redis, load));
                            } else if (scenario.equals(Scenarios.MANY) || scenario.equals(Scenarios.ONE)) {
                                trials.add(
                                        new Trial(scenario, name, server, redis, new Trial.Load(load.wrk(), 1, null)));
                            }
                        });
                    }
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
        if (Pattern.compile("outcome=\"degraded\"} [1-9]").matcher(metrics).find()) {
            throw new IllegalStateException("Some decisions were made without Redis:\n" + ration.log());
        }
    }

    private static void report(List<Trial> trials) {
        System.out.println(Trial.HEADING);
        trials.forEach(trial -> System.out.println(trial.row()));
        System.out.println();
        for (Trial own : trials.stream()
                .filter(trial -> trial.contender().equals(RATION))
                .toList()) {
            String against = own.scenario().endsWith("-one") ? Scenarios.ONE : Scenarios.MANY;
            trials.stream()
                    .filter(peer -> peer.scenario().equals(against)
                            && !peer.contender().equals(RATION)
                            && Peer.decides(peer.contender()))
                    .max(Comparator.comparingDouble(Trial::decisionsPerSecond))
                    .ifPresent(best -> System.out.printf(
                            Locale.ROOT,
                            "%s: %.2f times %s on %s%n",
                            own.scenario(),
                            own.decisionsPerSecond() / best.decisionsPerSecond(),
                            best.contender(),
                            against));
        }
    }
}
