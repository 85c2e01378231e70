package dev.ration.quota.exact;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.quota.QuotaFixture;
import dev.ration.quota.RecordingTable;
import dev.ration.table.RelayTable;
import dev.ration.table.Schema;
import dev.ration.table.Table;
import dev.ration.table.Update;
import dev.ration.terms.subject.Profile;
import dev.ration.terms.subject.Subject;
import dev.ration.testkit.Answer;
import dev.ration.wiring.InProcess;
import io.smallrye.mutiny.Uni;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInfo;

class BusyAccountTest extends QuotaFixture {
    private static final int USERS = 500;

    private RecordingTable table;

    @BeforeEach
    void recordTheTable(TestInfo test) {
        ration.close();
        ration = InProcess.start(
                test.getTags().contains("large") ? Map.of() : InProcess.onDynamo(),
                real -> table = new RecordingTable(real));
    }

    @Test
    @Tag("large")
    void anOrganisationHoldsTenThousandReservationsInSmallItemsThatShareItsWrites() {
        limit("org", 10_000 * 1_000_000_000L);
        Table direct = ration.ration().parts().table();
        inParallel(USERS, i -> direct.update(new Update(Profile.key(new Subject("user:" + i))).set("parent", "org:o")));
        table.clear();

        inParallel(
                10_000,
                i -> post("/quota/reserve", demand("user:" + i % USERS, 1_000_000_000))
                        .invoke(answer -> answer.expect(201)));

        has(ask("reserve", "user:1", 1), 429, "subject=org:o reserved=10000000000000 shortfall=1");
        List<RecordingTable.Write> writes = table.writes.stream()
                .filter(write -> write.key().partition().matches("account#org:o|lane#.*"))
                .toList();
        List<Integer> sizes =
                writes.stream().map(RecordingTable.Write::bytes).sorted().toList();
        long busiest = Collections.max(writes.stream()
                .collect(Collectors.groupingBy(RecordingTable.Write::key, Collectors.counting()))
                .values());
        System.out.printf(
                "writes %d, busiest item %d, bytes: median %d, p99 %d, most %d%n",
                writes.size(),
                busiest,
                sizes.get(sizes.size() / 2),
                sizes.get(sizes.size() * 99 / 100),
                Collections.max(sizes));
        assertThat(sizes.get(sizes.size() * 95 / 100)).isLessThanOrEqualTo(4096);
        assertThat(Collections.max(sizes)).isLessThanOrEqualTo(16_384);
        assertThat(busiest).isLessThanOrEqualTo(writes.size() / 8);
    }

    @Test
    void aReservationLargerThanAnySliceIsHeldAndTheLastUnitCanBeUsed() {
        spread(100_000);
        ask("reserve", "org:o", 99_000).expect(201);
        has(ask("reserve", "org:o", 301), 429, "shortfall=1");
        inParallel(30, i -> post("/quota/consume", demand("org:o", 10)).invoke(answer -> answer.expect(200)));
        has(ask("consume", "org:o", 1), 429, "used=300 reserved=99700");
    }

    @Test
    void aCutAndAForcedChargeBothTakeTheSlicesBack() {
        spread(100_000);
        limit("org", 705);
        ask("reserve", "org:o", 10).expect(429);
        ask("reserve", "org:o", 5).expect(201);
        limit("org", 100_000);
        ask("reserve", "org:o", 10).expect(201);
        act("r0", "commit", "{'force':true,'amount':100000}").expect(200);
        ask("reserve", "org:o", 1).expect(429);
    }

    @Test
    void warningsGraceFreesMovesAndExpiryWorkOnLanesAndIdleLanesAreFolded() {
        spread(1000);
        inParallel(60, i -> post("/quota/reservations/r" + i + "/commit", "").invoke(answer -> answer.expect(200)));
        ask("consume", "org:o", 200).expect(200);
        ration.time().advance(Time.SECOND);
        limit("org", 790, "'thresholds':[80]");
        expire();
        assertThat(notifications("org:o")).containsExactly("threshold 80", "grace-started");
        has(ask("free", "org:o", 500), 200, "used=300 reserved=100 state=within");
        ration.ration()
                .parts()
                .ledger()
                .adjustments()
                .adjust("drift", new Subject("org:o"), "storage", -50, false)
                .await()
                .indefinitely();

        ration.time().advance(16 * Time.MINUTE);
        parent("org:o", "group:g");
        assertThat(used("group:g")).isEqualTo(250);
        ration.time().advance(16 * Time.MINUTE);
        expire();
        assertThat(everyItem())
                .filteredOn(item -> item.key().partition().startsWith("lane#"))
                .allMatch(lane -> lane.has(Schema.TTL));
        has(ask("free", "org:o", 999), 200, "used=0 reserved=0 standings/1/used=0");
    }

    @Test
    void aLateCopyOfTheWriteThatMadeALaneDoesNotOpenItAgainOnceItIsFolded() {
        spread(100_000);
        Update making = table.writes.stream()
                .map(RecordingTable.Write::update)
                .filter(update -> update.key().partition().startsWith("lane#"))
                .findFirst()
                .orElseThrow();
        ration.time().advance(16 * Time.MINUTE);
        expire();
        assertThat(everyItem()).noneMatch(item -> item.has("lanes.series"));

        assertThat(table.update(making).await().indefinitely()).isEmpty();
    }

    @Test
    @Tag("large")
    void onATableOfLargerItemsAnAccountSpreadsOnlyForManyMoreHolds() {
        InProcess first = ration;
        ration = first.another(real -> new RelayTable(real) {
            @Override
            protected <T> Uni<T> relay(String name, Uni<T> call) {
                return call;
            }

            @Override
            public Limits limits() {
                return new Limits(32 << 10, Integer.MAX_VALUE, 100);
            }
        });
        first.close();
        limit("org", 500);
        Function<Integer, Uni<?>> reserve =
                i -> post("/quota/reserve", demand("org:o", 1)).invoke(answer -> answer.expect(201));
        inParallel(400, reserve);
        assertThat(everyItem()).noneMatch(item -> item.has("lanes.series"));
        inParallel(100, reserve);
        assertThat(everyItem()).anyMatch(item -> item.has("lanes.series"));
        has(ask("reserve", "org:o", 1), 429, "reserved=500");
    }

    /** Seventy holds of 10, which is enough for lanes. */
    private void spread(long limit) {
        limit("org", limit);
        IntStream.range(0, 70)
                .forEach(i -> ask("reserve", "org:o", 10, "'id':'r" + i + "'").expect(201));
        assertThat(everyItem())
                .anyMatch(item -> item.key().partition().startsWith("lane#") && item.number("holds") > 0);
    }

    private Uni<Answer> post(String path, String json) {
        return Uni.createFrom().completionStage(() -> ration.send("POST", path, json, Map.of()));
    }

    private static void inParallel(int times, Function<Integer, Uni<?>> step) {
        Steps.each(IntStream.range(0, times).boxed().toList(), step).await().atMost(Duration.ofMinutes(10));
    }
}
