package dev.ration.quota.exact;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ration.flow.Time;
import dev.ration.testkit.Answer;
import dev.ration.value.Texts;
import dev.ration.wiring.InProcess;
import java.util.List;
import org.junit.jupiter.api.Test;

class CreditTest extends CreditFixture {
    @Test
    void aCreditIsSpentOnceAfterEachWindowsAllowanceAndShowsInHistory() {
        has(give(ANA, "a", 50), 201, "id=a amount=50 remaining=50 validUntil=null");
        has(ask("consume", ANA, 90), 200, "used=90 fromCredit=0 credit=50 remaining=10 available=60");
        has(ask("consume", ANA, 40), 200, "used=130 fromCredit=30 credit=20 remaining=0 available=20 state=within");
        has(ask("consume", ANA, 21), 429, "shortfall=1 credit=20");
        has(ask("check", ANA, 20), 200, "allowed=true");

        pass(Time.DAY);
        has(ask("consume", ANA, 120), 200, "used=120 fromCredit=20 credit=0 available=0");
        has(
                ration.get("/quota/history?subject=user:ana&resource=storage"),
                200,
                "history/0/used=130 history/0/fromCredit=30 history/1/fromCredit=20");
        expire();
        has(ration.get("/quota/report?resource=storage"), 200, "accounts/0/used=120 accounts/0/fromCredit=20");
        assertThat(ration.get("/quota/report?resource=storage&over=101").json().get("accounts"))
                .isEmpty();
    }

    @Test
    void anIdGivesOneCreditHoweverManyAskAtOnce() {
        assertThat(atOnce(6, "/quota/credits", i -> demand(ANA, 50, "'id':'a','reason':'top-up'")).stream()
                        .map(Answer::status))
                .containsOnly(200, 201)
                .containsOnlyOnce(201);
        has(give(ANA, "a", 51), 422, "code=id-reused");
        has(standing(ANA), "credit=50");
    }

    @Test
    void theSoonestToExpireGoesFirstAndASoftCeilingLast() {
        limit("user", 100, DAILY, "'mode':'soft'");
        give(ANA, "never", 10).expect(201);
        give(ANA, "late", 10, "'validFor':'9d'").expect(201);
        give(ANA, "soon", 10, "'validFor':'1h'").expect(201);
        has(ask("consume", ANA, 115), 200, "state=within available=25");
        assertThat(left(ANA)).isEqualTo("soon=0 late=5 never=10");
        has(ask("consume", ANA, 20), 200, "used=135 fromCredit=30 state=grace available=5");
        has(ask("consume", ANA, 6), 429, "shortfall=1");
    }

    @Test
    void aSmallerCommitAndAReleaseGiveBackWhatWasTakenLast() {
        limit("user", 100, DAILY, "'mode':'soft'");
        give(ANA, "a", 10, "'validFor':'1h'").expect(201);
        give(ANA, "b", 10).expect(201);
        has(ask("reserve", ANA, 125, "'id':'r'"), 201, "reserved=125 credit=0 fromCredit=0");
        has(act("r", "commit", "{'amount':113}"), 200, "used=113 reserved=0 fromCredit=13 credit=7");
        assertThat(left(ANA)).isEqualTo("a=0 b=7");
        ask("reserve", ANA, 9, "'id':'s'").expect(201);
        has(act("s", "release", ""), 200, "credit=7 reserved=0");
    }

    @Test
    void theSplitIsFixedAtReserveAndNothingRevivesAnEndedCredit() {
        give(ANA, "expires", 10, "'validFor':'1m'").expect(201);
        give(ANA, "voided", 10).expect(201);
        ask("reserve", ANA, 120, "'id':'r'").expect(201);
        has(end(ANA, "voided"), 200, "remaining=0 reserved=10");
        pass(2 * Time.MINUTE);
        has(act("r", "commit", "{'amount':115}"), 200, "used=115 fromCredit=15 credit=0");
        has(ask("free", ANA, 20), 200, "used=95 fromCredit=0 credit=0 available=5");
        assertThat(left(ANA)).isEmpty();
        end(ANA, "voided").expect(200);
        has(end(ANA, "other"), 404, "code=no-credit");
        has(give(ANA, "voided", 10), 200, "remaining=0");
    }

