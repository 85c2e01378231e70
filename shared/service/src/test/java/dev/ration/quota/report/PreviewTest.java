package dev.ration.quota.report;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ration.table.Item;
import dev.ration.testkit.Answer;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class PreviewTest extends ReportFixture {
    private static final String POLICIES = "/quota/policies?preview=true";

    @Override
    @BeforeEach
    protected void start() {
        super.start();
        limit("user", 100);
        limit("user", 1000, "'plan':'pro'");
        subject("org:o", "'plan':'pro'").expect(200);
        parent("user:member", "org:o");
        ration.post(
                        "/quota/grants",
                        "{'subject':'user:granted','resource':'storage','amount':30,'validFor':'1h','reason':'r'}")
                .expect(201);
        Map.of("user:large", 90, "user:at", 50, "user:granted", 70, "user:member", 600)
                .forEach(this::use);
        correct("user:over", 150).expect(200);
        settle();
    }

    @Test
    void itCountsWhoWouldNewlyBeOverByEachPolicyAndChangesNothing() {
        List<Item> before = everyItem();

        Answer preview = ration.put(POLICIES, """
                [{'resource':'storage','subjectType':'user','limit':50},
                 {'resource':'storage','subjectType':'user','plan':'pro','limit':500},
                 {'resource':'storage','subject':'user:at','limit':60},
                 {'resource':'new','subjectType':'user','limit':0}]""");

        has(preview, 200, "wouldBeOver=2 more=false");
        assertThat(preview.json().get("each")).hasToString("[1,1,0,0]");
        assertThat(preview.json().get("accounts"))
                .map(ReportFixture::line)
                .containsExactly("user:member 600/500", "user:large 90/50");
        assertThat(everyItem()).isEqualTo(before);
    }

    @Test
    void aPolicyThatGoesOrBecomesAShadowLeavesItsSubjectsToTheWiderOne() {
        has(
                ration.delete(POLICIES + "&resource=storage&subjectType=user&plan=pro"),
                200,
                "wouldBeOver=1 accounts/0/limit=100");
        has(
                ration.put(
                        POLICIES,
                        "{'resource':'storage','subjectType':'user','plan':'pro','limit':5000,'shadow':true}"),
                200,
                "wouldBeOver=1");
        has(
                ration.put(POLICIES, "{'resource':'storage','subjectType':'user','limit':1,'shadow':true}"),
                200,
                "wouldBeOver=0");
        has(standing("user:member"), "limit=1000");
    }

    @Test
    void aChangeOfPlanCountsTheDescendantsWhoInheritIt() {
        Answer preview = ration.put(
                "/quota/subjects?preview=true",
                "[{'subject':'user:large','plan':'pro'},{'subject':'org:o','plan':null}]");

        has(preview, 200, "wouldBeOver=1 each/0=0 each/1=1 accounts/0/subject=user:member");
        has(standing("user:member"), "limit=1000");
    }

    @Test
    void aChangeOfPlanIsJudgedByThePoliciesThatAreToBePutFirst() {
        String body = "{'subjects':[{'subject':'user:large','plan':'small'}],"
                + "'policies':[{'resource':'storage','subjectType':'user','plan':'small','limit':10%s}]}";

        has(ration.put("/quota/subjects?preview=true", body.formatted("")), 200, "wouldBeOver=1 accounts/0/limit=10");
        has(ration.put("/quota/subjects?preview=true", body.formatted(",'window':'day'")), 200, "wouldBeOver=0");
        ration.put("/quota/subjects", body.formatted("")).expect(400);
    }

    @Test
    void itRefusesWhatTheChangeWould() {
        has(
                ration.put(POLICIES, "{'resource':'storage','subjectType':'user','limit':5,'window':'day'}"),
                409,
                "code=resource-conflict");
        has(ration.delete(POLICIES + "&resource=storage&subjectType=team"), 404, "code=no-policy");
        has(
                ration.put("/quota/policies?preview=", "{'resource':'storage','subjectType':'user','limit':5}"),
                400,
                "field=preview");
    }
}
