package dev.ration.quota.fast;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ration.redis.Redis;
import dev.ration.wire.Operation;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** A counter is busy from 2,000 calls in one second, and the tests' clock stands still until they move it. */
class SpreadingTest extends Cases {
    private static final String SPREAD_KEYS = "*}s1:*";

    SpreadingTest() {
        super(Stores.cluster());
        stores.onEach("FLUSHALL");
    }

    @Test
    void aBusyCounterSpreadsOverSixteenSlotsAndFlushesItsTrueSum() {
        long used = spread(1_000_000);
        assertThat(stores.keys(SPREAD_KEYS).stream().map(Redis::slot).distinct())
                .hasSize(16);
        service.run(Operation.FLUSH);
        assertThat(service.flushed(ANA)).isEqualTo(used);
    }

    @Test
    void aSmallLimitStaysOnOneKey() {
        spread(10_000);
        assertThat(stores.keys(SPREAD_KEYS)).isEmpty();
    }

    @Test
    void aCheckSeesASumNoOlderThan200Milliseconds() {
        long used = spread(1_000_000);
        // Slices that were lent in one instant are stamped a millisecond apart.
        service.time().advance(200 + 16);
        assertThat(service.check(ANA, 1).get("used").asLong()).isEqualTo(used);
    }

    @Test
    void slicesThatAStoppedProcessLeftComeBackBeforeARefusal() {
        long used = spread(1_000_000);
        try (Service other = service.another()) {
            other.consume(ANA, 1_000_000 - used).expect(200);
            assertThat(other.consume(ANA, 1).expect(429).json().get("used").asLong())
                    .isEqualTo(1_000_000);
        }
        assertThat(service.consumeMany(ANA, 100)).isZero();
    }

    @Test
    void aSliceThatNeverReachedItsKeyIsTakenBack() {
        service.limit("user", 1_000_000);
        long used = service.consumeMany(ANA, 1000) + service.consumeMany(ANA, 1000) + service.consumeMany(ANA, 1);
        assertThat(stores.keys(SPREAD_KEYS)).hasSize(1);
        stores.onEach("-c", "DEL", stores.keys(SPREAD_KEYS).get(0));
        service.consume(ANA, 1_000_000 - used).expect(200);
    }

    @Test
    void aFreeReachesWhatSlicesHaveSpent() {
        long used = spread(1_000_000);
        assertThat(service.free(ANA, used - 1, "k")
                        .expect(200)
                        .json()
                        .get("used")
                        .asLong())
                .isEqualTo(1);
        service.consume(ANA, 999_999).expect(200);
        service.consume(ANA, 1).expect(429);
    }

    @Test
    void aCutTakesEffectOnSpreadKeys() {
        long used = spread(1_000_000);
        service.limit("user", used + 3);
        assertThat(service.consumeMany(ANA, 20)).isEqualTo(3);
    }

    @Test
    void twoProcessesRacingToTheLimitOfABusyOrganisationGetExactlyThat() {
        service.limit("org", 60_000);
        service.under(ORG, ANA, BEN);
        service.consume(ANA, 52_000).expect(200);
        long allowed = 0;
        try (Service other = service.another()) {
            for (int round = 0; round < 42; round++) {
                var answers = IntStream.range(0, 200)
                        .mapToObj(i -> (i % 2 == 0 ? service : other).consumeAsync(i % 3 == 0 ? ANA : BEN, 1))
                        .toList();
                service.time().advance(20);
                allowed += answers.stream()
                        .filter(answer -> answer.join().status() == 200)
                        .count();
            }
        }
        assertThat(stores.keys(SPREAD_KEYS)).hasSizeGreaterThanOrEqualTo(16);
        assertThat(allowed).isEqualTo(8000);
        assertThat(List.of(service.used(ORG), service.used(ANA) + service.used(BEN)))
                .containsOnly(60_000L);
    }

    /** Makes the counter busy, and leaves spending in every slice that the main key has not heard of. */
    private long spread(long limit) {
        service.limit("user", limit);
        long used = service.consumeMany(ANA, 1000) + service.consumeMany(ANA, 1000);
        for (int i = 0; i < 48; i++) {
            used += service.consumeMany(ANA, 5);
        }
        assertThat(used).isEqualTo(2240);
        return used;
    }
}
