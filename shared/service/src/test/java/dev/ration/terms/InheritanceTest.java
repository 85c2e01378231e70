package dev.ration.terms;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.ration.flow.Time;
import dev.ration.quota.QuotaFixture;
import dev.ration.testkit.Answer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a narrower policy takes from a wider one, and a subject from its ancestors. */
class InheritanceTest extends QuotaFixture {
    private static final String SOFT_IN_TOKYO =
            "'window':'day','timeZone':'Asia/Tokyo','mode':'soft','ceiling':'120%','grace':'1h','thresholds':[50]";

    @ParameterizedTest
    @ValueSource(strings = {"exact", "fast"})
    void aPolicyThatGivesOnlyALimitInheritsTheRest(String counting) {
        limit("user", 100, SOFT_IN_TOKYO, "'counting':'" + counting + "'");
        own("user:a", "'limit':105").expect(200);
        has(
                ask("consume", "user:a", 126),
                200,
                "limit=105 state=grace resetsAt=2027-03-10T15:00:00Z graceEndsAt=2027-03-10T13:00:00Z");
        ask("consume", "user:a", 1).expect(429);
        assertThat(notifications("user:a")).containsExactly("threshold 50", "grace-started");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {
                "'mode':'soft','ceiling':'150%' | 'grace':'1d'                  | 'shadow':false   | 150",
                "'mode':'soft','ceiling':'150%' | 'ceiling':'130%'              | 'shadow':false   | 130",
                "'mode':'soft','ceiling':'150%' | 'grace':'1d'                  | 'ceiling':170    | 170",
                "'mode':'soft','ceiling':'150%' | 'mode':'hard'                 | 'shadow':false   | 100",
                "'mode':'soft','ceiling':'150%' | 'grace':'0s'                  | 'shadow':false   | 100",
                "'mode':'soft','ceiling':'150%' | 'mode':'hard','shadow':true   | 'shadow':false   | 150",
                "'mode':'soft','ceiling':500    | 'grace':'1d'                  | 'shadow':false   | 110",
                "'mode':'soft','shadow':true    | 'grace':'1d'                  | 'shadow':false   | 100",
                "'mode':'hard'                  | 'grace':'1d'                  | 'mode':'soft'    | 110"
            })
    void eachFieldComesFromTheNextWiderRealPolicy(String type, String plan, String own, long available) {
        limit("user", 10, type);
        limit("user", 20, "'plan':'pro'", plan);
        subject("user:a", "'plan':'pro'").expect(200);
        own("user:a", "'limit':100," + own).expect(200);
        has(standing("user:a"), "limit=100 available=" + available);
    }

    @Test
    void aFieldThatIsLeftOutStaysSoThroughAListingAndFollowsTheWiderPolicy() {
        limit("user", 100, SOFT_IN_TOKYO);
        own("user:a", "'limit':1,'timeZone':'UTC','mode':'hard','grace':'7d','thresholds':[]")
                .expect(200);
        has(standing("user:a"), "available=1 resetsAt=2027-03-11T00:00:00Z");
        own("user:a", "'limit':200").expect(200);
        JsonNode listed = ration.get("/quota/policies").json().get("policies");
        assertThat(listed.get(1).fieldNames())
                .toIterable()
                .containsExactlyInAnyOrder(
                        "resource", "subject", "limit", "shadow", "window", "counting", "unit", "version");
        ration.put("/quota/policies", listed.toString()).expect(200);
        assertThat(ration.get("/audit").json().get("audit")).hasSize(3);
        limit("user", 100, SOFT_IN_TOKYO.replace("120%", "150%"));
        has(standing("user:a"), "available=300 resetsAt=2027-03-10T15:00:00Z");
    }

