package dev.ration.quota.exact;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ration.flow.Time;
import dev.ration.quota.QuotaFixture;
import dev.ration.wiring.InProcess;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ExactWindowTest extends QuotaFixture {
    private static final String MONTHLY = "'window':'month','counting':'exact'";

    @ParameterizedTest
    @CsvSource({
        "hour,  Asia/Kolkata,        2027-03-10T12:00:00Z, 2027-03-10T12:30:00Z",
        "hour,  America/New_York,    2026-11-01T05:30:00Z, 2026-11-01T06:00:00Z",
        "hour,  Australia/Lord_Howe, 2027-04-03T15:10:00Z, 2027-04-03T15:30:00Z",
        "day,   America/New_York,    2026-03-08T12:00:00Z, 2026-03-09T04:00:00Z",
        "day,   America/New_York,    2026-11-01T12:00:00Z, 2026-11-02T05:00:00Z",
        "week,  UTC,                 2027-03-14T23:59:59Z, 2027-03-15T00:00:00Z",
        "month, Europe/Berlin,       2027-08-15T12:00:00Z, 2027-08-31T22:00:00Z",
        "90m,   Asia/Tokyo,          2027-03-10T12:10:00Z, 2027-03-10T13:30:00Z"
    })
    void aWindowResetsByItsCalendar(String window, String zone, String now, String end) {
        ration.time().set(now);
        limit("user", 10, "'counting':'exact','window':'" + window + "','timeZone':'" + zone + "'");
        has(ask("consume", "user:a", 10), 200, "resetsAt=" + end);
        ration.time().set(Instant.parse(end).minusMillis(1).toString());
        assertThat(ask("consume", "user:a", 1).expect(429).header("Retry-After"))
                .isNotNull();
        ration.time().advance(1);
        has(standing("user:a"), "used=0 warning=0");
        assertThat(notifications("user:a")).containsExactly("threshold 80", "threshold 100");
    }

    @Test
    void anAnchorOnThe31stIsInheritedAndBendsToShortMonths() {
        ration.time().set("2027-02-05T00:00:00Z");
        limit("user", 10, MONTHLY);
        subject("org:o", "'anchor':'2027-01-31'").expect(200);
        parent("user:a", "org:o");
        has(ask("consume", "user:a", 1), 200, "resetsAt=2027-02-28T00:00:00Z");
        ration.time().set("2027-02-28T00:00:00Z");
        has(ask("consume", "user:a", 1), 200, "used=1 resetsAt=2027-03-31T00:00:00Z");
    }

    @Test
    void aNewAnchorOrZoneWaitsForTheEndOfTheOpenWindowInEveryProcess() {
        limit("user", 10, MONTHLY);
        try (InProcess other = ration.another()) {
            other.post("/quota/check", demand("user:a", 1)).expect(200);
            ask("consume", "user:a", 10).expect(200);
            ration.time().advance(Time.SECOND);
            limit("user", 10, MONTHLY, "'timeZone':'Asia/Tokyo'");
            ration.time().advance(Time.MINUTE);
            has(other.post("/quota/check", demand("user:a", 1)), 200, "allowed=false resetsAt=2027-04-01T00:00:00Z");
        }
        subject("user:a", "'anchor':'2027-03-10'").expect(200);
        has(ask("consume", "user:a", 1), 429, "used=10 resetsAt=2027-04-01T00:00:00Z");
        ration.time().set("2027-04-01T00:00:00Z");
        has(ask("consume", "user:a", 1), 200, "used=1 resetsAt=2027-04-09T15:00:00Z");
    }

    @Test
    void aCommitIsChargedToTheWindowOfItsReserve() {
        limit("user", 10, "'window':'hour','counting':'exact'");
        ask("reserve", "user:a", 4, "'id':'r'", "'ttl':'2h'");
        ask("reserve", "user:a", 3, "'id':'late'", "'ttl':'1m'");
        ration.time().advance(Time.HOUR);
        act("r", "commit", "").expect(200);
        has(act("late", "commit", "{'force':true}"), 200, "used=7 resetsAt=2027-03-10T13:00:00Z");
        has(standing("user:a"), "used=0 reserved=0");
    }

    @Test
    void aWindowThatALongerOneTakesOverIsReviewedWhenItsLimitFalls() {
        limit("user", 100, "'window':'hour','counting':'exact'");
        ask("consume", "user:a", 50).expect(200);
        expireAfter(Time.HOUR + Time.MINUTE);
        limit("user", 100, "'window':'12h','counting':'exact'");
        has(ask("check", "user:a", 1), 200, "used=50");
        expireAfter(Time.MINUTE);
        limit("user", 10, "'window':'12h','counting':'exact'");
        expireAfter(Time.MINUTE);
        assertThat(notifications("user:a")).contains("grace-started");
        has(ration.get("/quota/report?resource=storage"), 200, "accounts/0/limit=10");
    }

    @Test
    void aFreeAfterAMoveTakesNoMoreFromTheNewParentThanItsChildrenGaveIt() {
        limit("user", 10, MONTHLY);
        ask("consume", "user:a", 8);
        parent("user:a", "org:o");
        ask("consume", "user:a", 2);
        has(ask("free", "user:a", 9), 200, "used=1 standings/1/used=0");
        has(ask("consume", "user:a", 3), 200, "standings/1/used=3");
    }

    @Test
    void aRefundOfWorkFromBeforeAMoveLeavesTheNewParentItsUsageAndItsSpentCredit() {
        limit("user", 100, MONTHLY);
        limit("org", 60, MONTHLY);
        parent("user:a", "org:old");
        parent("user:b", "org:new");
        ration.post("/quota/credits", "{'subject':'org:new','resource':'storage','amount':50,'reason':'r'}")
                .expect(201);
        ask("consume", "user:a", 50).expect(200);
        ask("consume", "user:b", 80).expect(200);
        parent("user:a", "org:new");
        has(ask("consume", "user:a", 5), 200, "standings/1/used=85 standings/1/credit=25");
        has(ask("free", "user:a", 25), 200, "used=30 standings/1/used=80 standings/1/credit=30");
        has(ask("consume", "user:a", 7), 200, "used=37 standings/1/used=87");
        has(ask("free", "user:a", 7), 200, "used=30 standings/1/used=80");
        has(ask("free", "user:a", 30), 200, "used=0");
        has(ask("check", "user:b", 1), 200, "standings/1/used=80 standings/1/credit=30");
    }

    private void expireAfter(long millis) {
        ration.time().advance(millis);
        expire();
    }
}
