package dev.ration.rate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ration.flow.Time;
import dev.ration.metrics.Metrics;
import dev.ration.problem.Outage;
import dev.ration.problem.Problem;
import dev.ration.redis.Redis;
import dev.ration.redis.RedisAddress;
import dev.ration.redis.rate.RedisRates;
import dev.ration.redis.rate.RedisReservations;
import dev.ration.testkit.RedisCluster;
import dev.ration.testkit.RedisServer;
import dev.ration.value.Names;
import dev.ration.wiring.InProcess;
import dev.ration.wiring.Parts;
import io.smallrye.mutiny.Uni;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Reserves and ends under three rules, on a real Redis in seeded bad weather, and audits the counts from the answers.
 * A reservation that was taken in clear weather must count exactly as it ended, however its ends fared.
 */
class RateFaultsTest {
    private static final int SEEDS = Integer.getInteger("seeds", 60);
    private static final long LIMIT = 1000;
    private static final long SLOTS = 3;
    /** Spent beforehand, so that what is given back twice is not lost at 0. */
    private static final long BASE = 200;

    private static final List<String> ALGORITHMS =
            List.of("fixed-window", "sliding-window", "sliding-log", "token-bucket");

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void everyEndTakesEffectOnceAndARefusalSpendsNothing(boolean clustered) {
        try (RedisCluster cluster = clustered ? RedisCluster.start(3, 0) : null) {
            drive(clustered ? cluster.url() : RedisServer.shared().url(), change -> change);
        }
    }

    @Test
    void theAuditCatchesAnEndThatHasNoMarker() {
        assertThatThrownBy(() -> drive(
                        RedisServer.shared().url(),
                        change -> new RateChange(
                                change.entry(), change.atMillis(), change.cost(), change.slotUntilMillis(), null)))
                .isInstanceOf(AssertionError.class)
                .hasMessageContaining("seed");
    }

    private static void drive(String url, UnaryOperator<RateChange> mistake) {
        try (InProcess ration = InProcess.start()) {
            Parts parts = ration.ration().parts();
            try (var redis = new Redis(
                    parts.vertx(),
                    new RedisAddress(url, null, null),
                    "test-" + UUID.randomUUID(),
                    Time.MINUTE,
                    Metrics.none())) {
                for (String algorithm : ALGORITHMS) {
                    String limit = "{'limit':" + LIMIT + ",'per':'366d','algorithm':'" + algorithm + "'}";
                    String slots = "{'limit':" + SLOTS + ",'algorithm':'concurrency'}";
                    String rule = "{'api':'" + algorithm + "*','by':'%s','limits':[%s]}";
                    ration.put(
                                    "/rate-rules",
                                    List.of(
                                                    rule.formatted("caller", limit),
                                                    rule.formatted("label:org", limit + "," + slots),
                                                    rule.formatted("all", limit))
                                            .toString())
                            .expect(200);
                }
                for (int seed = 0; seed < SEEDS; seed++) {
                    var faulty = new FaultyRedis(
                            new RedisRates(redis, parts.time()),
                            new RedisReservations(redis),
                            mistake,
                            new SplittableRandom(-seed));
                    new Run(ration, faulty, seed).run();
                }
            }
        }
    }

    private static <T> T await(Uni<T> step) {
        return step.await().atMost(Duration.ofMinutes(1));
    }

    private static final class Run {
        private final InProcess ration;
        private final FaultyRedis redis;
        private final SplittableRandom random;
        private final String where;
        private final String api;
        private long least = BASE;
        private long most = BASE;

        Run(InProcess ration, FaultyRedis redis, int seed) {
            this.ration = ration;
            this.redis = redis;
            this.random = new SplittableRandom(seed);
            this.where = "seed " + seed;
            this.api = ALGORITHMS.get(seed % ALGORITHMS.size()) + seed;
        }