    @ParameterizedTest
    @ValueSource(strings = {"exact", "fast"})
    void aShadowPolicyIsJudgedBesideTheRealOneWhichStillBinds(String counting) {
        limit("user", 10, SOFT_IN_TOKYO, "'counting':'" + counting + "'");
        own("user:a", "'limit':1,'shadow':true,'mode':'hard','timeZone':'UTC','thresholds':[]")
                .expect(200);
        has(ask("consume", "user:a", 1), 200, "wouldRefuse= limit=10 resetsAt=2027-03-10T15:00:00Z");
        has(ask("check", "user:a", 1), 200, "allowed=true wouldRefuse=true");
        has(ask("consume", "user:a", 10), 200, "wouldRefuse=true state=grace");
        has(ask("consume", "user:a", 2), 429, "limit=10 shortfall=1");
        assertThat(notifications("user:a")).containsExactly("threshold 50", "grace-started");

        own("user:b", "'limit':1000,'shadow':true").expect(200);
        has(ask("consume", "user:b", 11), 200, "wouldRefuse=");
        ration.time().advance(Time.HOUR);
        has(ask("consume", "user:b", 1), 429, "state=enforced");
    }

    @Test
    void aShadowPolicyDoesNotJudgeASubjectThatHasANarrowerRealOne() {
        limit("user", 1, "'shadow':true");
        own("user:a", "'limit':10").expect(200);
        has(ask("consume", "user:a", 10), 200, "wouldRefuse=");
        ask("consume", "user:a", 1).expect(429);
    }

    @Test
    void aSubjectWithNoPlanIsOnThatOfItsNearestAncestor() {
        limit("user", 1);
        limit("user", 10, "'plan':'team'");
        limit("user", 100, "'plan':'pro'");
        subject("org:o", "'plan':'team'").expect(200);
        parent("unit:u", "org:o");
        parent("user:a", "unit:u");
        has(standing("user:a"), "limit=10");
        subject("unit:u", "'plan':'pro'").expect(200);
        has(standing("user:a"), "limit=100");
        subject("user:a", "'plan':'free'").expect(200);
        has(standing("user:a"), "limit=1");
    }

    @ParameterizedTest
    @ValueSource(strings = {"exact", "fast"})
    void aRaisedLimitWarnsAgainInTheSameWindow(String counting) {
        limit("user", 100, "'window':'month','counting':'" + counting + "'");
        limit("user", 1000, "'plan':'pro'");
        ask("consume", "user:a", 100).expect(200);
        ration.time().advance(Time.SECOND);
        subject("user:a", "'plan':'pro'").expect(200);
        ask("consume", "user:a", 700).expect(200);
        ration.time().advance(Time.SECOND);
        ask("consume", "user:a", 200).expect(200);
        assertThat(notifications("user:a"))
                .containsExactly("threshold 80", "threshold 100", "threshold 80", "threshold 100");

        ration.time().advance(Time.SECOND);
        ration.post("/quota/grants", demand("user:a", 10, "'validFor':'1d'", "'reason':'r'"))
                .expect(201);
        ask("consume", "user:a", 10).expect(200);
        assertThat(notifications("user:a")).hasSize(5).endsWith("threshold 100", "threshold 100");

        // No review comes between this raise and the call that fills it.
        ration.time().advance(Time.SECOND);
        limit("user", 5000, "'plan':'pro'");
        ask("consume", "user:a", 4000).expect(200);
        assertThat(notifications("user:a")).hasSize(7).endsWith("threshold 80", "threshold 100");
    }

    @Test
    void aFreeDoesNotWarnAgainInTheSameWindow() {
        limit("user", 100, "'window':'month','counting':'exact'");
        ask("consume", "user:a", 100).expect(200);
        ask("free", "user:a", 100).expect(200);
        ask("consume", "user:a", 100).expect(200);
        assertThat(notifications("user:a")).containsExactly("threshold 80", "threshold 100");
    }

    private Answer own(String subject, String fields) {
        return ration.put("/quota/policies", "{'resource':'storage','subject':'" + subject + "'," + fields + "}");
    }
}
