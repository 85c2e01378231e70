package dev.ration.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.ration.flow.Steps;
import dev.ration.metrics.Metrics;
import dev.ration.problem.Outage;
import dev.ration.testkit.RedisCluster;
import dev.ration.testkit.RedisServer;
import io.smallrye.mutiny.Uni;
import io.vertx.core.Vertx;
import io.vertx.redis.client.Response;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RedisTest {
    private static final Vertx VERTX = Vertx.vertx();
    private static final Script ADD = Script.load("add.lua");
    private static final long PATIENT_MILLIS = 20_000;

    @Test
    void callsThatArriveTogetherShareOneScriptRunAndOneUpdateForEachKey() {
        try (RedisServer server = RedisServer.start();
                Redis redis = connect(server.url(), PATIENT_MILLIS)) {
            add(redis, "warm");
            server.cli("CONFIG", "RESETSTAT");

            List<Long> totals = together(redis, List.of("a", "b", "a", "a", "b"));

            assertThat(totals).containsExactly(1L, 1L, 2L, 3L, 2L);
            assertThat(server.cli("INFO", "commandstats")).contains("evalsha:calls=1,", "incrby:calls=2,");
            assertThat(server.cli("GET", "test:a")).isEqualTo("3");
        }
    }

    @Test
    void aScriptThatRedisForgotIsSentAgainAndRunsOnce() {
        try (RedisServer server = RedisServer.start();
                Redis redis = connect(server.url(), PATIENT_MILLIS)) {
            add(redis, "a");
            server.cli("SCRIPT", "FLUSH");

            assertThat(add(redis, "a")).isEqualTo(2);
        }
    }

    @Test
    void aFrozenRedisIsNoLongerCalledOnceNoticedAndIsUsedAgainWhenItIsBack() {
        try (RedisServer server = RedisServer.start();
                Redis redis = connect(server.url(), 500)) {
            eventually(redis, "warm");
            server.freeze();

            assertThatThrownBy(() -> add(redis, "sent")).matches(Outage::isPassing);
            assertThatThrownBy(() -> add(redis, "unsent"))
                    .isInstanceOf(Outage.class)
                    .matches(outage -> !Outage.isPassing(outage));

            server.thaw();
            eventually(redis, "warm");
            assertThat(server.cli("EXISTS", "test:unsent")).isEqualTo("0");
        }
    }

    @Test
    void callsAreDividedSoThatNoScriptPassesTheArgumentsThatElastiCacheTakes() {
        List<String> names = List.of("a", "b", "c", "d", "e", "f", "g");
        assertThat(Script.inCalls(names, name -> 1000))
                .containsExactly(names.subList(0, 3), names.subList(3, 6), List.of("g"));
        try (RedisServer server = RedisServer.start();
                Redis redis = connect(server.url(), PATIENT_MILLIS)) {
            var codec = new Adding(1000);
            assertThat(together(redis, names, codec)).containsOnly(1L);
            assertThat(codec.runs).containsExactlyInAnyOrder(3, 3, 1);
        }
    }

    @Test
    void aKilledRedisIsAnOutageUntilItIsRestarted() {
        try (RedisServer server = RedisServer.start();
                Redis redis = connect(server.url(), PATIENT_MILLIS)) {
            add(redis, "a");
            server.kill();
            assertThatThrownBy(() -> add(redis, "a")).isInstanceOf(Outage.class);
            assertThatThrownBy(() -> add(redis, "a")).isInstanceOf(Outage.class);

            server.restart();
            assertThat(eventually(redis, "a")).isEqualTo(2);
        }
    }

    @Test
    void aClusterServesItsOtherSlotsWhileANodeIsDownAndFollowsTheFailover() {
        List<String> names = IntStream.range(0, 30).mapToObj(i -> "k" + i).toList();
        try (RedisCluster cluster = RedisCluster.start(3, 1);
                Redis redis = connect(cluster.url(), PATIENT_MILLIS)) {
            assertThat(together(redis, names)).containsOnly(1L);
            assertThat(redis.isSingle()).isFalse();
            Map<Boolean, List<String>> onFirstNode =
                    names.stream().collect(Collectors.partitioningBy(name -> Redis.slot(redis.key(name)) < 16_384 / 3));
            cluster.nodes().forEach(node -> node.cli("CONFIG", "SET", "cluster-require-full-coverage", "no"));

            cluster.nodes().get(0).kill();

            assertThat(together(redis, onFirstNode.get(false))).containsOnly(2L);
            assertThat(eventually(redis, onFirstNode.get(true).get(0))).isPositive();
        }
    }

    @Test
    void tlsTakesAPasswordAndChecksTheServersName() {
        try (RedisServer server = RedisServer.startTls("--requirepass", "s3cret/@")) {
            String ca = server.certificate().toString();
            try (Redis named = connect(new RedisAddress(server.url(), "s3cret/@", ca), PATIENT_MILLIS);
                    Redis misnamed =
                            connect(new RedisAddress("rediss://" + server.address(), "s3cret/@", ca), PATIENT_MILLIS);
                    Redis mistaken = connect(new RedisAddress(server.url(), "wrong", ca), PATIENT_MILLIS)) {
                assertThat(add(named, "a")).isEqualTo(1);
                assertThatThrownBy(() -> add(misnamed, "a")).isInstanceOf(Outage.class);
                assertThatThrownBy(() -> add(mistaken, "a")).isInstanceOf(Outage.class);
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"localhost:6379", "http://:s3cret@localhost", "redis://:s3cret word@localhost"})
    void aBadUrlIsRefusedWithoutBeingRepeated(String url) {
        assertThatThrownBy(() -> new RedisAddress(url, null, null))
                .hasMessageContaining("redis://host:port")
                .hasMessageNotContaining("s3cret")
                .hasNoCause();
    }

    private static Redis connect(String url, long timeoutMillis) {
        return connect(new RedisAddress(url, null, null), timeoutMillis);
    }

    private static Redis connect(RedisAddress address, long timeoutMillis) {
        return new Redis(VERTX, address, "test", timeoutMillis, Metrics.none());
    }

    private static long add(Redis redis, String name) {
        return redis.run(ADD.call().key(redis.key(name)).arg(1))
                .await()
                .atMost(Duration.ofMinutes(1))
                .get(0)
                .toLong();
    }

    private static long eventually(Redis redis, String name) {
        return await().atMost(Duration.ofMinutes(1))
                .ignoreException(Outage.class)
                .until(() -> add(redis, name), total -> true);
    }

    /** Adds 1 to each, all in one turn of an event loop. */
    private static List<Long> together(Redis redis, List<String> names) {
        return together(redis, names, new Adding(2));
    }

    private static List<Long> together(Redis redis, List<String> names, Adding codec) {
        var batcher = new Batcher<>(redis, codec);
        return Uni.join()
                .all(names.stream().map(redis::key).map(batcher::submit).toList())
                .andFailFast()
                .runSubscriptionOn(task -> VERTX.runOnContext(nothing -> task.run()))
                .await()
                .atMost(Duration.ofMinutes(1));
    }

    private static final class Adding implements Batcher.Codec<String, Long> {
        final List<Integer> runs = new ArrayList<>();
        private final int each;

        Adding(int each) {
            this.each = each;
        }

        @Override
        public String key(String call) {
            return call;
        }

        @Override
        public int arguments(String call) {
            return each;
        }

        @Override
        public Batcher.Packed<Long> pack(List<List<String>> groups) {
            runs.add(groups.size());
            Script.Call call = ADD.call();
            groups.forEach(group -> call.key(group.get(0)).arg(group.size()));
            return new Batcher.Packed<>(call, reply -> decode(groups, reply), Steps::fail);
        }

        private static List<Long> decode(List<List<String>> groups, Response reply) {
            List<Long> totals = new ArrayList<>();
            for (int i = 0; i < groups.size(); i++) {
                long last = reply.get(i).toLong();
                LongStream.rangeClosed(last - groups.get(i).size() + 1, last).forEach(totals::add);
            }
            return totals;
        }
    }
}
