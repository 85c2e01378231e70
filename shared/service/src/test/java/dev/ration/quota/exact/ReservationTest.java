package dev.ration.quota.exact;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ration.flow.Time;
import dev.ration.quota.QuotaFixture;
import dev.ration.testkit.Answer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ReservationTest extends QuotaFixture {
    @BeforeEach
    void limitUsers() {
        limit("user", 100);
    }

    @Test
    void aRepeatedReserveHoldsOnceAndShowsThePresentStatus() {
        has(
                ask("reserve", "user:a", 60, "'id':'r'"),
                201,
                "status=held amount=60 reserved=60 remaining=40 expiresAt=2027-03-10T12:15:00Z");
        has(ask("reserve", "user:a", 60, "'id':'r'"), 200, "status=held reserved=60");
        has(ask("reserve", "user:a", 61, "'id':'r'"), 422, "code=id-reused");
        has(ask("reserve", "user:b", 60, "'id':'r'"), 422, "code=id-reused");
        act("r", "commit", "").expect(200);
        has(ask("reserve", "user:a", 60, "'id':'r'"), 200, "status=committed used=60 reserved=0");
        has(standing("user:b"), "used=0 reserved=0");
    }

    @Test
    void manyCopiesOfOneReserveHoldOnce() {
        assertThat(atOnce(8, "/quota/reserve", i -> demand("user:a", 60, "'id':'r'")))
                .extracting(Answer::status)
                .containsOnlyOnce(201)
                .containsOnly(201, 200);
        has(standing("user:a"), "reserved=60");
    }

    @Test
    void aRefusalDoesNotUseTheIdUp() {
        has(ask("reserve", "user:a", 101, "'id':'r'"), 429, "code=quota-exceeded shortfall=1 allowed=false");
        ask("reserve", "user:a", 100, "'id':'r'").expect(201);
    }

    @Test
    void aReleasedReservationCannotBeUsedAgain() {
        ask("reserve", "user:a", 60, "'id':'r'");
        has(act("r", "release", ""), 200, "status=released reserved=0");
        has(act("r", "release", ""), 200, "status=released");
        has(act("r", "commit", ""), 409, "code=released");
        has(act("r", "extend", "{'ttl':5}"), 409, "code=released");
        has(ask("reserve", "user:a", 60, "'id':'r'"), 409, "code=released");
        has(act("unknown", "commit", "{'force':true}"), 404, "code=no-reservation");
    }

    @Test
    void committingMoreThanWasReservedLeavesTheHoldAndPointsToForce() {
        ask("reserve", "user:a", 60, "'id':'r'");
        assertThat(act("r", "commit", "{'amount':61}").expect(422).text()).contains("force");
        has(ration.get("/quota/reservations/r"), 200, "status=held amount=60 subject=user:a");
    }

    @Test
    void anOverdueReservationIsExpiredAndOnlyForceChargesIt() {
        ask("reserve", "user:a", 60, "'id':'r'", "'ttl':'90s'");
        ration.time().advance(90 * Time.SECOND);
        has(act("r", "commit", ""), 409, "code=expired");
        has(act("r", "release", ""), 200, "status=expired reserved=0");
        ask("consume", "user:a", 100).expect(200);
        has(act("r", "commit", "{'force':true}"), 200, "status=committed used=160 reserved=0 remaining=0");
        has(act("r", "commit", ""), 200, "used=160");
    }

    @Test
    void anExtendMovesTheDeadlineEitherWay() {
        ask("reserve", "user:a", 100, "'id':'r'", "'ttl':60");
        has(act("r", "extend", "{'ttl':'1h'}"), 200, "expiresAt=2027-03-10T13:00:00Z");
        ration.time().advance(30 * Time.MINUTE);
        expire();
        ask("reserve", "user:a", 1).expect(429);
        act("r", "extend", "{'ttl':1}").expect(200);
        ration.time().advance(Time.SECOND);
        has(ask("check", "user:a", 100), 200, "allowed=true reserved=0");
    }

    @Test
    void theExpireJobClearsHoldsAtEveryLevelAndThenHasNothingToDo() {
        parent("user:a", "org:o");
        ask("reserve", "user:a", 60, "'id':'r'");
        has(expire(), "counts/overdueHolds=0");
        ration.time().advance(15 * Time.MINUTE);
        has(expire(), "status=done");
        assertThat(everyItem())
                .filteredOn(item -> item.key().partition().startsWith("account#"))
                .hasSize(2)
                .allMatch(item -> item.number("total") == 0);
        has(ration.get("/quota/reservations/r"), 200, "status=expired");
        expire();
        has(expire(), "counts/visited=0");
    }

    @Test
    void zeroAlwaysSucceedsAndChangesNoCount() {
        correct("user:a", 150).expect(200);
        ask("reserve", "user:a", 0, "'id':'r'").expect(201);
        has(act("r", "commit", ""), 200, "status=committed used=150");
        ask("reserve", "user:b", 9, "'id':'s'");
        has(act("s", "commit", "{'amount':0}"), 200, "used=0 reserved=0");
    }

    @Test
    void itemsPassOrFailTogether() {
        ration.put(
                        "/quota/policies",
                        "{'resource':'uploads','subjectType':'user','limit':1,'window':'hour','counting':'exact'}")
                .expect(200);
        String items =
                "'subject':'user:a','items':[{'resource':'storage','amount':40},{'resource':'uploads','amount':1}]";
        has(
                ration.post("/quota/reserve", "{'id':'r'," + items + "}"),
                201,
                "resource=storage standings/1/resource=uploads standings/1/reserved=1");
        has(
                ration.post("/quota/reserve", "{" + items + "}"),
                429,
                "resource=uploads shortfall=1 standings/0/reserved=40");
        has(act("r", "commit", "{'amount':1}"), 422, "code=not-reserved");
        has(act("r", "commit", "{'items':[{'resource':'files','amount':1}]}"), 422, "code=not-reserved");
        has(
                act("r", "commit", "{'items':[{'resource':'storage','amount':30}]}"),
                200,
                "used=30 reserved=0 standings/1/used=1");
    }

    @Test
    void aFastResourceCannotBeReservedOrMixedIn() {
        ration.put("/quota/policies", "{'resource':'calls','subjectType':'user','limit':5,'window':'day'}")
                .expect(200);
        assertThat(ration.post("/quota/reserve", "{'subject':'user:a','resource':'calls','amount':1}")
                        .expect(422)
                        .text())
                .contains("consume", "counting: exact");
        has(
                ration.post(
                        "/quota/consume", "{'subject':'user:a','items':[{'resource':'storage'},{'resource':'calls'}]}"),
                422,
                "code=mixed-counting");
    }

    @Test
    void aSubjectWithNoPolicyAboveItIsNotFound() {
        has(ask("reserve", "drive:d", 1), 404, "code=no-policy");
        parent("drive:d", "user:a");
        has(ask("consume", "drive:d", 30), 200, "limit=null remaining=null used=30 available=70 limitedBy=user:a");
    }

    @Test
    void aShadowPolicyCountsAndRefusesNothing() {
        limit("user", 100, "'shadow':true");
        has(ask("reserve", "user:a", 150, "'id':'r'"), 201, "wouldRefuse=true");
        has(act("r", "commit", ""), 200, "used=150 graceEndsAt=null");
        has(ask("check", "user:a", 1), 200, "allowed=true wouldRefuse=true");
        assertThat(notifications("user:a")).isEmpty();
    }

    @Test
    void openReservationsAreListedUnderTheSubjectAndItsAncestors() {
        parent("user:a", "org:o");
        ask("reserve", "user:a", 1, "'id':'late'", "'ttl':60");
        ask("reserve", "user:a", 2, "'id':'soon'", "'ttl':30");
        has(
                ration.get("/quota/reservations?subject=org:o"),
                200,
                "reservations/0/id=soon reservations/1/id=late more=false");
    }

    @Test
    void eventsAreCountedOnceEvenPastTheLimit() {
        String events =
                "[{'id':'1','subject':'user:a','resource':'storage','amount':70},{'id':'2','subject':'user:a','resource':'storage','amount':80}]";
        assertThat(atOnce(4, "/quota/events", i -> events).stream()
                        .mapToInt(answer ->
                                answer.expect(202).json().get("accepted").asInt())
                        .sum())
                .isEqualTo(2);
        has(standing("user:a"), "used=150 remaining=0");
    }
}
