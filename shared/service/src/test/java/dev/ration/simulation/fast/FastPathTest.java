package dev.ration.simulation.fast;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ration.quota.fast.Stores;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** {@code -Dseeds=N} runs more seeds. {@code -Dseed=N} replays one, and prints every request and script. */
class FastPathTest {
    private static final Long SEED = Long.getLong("seed");
    private static final RealRedis SINGLE = new RealRedis(Stores.single());
    private static final RealRedis CLUSTER = new RealRedis(Stores.cluster());

    @AfterAll
    static void close() {
        SINGLE.close();
        CLUSTER.close();
    }

    @Test
    void onASingleRedisEveryChargeIsCountedOnceAtEveryLevel() {
        Map<String, Integer> reached = drive(SINGLE, Long.getLong("seeds", 16));
        if (SEED == null) {
            assertThat(reached)
                    .containsKeys(
                            "503", "commit", "correction", "degraded", "died", "event repeated", "free", "refused");
        }
    }

    @Test
    void onAClusterEveryChargeIsCountedOnceAtEveryLevel() {
        Map<String, Integer> reached = drive(CLUSTER, Long.getLong("seeds", 4));
        if (SEED == null) {
            assertThat(reached).containsKeys("503", "degraded", "died", "free", "spread");
        }
    }

    @Test
    void aSeedAlwaysRunsTheSameWay() {
        for (RealRedis redis : new RealRedis[] {SINGLE, CLUSTER}) {
            assertThat(new Driver(1, redis, Seams.UNTOUCHED, false).run())
                    .isEqualTo(new Driver(1, redis, Seams.UNTOUCHED, false).run());
        }
    }

    @ParameterizedTest
    @EnumSource
    void theAuditCatchesAFastPathThat(Slip slip) {
        RealRedis redis = slip == Slip.LEAVES_A_CHAIN_HALF_CHARGED ? CLUSTER : SINGLE;
        assertThatThrownBy(() -> LongStream.range(0, 100).forEach(seed -> new Driver(seed, redis, slip, false).run()))
                .isInstanceOf(AssertionError.class)
                .hasMessageFindingMatch(slip.complaint);
    }

    private static Map<String, Integer> drive(RealRedis redis, long seeds) {
        Map<String, Integer> reached = new TreeMap<>();
        List<String> failures = new ArrayList<>();
        for (long seed : (SEED != null ? LongStream.of(SEED) : LongStream.range(0, seeds)).toArray()) {
            try {
                new Driver(seed, redis, Seams.UNTOUCHED, SEED != null)
                        .run()
                        .forEach((what, times) -> reached.merge(what, times, Integer::sum));
            } catch (AssertionError | RuntimeException failure) {
                failures.add("\nReplay with -Dseed=" + seed + ": " + failure);
            }
        }
        assertThat(failures).isEmpty();
        System.out.println(reached);
        return reached;
    }
}
