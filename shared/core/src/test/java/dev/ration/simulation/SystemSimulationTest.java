package dev.ration.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** {@code -Dseeds=N} runs more seeds. {@code -Dseed=N,N} replays some, and prints every call and write. */
class SystemSimulationTest {
    private static final String SEED = System.getProperty("seed");
    private static final long SEEDS = Long.getLong("seeds", 120);

    @Test
    void everyAnswerAndEveryAccountAgreesWithTheModel() {
        Map<String, Integer> reached = new TreeMap<>();
        Map<Long, String> faults = new TreeMap<>();
        for (long seed : (SEED != null
                        ? Stream.of(SEED.split(",", -1)).mapToLong(Long::parseLong)
                        : LongStream.range(0, SEEDS))
                .toArray()) {
            try {
                new SystemSimulation(seed, table -> table, SEED != null)
                        .run()
                        .forEach((what, times) -> reached.merge(what, times, Integer::sum));
            } catch (AssertionError fault) {

                faults.put(seed, fault.getMessage());
            }
        }
        System.out.println(reached);
        assertThat(faults).as("Faults by seed; replay one with -Dseed=N").isEmpty();
        assertThat(reached.values()).allMatch(times -> times > 0 || SEED != null);
    }

    @Test
    void aSeedAlwaysRunsTheSameWay() {
        for (long seed = 0; seed < 3; seed++) {
            assertThat(new SystemSimulation(seed, table -> table, false).run())
                    .isEqualTo(new SystemSimulation(seed, table -> table, false).run());
        }
    }

    @ParameterizedTest
    @EnumSource
    void theAuditCatchesASystemThat(SystemSlip slip) {
        for (long seed = 0; seed < 500; seed++) {
            try {
                new SystemSimulation(seed, slip.wrap, false).run();
            } catch (AssertionError fault) {

                // A mistake has more than one symptom, and a run tells only the first that it finds.
                if (Pattern.compile(slip.complaint).matcher(fault.getMessage()).find()) {
                    return;
                }
            }
        }
        Assertions.fail("No run complained of " + slip.complaint);
    }
}