    @Test
    void aRefundUndoesChargesFromTheLastToTheFirst() {
        report(ANA, 120);
        give(ANA, "late", 30).expect(201);
        has(standing(ANA), "used=120 fromCredit=0 credit=30 available=30");
        ask("consume", ANA, 10).expect(200);
        give(ANA, "soon", 10, "'validFor':'1h'").expect(201);
        report(ANA, 35);
        has(standing(ANA), "used=165 fromCredit=40");

        has(ask("free", ANA, 5, "'idempotencyKey':'k'"), 200, "used=160 credit=0");
        has(ask("free", ANA, 5, "'idempotencyKey':'k'"), 200, "used=160 credit=0");
        ask("free", ANA, 24).expect(200);
        assertThat(left(ANA)).isEqualTo("soon=4 late=20");
        has(ask("free", ANA, 21), 200, "used=115 fromCredit=0 credit=40");
        has(ask("free", ANA, 999), 200, "used=0 credit=40");
    }

    @Test
    void anOrganisationsCreditsServeItsMembersWithinTheirOwnLimits() {
        limit("org", 50);
        parent(ANA, "org:acme");
        give("org:acme", "a", 500).expect(201);
        has(ask("consume", ANA, 80), 200, "fromCredit=0 available=20 standings/1/fromCredit=30 standings/1/credit=470");
        has(ask("consume", ANA, 21), 429, "subject=user:ana");
        has(ask("free", ANA, 10), 200, "standings/1/credit=480");
        subject(ANA, "'parent':null").expect(200);
        has(standing("org:acme"), "used=70 credit=480");
    }

    @Test
    void aForcedCommitSpendsCreditsAndTheRestIsOverage() {
        give(ANA, "a", 30).expect(201);
        ask("reserve", ANA, 110, "'id':'r'").expect(201);
        has(act("r", "commit", "{'amount':120,'force':true}"), 200, "used=120 fromCredit=20 credit=10");
        has(act("r", "commit", "{'amount':120,'force':true}"), 200, "used=120 reserved=0");
        ask("reserve", ANA, 5, "'id':'s','ttl':'1s'").expect(201);
        pass(2 * Time.SECOND);
        has(act("s", "commit", "{'amount':25,'force':true}"), 200, "used=145 fromCredit=30 credit=0 state=grace");
        give(ANA, "b", 30).expect(201);
        has(standing(ANA), "used=145 fromCredit=30 credit=30");
    }

    @Test
    void anEventOfAPastWindowIsNotTakenFromALaterCredit() {
        String yesterday = "'time':'" + Texts.instant(ration.time().nowMillis()) + "'";
        give(ANA, "earlier", 5).expect(201);
        pass(Time.DAY);
        give(ANA, "later", 50).expect(201);
        report(ANA, 120, yesterday);
        assertThat(left(ANA)).isEqualTo("earlier=0 later=50");
    }

    @Test
    void aCorrectionSpendsAndGivesBackAndTheAuditShowsCredits() {
        give(ANA, "a", 30).expect(201);
        has(correct(ANA, 130, "'silent':true"), 200, "used=130 fromCredit=30");
        assertThat(notifications(ANA)).isEmpty();
        pass(1);
        has(correct(ANA, 110), 200, "used=110 credit=20");
        pass(1);
        end(ANA, "a").expect(200);
        has(
                ration.get("/audit?subject=user:ana"),
                200,
                "audit/0/kind=credit audit/0/before/used=10 audit/0/before/remaining=20 audit/1/before/fromCredit=30 audit/3/after/amount=30");
    }

    @Test
    void lowAndSpentAreToldOnceForEachTopUpAcrossWindows() {
        limit("user", 0, DAILY);
        give(ANA, "a", 50).expect(201);
        give(ANA, "b", 50).expect(201);
        ask("consume", ANA, 79).expect(200);
        assertThat(notifications(ANA)).isEmpty();
        atOnce(4, "/quota/consume", i -> demand(ANA, 1));
        pass(Time.DAY);
        ask("consume", ANA, 17).expect(200);
        expire();
        assertThat(notifications(ANA)).containsExactly("credit-low", "credit-spent");
        pass(Time.SECOND);
        give(ANA, "c", 10).expect(201);
        ask("consume", ANA, 9).expect(200);
        has(
                ration.get("/quota/notifications?subject=user:ana"),
                200,
                "notifications/0/type=credit-low notifications/0/credit=1");
    }

