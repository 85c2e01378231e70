package dev.ration.quota.exact;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ration.flow.Time;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class GrowthTest extends CreditFixture {
    @Test
    void aHoldRisesToItsNewTotalOrStaysAsItWas() {
        limit("org", 60);
        parent(ANA, "org:acme");
        String expiresAt = ask("reserve", ANA, 10, "'id':'r'")
                .expect(201)
                .json()
                .get("expiresAt")
                .asText();
        has(
                act("r", "extend", "{'amount':50}"),
                200,
                "amount=50 reserved=50 standings/1/reserved=50 expiresAt=" + expiresAt);
        has(act("r", "extend", "{'amount':30}"), 200, "amount=50 reserved=50");
        has(act("r", "extend", "{'amount':61,'ttl':'1d'}"), 429, "subject=org:acme shortfall=1");
        has(ask("reserve", ANA, 10, "'id':'r'"), 200, "amount=50 reserved=50 expiresAt=" + expiresAt);
        has(act("r", "extend", "{}"), 400, "field=ttl");
        has(act("r", "commit", "{'amount':45}"), 200, "used=45 reserved=0 standings/1/reserved=0");
        has(act("r", "extend", "{'amount':55}"), 409, "code=committed");
    }

    @Test
    void howeverOftenAndWhoeverAtOnceItGrowsItIsOneHold() {
        ask("reserve", ANA, 0, "'id':'r'").expect(201);
        IntStream.rangeClosed(1, 40)
                .forEach(total -> act("r", "extend", "{'amount':" + total + "}").expect(200));
        atOnce(6, "/quota/reservations/r/extend", i -> "{'amount':" + (100 - i % 2) + "}")
                .forEach(answer -> answer.expect(200));
        has(standing(ANA), "reserved=100");
        assertThat(everyItem())
                .filteredOn(item -> item.has("total"))
                .singleElement()
                .matches(item -> item.number("holds") == 1);
        pass(Time.HOUR);
        expire();
        has(standing(ANA), "reserved=0 available=100");
    }

    @Test
    void itemsGrowTogetherOrNotAtAll() {
        ration.put("/quota/policies", "{'resource':'files','subjectType':'user','limit':3}")
                .expect(200);
        String items = "'items':[{'resource':'storage','amount':%d},{'resource':'files','amount':%d}]";
        ration.post("/quota/reserve", "{'id':'r','subject':'user:ana'," + items.formatted(5, 1) + "}")
                .expect(201);
        has(act("r", "extend", "{" + items.formatted(101, 2) + "}"), 429, "resource=storage standings/1/reserved=1");
        has(act("r", "extend", "{'amount':9}"), 422, "code=not-reserved");
        has(
                act("r", "extend", "{'items':[{'resource':'files','amount':3}]}"),
                200,
                "items/0/amount=5 items/1/amount=3");
        has(act("r", "commit", ""), 200, "used=5 standings/1/used=3");
    }

    @Test
    void itGrowsIntoCreditsAndGivesThemBackFirst() {
        ask("reserve", ANA, 90, "'id':'r'").expect(201);
        give(ANA, "a", 20).expect(201);
        give(ANA, "b", 20).expect(201);
        has(act("r", "extend", "{'amount':110}"), 200, "reserved=110 credit=30");
        has(act("r", "extend", "{'amount':135,'ttl':'1h'}"), 200, "reserved=135 credit=5");
        has(act("r", "extend", "{'amount':141}"), 429, "shortfall=1");
        has(act("r", "commit", "{'amount':122}"), 200, "used=122 fromCredit=22 reserved=0");
        assertThat(left(ANA)).isEqualTo("a=0 b=18");
    }

    @Test
    void itCannotGrowOnceItsResourceHasAnotherWindow() {
        ask("reserve", ANA, 10, "'id':'r'").expect(201);
        limit("user", 100, "'window':'none'");
        has(act("r", "extend", "{'amount':20}"), 409, "code=resource-conflict");
        has(act("r", "commit", ""), 200, "amount=10");
    }
}
