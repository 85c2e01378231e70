package dev.ration.quota.account;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.jobs.Job;
import dev.ration.problem.Outage;
import dev.ration.quota.QuotaFixture;
import dev.ration.table.Item;
import dev.ration.table.RelayTable;
import dev.ration.table.Update;
import dev.ration.wire.Operation;
import dev.ration.wiring.InProcess;
import io.smallrye.mutiny.Uni;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class GraceTest extends QuotaFixture {
    private static final long GB = 1_000_000_000;

    @AfterEach
    void nothingIsLeftWaiting() {
        assertThat(everyItem()).noneMatch(item -> !item.namesAfter("notice.").isEmpty());
    }

    @Test
    void aDowngradeGivesSevenDaysOfGraceWithNoCallFromTheSubject() {
        limit("user", "15 GB");
        limit("user", "100 GB", "'plan':'pro','thresholds':[]");
        subject("user:a", "'plan':'pro'");
        ask("consume", "user:a", 80 * GB).expect(200);
        subject("user:a", "'plan':null").expect(200);
        ration.time().advance(7 * Time.DAY - Time.SECOND);
        expire();
        has(standing("user:a"), "state=grace graceEndsAt=2027-03-17T12:00:00Z");
        ask("consume", "user:a", 1).expect(429);
        ration.time().advance(Time.SECOND);
        expire();
        assertThat(notifications("user:a"))
                .containsExactly("threshold 80", "threshold 100", "grace-started", "grace-ended");
        ration.time().advance(Time.SECOND);
        has(ask("free", "user:a", 65 * GB - 1), 200, "state=enforced");
        has(ask("free", "user:a", 1), 200, "state=within graceEndsAt=null");
        assertThat(notifications("user:a")).hasSize(5).endsWith("recovered");
    }

    @Test
    void aSoftLimitAllowsGrowthToTheCeilingUntilGraceEndsAtEveryLevel() {
        limit("org", 100, "'mode':'soft','grace':'1h'");
        parent("user:a", "org:o");
        has(ask("check", "user:a", 110), 200, "allowed=true available=110");
        has(ask("consume", "user:a", 105), 200, "state=within standings/1/state=grace available=5");
        has(ask("reserve", "user:a", 6), 429, "subject=org:o shortfall=1");
        ration.post("/quota/grants", demand("org:o", 2, "'validFor':'1d'", "'reason':'r'"))
                .expect(201);
        has(ask("consume", "user:a", 6), 200, "available=1");
        ration.time().advance(Time.HOUR);
        has(ask("consume", "user:a", 1), 429, "state=enforced shortfall=10");
    }

    @Test
    void anExpiredGrantStartsGraceWithNoCall() {
        limit("user", 10, "'thresholds':[]");
        ration.post("/quota/grants", demand("user:a", 10, "'validFor':'1d'", "'reason':'r'"))
                .expect(201);
        ask("consume", "user:a", 15).expect(200);
        ration.time().advance(Time.HOUR);
        expire();
        ration.time().advance(23 * Time.HOUR);
        expire();
        assertThat(notifications("user:a")).containsExactly("grace-started");
    }

    @Test
    void aCutForAWholeTypeIsSweptAndTheSweepResumes() {
        limit("user", 10, "'thresholds':[]");
        IntStream.range(0, 12)
                .forEach(i -> ask("consume", "user:" + i, i < 6 ? 9 : 2).expect(200));
        expire();
        limit("user", 5, "'thresholds':[]");
        var late = ration.ration()
                .jobs()
                .run(Operation.EXPIRE, Job.Run.scheduled(ration.time().nowMillis()))
                .await()
                .indefinitely();
        assertThat(late.report().status()).isEqualTo(Job.Status.PARTIAL);
        has(expire(), "status=done");
        IntStream.range(0, 12)
                .forEach(i ->
                        assertThat(notifications("user:" + i)).isEqualTo(i < 6 ? List.of("grace-started") : List.of()));
        assertThat(everyItem()).noneMatch(item -> item.key().partition().startsWith("sweep#"));
    }

    @Test
    void aHoldWarnsNobodyAndOneStepToTheLimitWarnsOnceForEachThreshold() {
        limit("user", 100);
        ask("reserve", "user:a", 100, "'id':'r'");
        expire();
        assertThat(notifications("user:a")).isEmpty();
        atOnce(6, "/quota/reservations/r/commit", i -> "").forEach(answer -> has(answer, 200, "status=committed"));
        expire();
        assertThat(notifications("user:a")).containsExactly("threshold 80", "threshold 100");
    }

    @Test
    void aLevelWarnsAgainOnlyAfterFallingClearlyBelow() {
        limit("user", 100);
        for (long[] step : new long[][] {{80, 1}, {75, 1}, {80, 1}, {74, 1}, {81, 2}}) {
            ration.time().advance(Time.SECOND);
            correct("user:a", step[0]).expect(200);
            assertThat(notifications("user:a")).hasSize((int) step[1]);
        }
    }

    @Test
    void aSilentCorrectionNotifiesNobodyNowOrLaterButLaterCrossingsDo() {
        limit("user", 100);
        limit("org", 80);
        parent("user:a", "org:o");
        has(correct("user:a", 90, "'silent':true"), 200, "warning=100 standings/1/state=grace");
        expire();
        assertThat(List.of(notifications("user:a"), notifications("org:o"))).containsOnly(List.of());
        correct("user:a", 100).expect(200);
        assertThat(notifications("user:a")).containsExactly("threshold 100");
    }

    @ParameterizedTest
    @ValueSource(strings = {"account#", "notif"})
    void aCrashBetweenACommitAndItsNotificationLosesNone(String failing) {
        var broken = new AtomicBoolean(true);
        ration.close();
        ration = InProcess.start(Map.of(), table -> new RelayTable(table) {
            @Override
            public Uni<Optional<Item>> update(Update update) {
                boolean hit = update.key().partition().startsWith(failing)
                        && !update.changes().containsKey("holds");
                return hit && broken.get() ? Steps.fail(Outage.lasting("down")) : table.update(update);
            }

            @Override
            protected <T> Uni<T> relay(String name, Uni<T> call) {
                return call;
            }
        });
        limit("user", 100);
        ask("consume", "user:a", 85).expect(200);
        assertThat(notifications("user:a")).isEmpty();
        broken.set(false);
        expire();
        expire();
        assertThat(notifications("user:a")).containsExactly("threshold 80");
    }
}