    @Test
    void theEndOfTheNewestCreditTellsNothingAgain() {
        limit("user", 0, DAILY);
        give(ANA, "lasting", 50).expect(201);
        give(ANA, "voided", 50).expect(201);
        give(ANA, "expires", 50, "'validFor':'1h'").expect(201);
        ask("consume", ANA, 150).expect(200);
        pass(2 * Time.HOUR);
        ask("consume", ANA, 1).expect(429);
        end(ANA, "voided").expect(200);
        expire();
        assertThat(notifications(ANA)).containsExactly("credit-low", "credit-spent");
    }

    @Test
    void aShadowPolicyWouldRefuseOnlyWhatCreditsCouldNotPay() {
        ration.put("/quota/policies", "{'resource':'storage','subject':'user:ana','limit':50,'shadow':true}")
                .expect(200);
        give(ANA, "a", 20).expect(201);
        for (String operation : List.of("check", "consume")) {
            assertThat(ask(operation, ANA, 70).expect(200).json().has("wouldRefuse"))
                    .isFalse();
        }
        for (String operation : List.of("check", "consume")) {
            has(ask(operation, ANA, 1), 200, "wouldRefuse=true");
        }
    }

    @Test
    void aSubjectWithNoLimitOfItsOwnTakesNoCredit() {
        limit("org", 50);
        parent("team:t", "org:acme");
        has(give("team:t", "a", 5), 422, "code=not-limited");
        ration.put("/quota/policies", "{'resource':'storage','subject':'user:ana','limit':'unlimited'}")
                .expect(200);
        has(give(ANA, "a", 5), 422, "code=not-limited");
    }

    @Test
    void aSubjectIsNotInGraceUntilItsCreditEnds() {
        report(ANA, 105);
        pass(Time.SECOND);
        give(ANA, "a", 50, "'validFor':'1h'").expect(201);
        has(standing(ANA), "state=within graceEndsAt=null");
        expire();
        pass(Time.HOUR);
        expire();
        assertThat(notifications(ANA)).endsWith("grace-started", "recovered", "grace-started");
    }

    @Test
    void onlyAnExactResourceWithAWindowHasCredits() {
        String policy = "{'resource':'storage','subjectType':'user','limit':100,%s}";
        give(ANA, "a", 50).expect(201);
        ask("consume", ANA, 110).expect(200);
        has(ration.put("/quota/policies", policy.formatted("'counting':'fast'")), 409, "code=has-credits");
        has(ration.put("/quota/policies", policy.formatted("'window':'none'")), 409, "code=has-credits");
        has(give("team:t", "b", 5), 404, "code=no-policy");
        has(give(ANA, "b", 0), 400, "field=amount");
        end(ANA, "a").expect(200);
        ration.put("/quota/policies", policy.formatted("'counting':'fast'")).expect(200);
        has(give(ANA, "b", 5), 422, "code=not-exact");
        has(ask("check", ANA, 1), 200, "allowed=false used=110 fromCredit=10");
        has(correct(ANA, 50), 200, "used=50 fromCredit=10");
        ration.put("/quota/policies", policy.formatted("'window':'none','counting':'exact'"))
                .expect(200);
        has(give(ANA, "b", 5), 422, "code=needs-window");
    }

    @Test
    void anotherProcessSpendsANewCreditWithinASecondAndAVoidedOneNever() {
        limit("user", 100, DAILY, "'mode':'soft'");
        try (InProcess other = ration.another()) {
            other.post("/quota/consume", demand(ANA, 100)).expect(200);
            give(ANA, "a", 50).expect(201);
            pass(Time.SECOND);
            has(other.post("/quota/consume", demand(ANA, 5)), 200, "fromCredit=5");
            has(ask("free", ANA, 2), 200, "credit=47");
            has(other.post("/quota/check", demand(ANA, 1)), 200, "credit=47");
            end(ANA, "a").expect(200);
            has(other.post("/quota/consume", demand(ANA, 5)), 200, "used=108 fromCredit=3");
        }
    }

    @Test
    void aDeletedSubjectLeavesNoCreditAndAFinishedCreditIsRemoved() {
        give(ANA, "spent", 5).expect(201);
        give(ANA, "kept", 5).expect(201);
        ask("consume", ANA, 105).expect(200);
        expire();
        pass(10 * Time.DAY);
        expire();
        assertThat(left(ANA)).isEqualTo("kept=5");
        ration.delete("/quota/subjects?subject=user:ana").expect(200);
        assertThat(everyItem()).noneMatch(item -> item.key().toString().contains("credit"));
        has(give(ANA, "kept", 7), 201, "remaining=7");
    }
}
