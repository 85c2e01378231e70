package dev.ration.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Map;
import java.util.TreeMap;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** {@code -Dseeds=N} runs more seeds. {@code -Dseed=N} replays one, and prints every call and write. */
class SimulationTest {
    private static final Long SEED = Long.getLong("seed");
    private static final long SEEDS = Long.getLong("seeds", 3000);

    @Test
    void everyCommitIsChargedOnceAtEveryLevelAndNoLimitIsPassed() {
        Map<String, Integer> reached = new TreeMap<>();
        for (long seed : (SEED != null ? LongStream.of(SEED) : LongStream.range(0, SEEDS)).toArray()) {
            Assertions.assertDoesNotThrow(
                            () -> new Simulation(seed, table -> table, SEED != null).run(),
                            "Replay with -Dseed=" + seed)
                    .forEach((what, times) -> reached.merge(what, times, Integer::sum));
        }
        System.out.println(reached);
        assertThat(reached.values()).allMatch(times -> times > 0 || SEED != null);
    }

    @Test
    void aSeedAlwaysRunsTheSameWay() {
        for (long seed = 0; seed < 30; seed++) {
            assertThat(new Simulation(seed, table -> table, false).run())
                    .isEqualTo(new Simulation(seed, table -> table, false).run());
        }
    }

    @ParameterizedTest
    @EnumSource
    void theAuditCatchesALedgerThat(Slip slip) {
        assertThatThrownBy(
                        () -> LongStream.range(0, 2000).forEach(seed -> new Simulation(seed, slip.wrap, false).run()))
                .isInstanceOf(AssertionError.class)
                .hasMessageMatching("(?s).* should (own|use|pay) .*|.* over its limit.*|.* was .* and ended .*");
    }
}
