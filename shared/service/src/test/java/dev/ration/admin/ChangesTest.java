package dev.ration.admin;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.table.Range;
import dev.ration.table.Update;
import dev.ration.terms.Grant;
import dev.ration.terms.subject.Subject;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ChangesTest extends AdminFixture {
    private static final String CALLS =
            "PUT /quota/policies {'resource':'calls','subjectType':'user','limit':5,'window':'day'}";
    private static final String CONSUME = "POST /quota/consume {'subject':'user:ana','resource':'calls'}";
    private static final String GRANT =
            "POST /quota/grants {'id':'%s','subject':'user:ana','resource':'calls','amount':1,'validFor':'1d','reason':'r'}";

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            PUT /quota/policies {'resource':'other','subjectType':'user','limit':1}                         | 5
            PUT /quota/policies {'resource':'calls','subjectType':'user','limit':9}                         | 9
            PUT /quota/policies {'resource':'calls','subject':'user:ana','limit':8}                         | 8
            PUT /quota/subjects {'subject':'user:ana','email':'ana@example.com'}                            | 5
            PUT /quota/subjects {'subject':'org:acme','email':'it@example.com'}                             | 5
            POST /quota/grants {'subject':'user:ana','resource':'calls','amount':2,'validFor':'1d','reason':'r'} | 7
            """)
    void knownCountersGoOnUnderAChangeWhenTheTableGoesDownRightAfterIt(String change, int limit) {
        given(CALLS, "PUT /quota/subjects {'subject':'user:ana','parent':'org:acme'}", CONSUME);
        ration.time().advance(Time.SECOND);
        given(change);
        table.down = true;

        for (int used = 2; used <= 3; used++) {
            assertThat(send(ration, CONSUME).expect(200).text()).contains("\"limit\":" + limit, "\"used\":" + used);
            ration.time().advance(10 * Time.MINUTE);
        }
    }

    @Test
    void knownCountersGoOnWhenTheTableGoesDownAtAnyWriteOfAChange() {
        given(CALLS.replace("5", "50"), CONSUME);
        for (int write = 0; write < 7; write++) {
            table.cut(write, CutTable.Cut.KILLED);
            send(ration, CALLS.replace("5", "10" + write));
            send(ration, CONSUME).expect(200);
            assertThat(table.mend()).isTrue();
        }
    }

    @Test
    void subjectsSavedTogetherShareTheirWritesToTheStamps() {
        given("PUT /quota/subjects " + array(100, i -> "{'subject':'user:" + i + "','plan':'gold'}"));

        // For each its mention, its entry, its id for search, its profile, its later review and the confirmation;
        // for all, two writes to each stamps item.
        assertThat(table.writes.get()).isLessThanOrEqualTo(6 * 100 + 2 * 8);
    }

    @Test
    void anAnnouncementThatItsWriterLeftStopsCostingReadsAndIsClearedAway() {
        given(CALLS, CONSUME);
        table.cut(1, CutTable.Cut.KILLED);
        send(ration, CALLS.replace("5", "6")).expect(503);
        table.mend();
        for (int i = 0; i < 2; i++) {
            ration.time().advance(2 * Time.MINUTE);
            table.mend();
            send(ration, "POST /quota/check {'subject':'user:ana','resource':'calls'}")
                    .expect(200);
        }
        assertThat(table.reads).hasValue(1);

        given(CALLS.replace("5", "7"));
        assertThat(table.queryAll(Range.of("stamps")).await().indefinitely().toString())
                .doesNotContain("policies@");
    }

    @Test
    void ofRedefinitionsAtOnceOneStandsWhole() {
        useTheRealTable();
        given("PUT /quota/policies " + batch(1));
        for (int round = 1; round <= 3; round++) {
            int first = 10 * round;
            assertThat(statusesAtOnce(4, i -> "PUT /quota/policies " + batch(first + i)))
                    .contains(200)
                    .isSubsetOf(200, 409);

            assertThat(ration.get("/quota/policies").json().get("policies"))
                    .hasSize(3)
                    .allMatch(policy -> policy.get("window").asText().equals(policy.get("limit") + "m"));
        }
    }

    @Test
    void firstPoliciesOfOneResourceAtOnceAllStand() {
        assertThat(statusesAtOnce(8, i -> CALLS.replace("user", "type" + i))).containsOnly(200);
        assertThat(ration.get("/quota/policies").json().get("policies")).hasSize(8);
    }

    @Test
    void thirtyGrantsAtOnceOnASubjectWith991Make1000() {
        given(CALLS);
        long until = ration.time().nowMillis() + Time.DAY;
        Steps.each(IntStream.range(0, 991).boxed().toList(), i -> {
                    var grant = new Grant("old" + i, new Subject("user:ana"), "calls", 1, until, "r");
                    return table.update(new Update(grant.key()).setAll(grant.fields()));
                })
                .await()
                .indefinitely();

        List<Integer> statuses = statusesAtOnce(30, i -> GRANT.formatted("new" + i));

        assertThat(statuses)
                .containsOnly(201, 422)
                .filteredOn(status -> status == 201)
                .hasSize(9);
        assertThat(ration.get("/quota/grants?subject=user:ana").json().get("grants"))
                .hasSize(1000);
        assertThat(audit())
                .filteredOn(entry -> entry.get("kind").asText().equals("grant"))
                .hasSize(9);
        send(ration, GRANT.formatted("new" + statuses.indexOf(201))).expect(200);
        given("DELETE /quota/grants/old0?subject=user:ana");
        assertThat(statusesAtOnce(3, i -> GRANT.formatted("last" + i))).containsExactlyInAnyOrder(201, 422, 422);
    }

    @Test
    void blocksOutliveTheirSubjectUnlessAnAdminDeletesIt() {
        useTheRealTable();
        given(
                CALLS,
                "PUT /quota/subjects {'subject':'user:ana','email':'ana@example.com'}",
                "PUT /quota/policies {'resource':'calls','subject':'user:ana','limit':0}",
                "PUT /quota/policies {'resource':'disk','subject':'user:ana','limit':9}",
                "PUT /rate-rules [" + rule("'api':'*'", 5) + "," + rule("'api':'chat','user':'ana'", 0) + ","
                        + rule("'api':'search','user':'ana'", 9) + "]",
                "DELETE /quota/subjects?subject=user:ana");

        ration.get("/quota/subjects?subject=user:ana").expect(404);
        ration.get("/rateLimit/ana/chat").expect(429);
        send(ration, CONSUME).expect(429);
        assertThat(rateLimit(ration, "ana", "search", 0)).isEqualTo("5");
        assertThat(ration.get("/quota/policies").json().findValuesAsText("limit"))
                .containsExactly("5", "0");

        given("DELETE /quota/subjects/with-blocks?subject=user:ana", "GET /rateLimit/ana/chat", CONSUME);
    }

    @Test
    void aDeletionThatWasCutShortIsNotFinishedOnceTheSubjectIsWrittenAgain() {
        given("PUT /quota/subjects {'subject':'user:ana','plan':'gold'}");
        table.cut(3, CutTable.Cut.KILLED);
        ration.delete("/quota/subjects?subject=user:ana").expect(503);
        table.mend();
        ration.time().advance(Time.SECOND);
        given("PUT /quota/subjects {'subject':'user:ana','plan':'silver'}");

        ration.time().advance(2 * Time.MINUTE);
        given("POST /jobs/expire", "GET /quota/subjects?subject=user:ana");
        assertThat(audit())
                .extracting(entry -> entry.get("action").asText() + " " + entry.get("confirmed"))
                .containsExactly("changed true", "deleted false", "created true");
    }

    private static String batch(int minutes) {
        return array(
                3,
                i -> "{'resource':'calls',%s,'limit':%d,'window':'%dm'}"
                        .formatted(i == 0 ? "'subjectType':'user'" : "'subject':'user:" + i + "'", minutes, minutes));
    }
}