        void run() {
            await(limiter(engine()).decide(List.of(call(BASE))));
            boolean stormyReserves = random.nextInt(3) == 0;
            List<String> taken = new ArrayList<>();
            List<Long> estimates = new ArrayList<>();
            for (int i = 0; i <= SLOTS; i++) {
                String id = api + "-" + i;
                long estimate = random.nextLong(1, 40);
                redis.storm(stormyReserves);
                int faults = redis.faults();
                Object result = attempt(process -> process.reserve(id, call(estimate), Time.MINUTE, false));
                if (redis.faults() > faults) {
                    most += estimate;
                } else if (result instanceof RateReservations.Taken) {
                    taken.add(id);
                    estimates.add(estimate);
                }
            }
            assertThat(taken).as(where).hasSizeBetween(stormyReserves ? 0 : (int) SLOTS, (int) SLOTS);
            for (int i = 0; i < taken.size(); i++) {
                end(taken.get(i), estimates.get(i));
            }
            redis.storm(false);
            await(redis.deliverLate());
            audit(!stormyReserves);
            ration.time().advance(2 * Time.MINUTE);
            audit(true);
        }

        /** A commit, a release and an extend come in any order and are repeated, and then one end sees it through. */
        private void end(String id, long estimate) {
            long cost = random.nextLong(2 * estimate);
            redis.storm(true);
            List<Object> answers = new ArrayList<>();
            for (int i = random.nextInt(5); i >= 0; i--) {
                int kind = random.nextInt(3);
                answers.add(attempt(process -> kind == 0
                        ? process.commit(id, Names.ALL, cost)
                        : kind == 1
                                ? process.release(id, Names.ALL)
                                : process.extend(id, Names.ALL, 90 * Time.SECOND)));
                if (random.nextBoolean()) {
                    await(redis.deliverLate());
                }
            }
            redis.storm(false);
            answers.add(attempt(process -> process.commit(id, Names.ALL, cost)));
            answers.add(attempt(process -> process.release(id, Names.ALL)));
            List<RateReservation.Status> ends = answers.stream()
                    .flatMap(answer ->
                            answer instanceof RateReservation ended ? Stream.of(ended.status()) : Stream.empty())
                    .filter(status -> status != RateReservation.Status.HELD)
                    .distinct()
                    .toList();
            assertThat(ends).as(where).hasSize(1);
            least += ends.contains(RateReservation.Status.COMMITTED) ? cost : 0;
            most += ends.contains(RateReservation.Status.COMMITTED) ? cost : 0;
        }

        private void audit(boolean slotsAreFree) {
            var look = (Verdict.Decided)
                    await(limiter(engine()).decide(List.of(call(0)))).get(0);
            assertThat(look.figures()).hasSize(4);
            for (Verdict.Figure figure : look.figures()) {
                Reading reading = figure.reading();
                if (!reading.limit().isConcurrency()) {
                    assertThat(LIMIT - reading.remaining())
                            .as(where + ", by " + figure.by())
                            .isBetween(least, most);
                } else if (slotsAreFree) {
                    assertThat(reading.remaining()).as(where).isEqualTo(SLOTS);
                }
            }
        }

        /** Each request meets a new process. Gives its answer, or why there was none. */
        private Object attempt(Function<RateReservations, Uni<?>> request) {
            RateEngine engine = engine();
            try {
                return await(request.apply(
                        new RateReservations(limiter(engine), engine, redis, ration.time(), random.split())));
            } catch (Outage | Problem | FaultyRedis.Crash failure) {
                return failure;
            }
        }

        private RateEngine engine() {
            return new RateEngine(redis, ration.time());
        }

        private RateLimiter limiter(RateEngine engine) {
            Parts parts = ration.ration().parts();
            return new RateLimiter(parts.rateRules(), parts.termsCache(), engine, ration.time());
        }

        private RateCall call(long cost) {
            return new RateCall(RuleScope.user("ana"), null, api, Map.of("org", "acme"), cost, false, null);
        }
    }
}
