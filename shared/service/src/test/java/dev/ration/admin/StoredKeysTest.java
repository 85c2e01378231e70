package dev.ration.admin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.ration.api.KeyScope;
import dev.ration.api.Keys;
import dev.ration.api.StoredKeys;
import dev.ration.flow.Time;
import dev.ration.problem.Code;
import dev.ration.problem.Problem;
import dev.ration.testkit.Answer;
import dev.ration.value.Names;
import dev.ration.wiring.InProcess;
import dev.ration.wiring.ServerParts;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class StoredKeysTest {
    private static final String FROM_ENVIRONMENT = "ration_0123456789abcdef";
    private static final KeyScope OURS = new KeyScope(true, new Names(List.of("a", "c*")), new Names(List.of()));

    private CutTable table;
    private CutTable othersTable;
    private final InProcess ration =
            InProcess.start(Map.of("RATION_ADMIN_KEY", FROM_ENVIRONMENT), real -> table = new CutTable(real));
    private final InProcess other = ration.another(real -> othersTable = new CutTable(real));

    @AfterEach
    void stop() {
        other.close();
        ration.close();
    }

    @Test
    void aKeyIsInForceAtOnceWhereItIsMadeOrRevokedAndElsewhereAtTheNextTick() {
        tick();
        JsonNode made = make("'resources':['a','c*']");
        assertThat(holder(ration, made).scope()).isEqualTo(OURS);
        tick();
        assertThat(holder(other, made).name()).isEqualTo("team");

        ration.delete("/keys/" + made.get("id").asText()).expect(200);
        expectRefusal(ration, made, Code.UNAUTHORIZED);
        tick();
        expectRefusal(other, made, Code.UNAUTHORIZED);
        assertThat(ration.delete("/keys/" + made.get("id").asText()).expect(404).text())
                .contains("no-key");
    }

    @Test
    void theKeyItselfIsNowhereInTheTableAndItsHashIsNeverShown() {
        JsonNode made = make("'validFor':'1d'");
        String listed = ration.get("/keys").expect(200).text();
        String stored = table.scan("", null, 1000).await().indefinitely().toString();
        ration.delete("/keys/" + made.get("id").asText()).expect(200);
        JsonNode audit = ration.get("/audit").json();

        assertThat(List.of(listed, stored, audit.toString()))
                .allSatisfy(text -> assertThat(text)
                        .contains(made.get("id").asText())
                        .doesNotContain(made.get("key").asText().substring(10)));
        assertThat(listed + audit).doesNotContain("hash");
        assertThat(audit.findValuesAsText("action")).containsExactly("deleted", "created");
    }

    @Test
    void noKeyRightOrWrongCostsAStoreCallAndAQuietTickCostsOne() {
        JsonNode made = make("'apis':['x']");
        tick();
        tick();
        ration.time().advance(Time.MINUTE);
        othersTable.mend();

        holder(other, made);
        IntStream.range(0, 100)
                .forEach(i -> assertThatThrownBy(() -> holder(other, "ration_wrong" + i))
                        .hasMessageContaining("not known"));
        assertThat(othersTable.reads).hasValue(0);
        tick();
        assertThat(othersTable.reads).hasValue(1);
    }

    @Test
    void whileTheTableIsDownKeysStayAsLastReadAndStillExpire() {
        JsonNode lasting = make("'apis':['x']");
        JsonNode brief = make("'validFor':'1h'");
        JsonNode revoked = make("'apis':['x']");
        ration.delete("/keys/" + revoked.get("id").asText()).expect(200);
        tick();
        othersTable.down = true;

        holder(other, brief);
        ration.time().advance(2 * Time.HOUR);
        tick();
        holder(other, lasting);
        assertThatThrownBy(() -> holder(other, brief)).hasMessageContaining("expired at 2027-03-10T13:00:00Z");
        expectRefusal(other, revoked, Code.UNAUTHORIZED);
        ration.time().advance(-Time.DAY);
        holder(other, lasting);
    }

    @Test
    void aServerThatHasNeverReadTheKeysSaysSoAndTakesThoseFromTheEnvironment() {
        JsonNode made = make("'apis':['x']");
        othersTable.down = true;
        tick();

        expectRefusal(other, made, Code.UNAVAILABLE);
        assertThat(holder(other, FROM_ENVIRONMENT).name()).isEqualTo("admin");
        othersTable.mend();
        tick();
        holder(other, made);
    }

    @ParameterizedTest
    @EnumSource
    void aRevocationThatIsCutShortIsInForceEverywhereOrNowhere(CutTable.Cut cut) {
        boolean reached = true;
        for (int write = 0; reached; write++) {
            JsonNode made = make("'apis':['x']");
            String id = made.get("id").asText();
            tick();
            table.cut(write, cut);
            Answer answer = ration.delete("/keys/" + id);
            reached = table.mend();
            tick();

            if (ration.get("/keys").text().contains(id)) {
                answer.expect(503);
                holder(other, made);
            } else {
                expectRefusal(other, made, Code.UNAUTHORIZED);
                ration.time().advance(Time.MINUTE);
                other.post("/jobs/expire", "{}").expect(200);
                assertThat(ration.get("/audit").json().at("/audit/0").toString())
                        .contains(id, "deleted", "\"confirmed\":true");
            }
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            'resources':[]       | resources
            'resources':null     | resources
            'resources':'a'      | resources
            'resources':['a b']  | resources[0]
            'resources':['a*b']  | resources[0]
            'apis':['x','a**']   | apis[1]
            'apis':['']          | apis[0]
            'validFor':0         | validFor
            'validFor':null      | validFor
            """)
    void limitsThatCouldBeMisreadAreRefused(String fields, String blamed) {
        Answer answer = ration.post("/keys", "{'name':'team','role':'service'," + fields + "}")
                .expect(400);

        assertThat(answer.json().get("field").asText()).isEqualTo(blamed);
    }

    @Test
    void aLimitedKeyCommitsWithNoMoreStoreCallsThanAnyOther() {
        ration.put("/quota/policies", "{'resource':'calls','subjectType':'user','limit':100}")
                .expect(200);
        List<Integer> calls = new ArrayList<>();
        for (KeyScope scope : List.of(KeyScope.UNLIMITED, KeyScope.UNLIMITED, OURS)) {
            table.mend();
            String id = ration.send(
                            scope, "POST", "/quota/reserve", "{'subject':'user:a','resource':'calls','amount':1}")
                    .expect(201)
                    .json()
                    .get("id")
                    .asText();
            ration.send(scope, "POST", "/quota/reservations/" + id + "/commit", "{}")
                    .expect(200);
            calls.add(table.reads.get() + table.writes.get());
        }
        assertThat(calls.get(2)).isEqualTo(calls.get(1));
    }

    @Test
    void aLimitedKeyPagesThroughItsOwnPoliciesAlone() {
        Map.of("a", 2, "b", 3, "c", 2, "c.2", 1, "d", 1)
                .forEach((resource, count) -> ration.put(
                                "/quota/policies",
                                IntStream.range(0, count)
                                        .mapToObj(i ->
                                                "{'resource':'" + resource + "','subject':'user:" + i + "','limit':1}")
                                        .collect(Collectors.joining(",", "[", "]")))
                        .expect(200));
        var policies = ration.policies();
        for (int limit = 1; limit <= 6; limit++) {
            List<String> found = new ArrayList<>();
            String next = null;
            do {
                var page = policies.list(OURS.resources(), next, limit).await().indefinitely();
                page.entries().forEach(stored -> found.add(stored.resource().name()));
                next = page.next();
            } while (next != null);
            assertThat(found).containsExactly("a", "a", "c", "c", "c.2");
        }
    }

    private void tick() {
        ration.time().advance(StoredKeys.REFRESH_MILLIS);
        List.of(ration, other)
                .forEach(each -> ServerParts.keys(each.ration().parts())
                        .refresh()
                        .await()
                        .indefinitely());
    }

    private JsonNode make(String fields) {
        return ration.post("/keys", "{'name':'team','role':'service'," + fields + "}")
                .expect(201)
                .json();
    }

    private static Keys.Holder holder(InProcess process, JsonNode made) {
        return holder(process, made.get("key").asText());
    }

    private static Keys.Holder holder(InProcess process, String key) {
        var parts = process.ration().parts();
        return parts.settings().keys.and(ServerParts.keys(parts)).holder("Bearer " + key);
    }

    private static void expectRefusal(InProcess process, JsonNode made, Code code) {
        assertThatThrownBy(() -> holder(process, made))
                .isInstanceOfSatisfying(
                        Problem.class, problem -> assertThat(problem.code()).isEqualTo(code));
    }
}
