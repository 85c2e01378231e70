package dev.ration.quota.fast;

import static dev.ration.quota.fast.Cases.ANA;
import static dev.ration.quota.fast.Cases.BEN;
import static dev.ration.quota.fast.Cases.ORG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.ration.testkit.Answer;
import dev.ration.testkit.RedisServer;
import dev.ration.wire.Operation;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class RedisDownTest {
    private final RedisServer redis = RedisServer.start();
    private final Service service = Service.on(redis.url());

    @AfterEach
    void close() {
        service.close();
        redis.close();
    }

    @Test
    void theFleetSharesOnePercentWhichIsCountedAfterwardsAndThenFreeAgain() {
        service.limit("org", 5000);
        service.limit("user", 4000);
        service.under(ORG, ANA, BEN);
        service.consume(ANA, 100).expect(200);
        for (int outage = 1; outage <= 2; outage++) {
            redis.kill();
            try (Service other = service.another()) {
                assertThat(other.check(ANA, 1).get("degraded").asBoolean()).isTrue();
                // The process that stays draws for both, so it frees both allowances when Redis is back.
                service.consume(ANA, 1).expect(200);
                service.consume(BEN, 1).expect(200);
                long allowed = IntStream.range(0, 120)
                        .mapToObj(i -> (i % 2 == 0 ? service : other).consumeAsync(i % 3 == 0 ? ANA : BEN, 1))
                        .toList()
                        .stream()
                        .filter(answer -> isDegradedOr503(answer.join()))
                        .count();
                // A draw that is given back can turn a few away that would have fitted.
                while (isDegradedOr503(service.consume(ANA, 1)) || isDegradedOr503(service.consume(BEN, 1))) {
                    allowed++;
                }
                assertThat(2 + allowed).isEqualTo(50);
            }
            restart();
            service.run(Operation.FLUSH);
            assertThat(List.of(service.used(ORG), service.flushed(ORG), service.used(ANA) + service.used(BEN)))
                    .containsOnly(100 + 50L * outage);
        }
    }

    @Test
    void nothingIsAllowedPastTheLastKnownRemainder() {
        service.limit("user", 10_000);
        service.consume(ANA, 9000).expect(200);
        service.consume(ANA, 997).expect(200);
        redis.kill();
        assertThat(service.consumeMany(ANA, 10)).isEqualTo(3);
        assertThat(service.consume(ANA, 1).expect(503).header("Retry-After")).isNotNull();
        restart();
        service.consume(ANA, 1).expect(429);
    }

    @Test
    void usageIsMarkedWhileItLacksWhatRedisCounted() {
        service.limit("user", 1000);
        service.consume(ANA, 10).expect(200);
        service.run(Operation.FLUSH);
        service.consume(ANA, 5).expect(200);
        assertThat(service.api.get("/quota/usage?subject=" + ANA).json().findValues("degraded"))
                .isEmpty();
        redis.kill();
        JsonNode usage =
                service.api.get("/quota/usage?subject=" + ANA).expect(200).json();
        assertThat(List.of(usage.at("/degraded"), usage.at("/usage/0/degraded"), usage.at("/usage/0/used")))
                .hasToString("[true, true, 10]");
    }

    @Test
    void anEventWithAnIdNeedsNoRedis() {
        service.limit("user", 100);
        redis.kill();
        service.report(Service.event("job", ANA, 90, null));
        restart();
        service.report(Service.event("job", ANA, 90, null));
        assertThat(service.consumeMany(ANA, 20)).isEqualTo(10);
    }

    @Test
    void aCounterThatHasNotHeardItsAccountsCountKeepsWhatIsUnflushed() {
        service.limit("user", 100);
        service.consume(ANA, 10).expect(200);
        service.run(Operation.FLUSH);
        service.consume(ANA, 5).expect(200);
        String key = redis.cli("KEYS", "*}n1:*").strip();
        redis.cli("EVAL", "redis.call('SET', KEYS[1], redis.call('GETRANGE', KEYS[1], 0, 104))", "1", key);
        service.run(Operation.FLUSH);
        assertThat(List.of(service.used(ANA), service.flushed(ANA))).containsOnly(15L);
    }

    @Test
    void bytesStopAt100Megabytes() {
        service.policy("user", 1_000_000_000_000L, "'window':'day','unit':'bytes'");
        redis.kill();
        service.consume(ANA, 100_000_000).expect(200);
        service.consume(ANA, 1).expect(503);
    }

    @Test
    void aKeyUsedInAnOutageIsChargedOnceThenAndAfterwards() {
        service.limit("user", 1000);
        redis.kill();
        service.consume(ANA, 11, "k").expect(503);
        service.consume(ANA, 6, "k").expect(200);
        service.consume(ANA, 6, "k").expect(200);
        service.consume(ANA, 1, "k").expect(422);
        restart();
        service.consume(ANA, 6, "k").expect(200);
        assertThat(service.used(ANA)).isEqualTo(6);
    }

    @Test
    void aCounterThatWentBackwardsIsMendedByTheNextFlush() {
        service.limit("user", 1000);
        service.consume(ANA, 10).expect(200);
        service.run(Operation.FLUSH);
        String key = redis.cli("KEYS", "*}n1:*").strip();
        redis.cli("COPY", key, "snapshot");
        service.consume(ANA, 500).expect(200);
        service.run(Operation.FLUSH);
        redis.cli("RENAME", "snapshot", key);

        service.consume(ANA, 1).expect(200);
        service.run(Operation.FLUSH);
        assertThat(List.of(
                        service.flushed(ANA), service.check(ANA, 1).get("used").asLong()))
                .containsOnly(510L);
    }

    private static boolean isDegradedOr503(Answer answer) {
        if (answer.status() != 503) {
            assertThat(answer.expect(200).json().get("degraded").asBoolean()).isTrue();
        }
        return answer.status() == 200;
    }

    private void restart() {
        redis.restart();
        await().atMost(Duration.ofMinutes(1)).until(() -> service.isHealthy(ANA));
    }
}
