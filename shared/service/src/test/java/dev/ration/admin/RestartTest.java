package dev.ration.admin;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ration.flow.Time;
import dev.ration.quota.QuotaFixture;
import dev.ration.testkit.Answer;
import dev.ration.value.Texts;
import dev.ration.wiring.InProcess;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RestartTest extends QuotaFixture {
    private static final String ANA = "user:ana";

    @ParameterizedTest
    @ValueSource(strings = {"exact", "fast"})
    void anUpgradeStartsAMonthAndHistoryKeepsTheOldOneWithItsLimit(String counting) {
        plans(counting);
        parent(ANA, "org:o");
        ask("consume", ANA, 10).expect(200);
        String now = now();
        restart(ANA, ",'plan':'pro'").expect(200);

        has(
                ask("consume", ANA, 30),
                200,
                "used=30 limit=100 standings/1/used=40 resetsAt=" + today().plusMonths(1) + "T00:00:00Z");
        ration.time().advance(Time.MINUTE);
        restart(ANA, ",'plan':'pro'").expect(200);
        assertThat(used(ANA)).isEqualTo(30);
        for (String job : List.of("flush", "expire", "rollover")) {
            ration.post("/jobs/" + job, "").expect(200);
            has(
                    history(),
                    200,
                    "history/0/used=10 history/0/limit=10 history/0/windowEnd=%1$s history/1/windowStart=%1$s history/1/used=30 history/2/used="
                            .formatted(now));
        }
        assertThat(ration.get("/audit?subject=" + ANA).expect(200).json().findValuesAsText("restartedAt"))
                .containsExactly(now);
    }

    @Test
    void anOpenReservationAndALateEventAreChargedToTheOldMonth() {
        plans("exact");
        ask("reserve", ANA, 8, "'id':'r'").expect(201);
        String before = now();
        ration.time().advance(Time.SECOND);
        restart(ANA, "").expect(200);

        has(ask("consume", ANA, 10), 200, "used=10 reserved=0");
        expire();
        has(act("r", "commit", "{'amount':7}"), 200, "used=7");
        has(ration.post("/quota/events", demand(ANA, 1, "'time':'" + before + "'")), 202, "accepted=1");
        has(history(), 200, "history/0/used=8 history/1/used=10 history/2/used=");
    }

    @ParameterizedTest
    @ValueSource(strings = {"exact", "fast"})
    void aProcessThatHasNotHeardLosesNoChargeAndRefusesNothingForLong(String counting) {
        plans(counting);
        try (InProcess other = ration.another()) {
            other.post("/quota/consume", demand(ANA, 1)).expect(200);
            restart(ANA, "").expect(200);
            other.post("/quota/consume", demand(ANA, 6)).expect(200);
            ration.time().advance(Time.SECOND);
            has(other.post("/quota/consume", demand(ANA, 9)), 200, "allowed=true");
        }
        ration.post("/jobs/flush", "").expect(200);
        assertThat(history().json().findValuesAsText("used")).containsExactly("7", "9");
    }

    @Test
    void anAnchorThatWasOnlySetIsNoRepeatAndEachNewOneStartsAMonth() {
        plans("exact");
        subject(ANA, "'anchor':'" + today() + "'").expect(200);
        ask("consume", ANA, 3).expect(200);
        restart(ANA, "").expect(200);
        has(ask("consume", ANA, 4), 200, "used=4");
        ration.time().advance(Time.DAY);
        restart(ANA, "").expect(200);
        has(ask("consume", ANA, 5), 200, "used=5");
        ration.time().advance(31 * Time.DAY);
        has(ask("consume", ANA, 6), 200, "used=6");
        assertThat(history().json().findValuesAsText("used")).containsExactly("3", "4", "5", "6");
    }

    @Test
    void otherWindowsAndDescendantsKeepTheirsAndAnUnusedMonthIsNotListed() {
        plans("exact");
        ration.put("/quota/policies", "{'resource':'calls','subjectType':'user','limit':5,'window':'day'}")
                .expect(200);
        String calls = "{'subject':'user:ana','resource':'calls'}";
        ration.post("/quota/consume", calls).expect(200);
        restart(ANA, ",'parent':'org:o'").expect(200);
        has(ration.post("/quota/consume", calls), 200, "used=2");
        assertThat(history().json().get("history")).isEmpty();
        ask("consume", ANA, 3).expect(200);
        restart("org:o", "").expect(200);
        has(ask("consume", ANA, 1), 200, "used=4 standings/1/used=1");
    }

    @Test
    void aRestartThatIsRefusedOrLacksItsAnchorChangesNothing() {
        plans("exact");
        ask("reserve", ANA, 3).expect(201);
        has(subject(ANA, "'restart':true"), 400, "code=invalid");
        has(restart(ANA, ",'parent':'org:o'"), 409, "code=holds-open");
        has(subject(ANA, "'restart':false,'anchor':'" + today() + "'"), 200, "subject=user:ana");
        has(standing(ANA), "reserved=3");
    }

    private void plans(String counting) {
        limit("user", 10, "'window':'month','counting':'" + counting + "'");
        limit("user", 100, "'plan':'pro'");
    }

    private Answer restart(String subject, String more) {
        return subject(subject, "'restart':true,'anchor':'" + today() + "'" + more);
    }

    private Answer history() {
        return ration.get("/quota/history?subject=user:ana&resource=storage");
    }

    private String now() {
        return Texts.instant(ration.time().nowMillis());
    }

    private LocalDate today() {
        return LocalDate.ofInstant(Instant.ofEpochMilli(ration.time().nowMillis()), ZoneOffset.UTC);
    }
}
