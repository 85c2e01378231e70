package dev.ration.benchmark;

import dev.ration.testkit.Caller;
import dev.ration.testkit.Dynalite;
import dev.ration.testkit.RationServer;
import dev.ration.testkit.RedisServer;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Mixed load on two servers while each store and process fails in turn, then an audit of every account. */
public final class SoakBenchmark {
    private static final int USERS = 16;
    private static final long USER_LIMIT = 40_000;
    private static final long ORG_LIMIT = 250_000;
    private static final String POLICIES = """
            [{"resource":"storage","subjectType":"user","limit":%d},{"resource":"storage","subjectType":"org","limit":%d},
             {"resource":"calls","subjectType":"user","limit":1e9,"window":"3650d"}]""".formatted(USER_LIMIT, ORG_LIMIT);

    private record Fault(String name, Runnable begin, Runnable end) {}

    private SoakBenchmark() {}

    public static void main(String[] arguments) throws InterruptedException, ExecutionException {
        Options options = Options.parse(arguments, Map.of("seconds", "600", "outage", "10"));
        Map<String, String> scheduled = Map.of("RATION_SCHEDULE", "on");
        ExecutorService threads = Executors.newFixedThreadPool(USERS);
        try (RedisServer redis = RedisServer.start();
                Dynalite table = Dynalite.start();
                RationServer one = RationServer.start(table, redis.url(), scheduled, List.of("-Xmx256m"));
                RationServer two = RationServer.start(table, redis.url(), scheduled, List.of("-Xmx256m"))) {
            setUp(one.admin());
            var log = new SoakLog();
            List<Fault> faults = faults(redis, table, one, two, log);
            long start = System.currentTimeMillis();
            long length = options.number("seconds") * 1000L;
            List<SoakCaller> callers = IntStream.range(0, USERS)
                    .mapToObj(user -> new SoakCaller(user, List.of(one, two), log, start + length))
                    .toList();
            List<Future<?>> running =
                    callers.stream().<Future<?>>map(threads::submit).toList();

            System.out.println("| Fault | Slowest answer, ms | Back in use after, ms |\n| --- | --: | --: |");
            for (int i = 0; i < faults.size(); i++) {
                Thread.sleep(Math.max(0, start + length * (i + 1) / (faults.size() + 1) - System.currentTimeMillis()));
                inject(faults.get(i), options.number("outage"), log);
            }
            for (Future<?> caller : running) {
                caller.get();
            }
            System.out.println("\nAnswers: " + log.answers());
            audit(one.admin(), callers, log);
        } finally {
            threads.shutdownNow();
        }
    }

    private static void setUp(Caller admin) {
        admin.put("/quota/policies", POLICIES).expect(200);
        admin.put("/rate-rules", "{\"api\":\"search\",\"limits\":[{\"limit\":50,\"per\":1}]}")
                .expect(200);
        String users = IntStream.range(0, USERS)
                .mapToObj(user -> "{\"subject\":\"user:" + user + "\",\"parent\":\"org:o\"}")
                .collect(Collectors.joining(",", "[", "]"));
        admin.put("/quota/subjects", users).expect(200);
    }

    private static List<Fault> faults(
            RedisServer redis, Dynalite table, RationServer one, RationServer two, SoakLog log) {
        return List.of(
                new Fault("Redis frozen", redis::freeze, redis::thaw),
                new Fault("DynamoDB frozen", table::freeze, table::thaw),
                new Fault(
                        "Redis killed",
                        () -> {
                            log.redisLostItsData();
                            redis.kill();
                        },
                        redis::restart),
                new Fault("DynamoDB killed", table::kill, table::restart),
                new Fault("A server killed", two::kill, two::restart),
                new Fault(
                        "Redis emptied",
                        () -> {
                            log.redisLostItsData();
                            redis.cli("FLUSHALL");
                        },
                        () -> {}),
                new Fault("A server stopped", one::terminate, one::restart));
    }

    private static void inject(Fault fault, int seconds, SoakLog log) throws InterruptedException {
        log.takeSlowestMillis();
        fault.begin().run();
        Thread.sleep(seconds * 1000L);
        long slowest = log.takeSlowestMillis();
        fault.end().run();
        long back = System.currentTimeMillis();
        while (!log.isHealthySince(back) && System.currentTimeMillis() < back + 30_000) {
            Thread.sleep(10);
        }
        System.out.printf(
                Locale.ROOT, "| %s | %,d | %,d |%n", fault.name(), slowest, System.currentTimeMillis() - back);
    }

    /** Exact accounts must match to the unit. A fast count may lack only what Redis lost before a flush. */
    private static void audit(Caller admin, List<SoakCaller> callers, SoakLog log) throws InterruptedException {
        long giveUpAt = System.currentTimeMillis() + 60_000;
        while (figure(admin, "org:o", "storage", "reserved") > 0 && System.currentTimeMillis() < giveUpAt) {
            Thread.sleep(1000);
        }
        admin.post("/jobs/flush").expect(200);
        List<String> faults = new ArrayList<>();
        long allowed = 0;
        long counted = 0;
        for (SoakCaller caller : callers) {
            String subject = caller.subject();
            long storage = figure(admin, subject, "storage", "used");
            if (storage != caller.storage()
                    || storage > USER_LIMIT
                    || figure(admin, subject, "storage", "reserved") != 0) {
                faults.add(subject + " was told " + caller.storage() + " and has " + storage);
            }
            long calls = figure(admin, subject, "calls", "used");
            if (calls > log.fastAllowed(subject) || calls < log.fastAllowed(subject) - log.fastAtRisk(subject)) {
                faults.add(subject + " was allowed " + log.fastAllowed(subject) + " calls and has " + calls);
            }
            allowed += log.fastAllowed(subject);
            counted += calls;
        }
        long storage = figure(admin, "org:o", "storage", "used");
        if (storage != callers.stream().mapToLong(SoakCaller::storage).sum()
                || storage > ORG_LIMIT
                || figure(admin, "org:o", "storage", "reserved") != 0) {
            faults.add("The organisation's " + storage + " is not the sum of its users, or a hold is left");
        }
        log.answers().keySet().stream()
                .filter(answer -> answer.matches(".* (400|404|422|500).*"))
                .forEach(answer -> faults.add("An answer was " + answer));
        System.out.printf(Locale.ROOT, "Fast calls: %,d allowed, %,d counted%n", allowed, counted);
        if (!faults.isEmpty()) {
            throw new IllegalStateException("The audit failed:\n" + String.join("\n", faults));
        }
        System.out.println("The audit passed: every exact account is what its callers were told, and no hold is left.");
    }

    private static long figure(Caller admin, String subject, String resource, String field) {
        String check = "{\"subject\":\"%s\",\"resource\":\"%s\",\"amount\":0}".formatted(subject, resource);
        return admin.post("/quota/check", check)
                .expect(200)
                .json()
                .required(field)
                .asLong();
    }
}
