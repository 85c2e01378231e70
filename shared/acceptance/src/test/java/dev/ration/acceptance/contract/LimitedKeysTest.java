package dev.ration.acceptance.contract;

import static dev.ration.acceptance.contract.Teams.OURS;
import static dev.ration.acceptance.contract.Teams.THEIRS;
import static dev.ration.acceptance.contract.Teams.send;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.ration.acceptance.GrpcCaller;
import dev.ration.acceptance.ServerOnly;
import dev.ration.acceptance.Target;
import dev.ration.acceptance.contract.Teams.Call;
import dev.ration.envoy.EnvoyCall;
import dev.ration.testkit.Answer;
import dev.ration.testkit.Caller;
import dev.ration.testkit.Ports;
import dev.ration.value.Texts;
import dev.ration.wire.Role;
import dev.ration.wire.Route;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;

/** Every route against every kind of key. The tests that use things up come last. */
@ServerOnly
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class LimitedKeysTest {
    private static final String RESOURCES = "'resources':['ours-bytes','ours-calls','ours-tokens','ours-s*']";
    private static final String APIS = "'apis':['ours-*']";
    private static final String BOTH = RESOURCES + "," + APIS;
    private static final int LAST = Order.DEFAULT + 1;
    private static final int GRPC_PORT = Ports.free();

    private static Target ration;
    private static Teams teams;
    private static List<Call> calls;

    @BeforeAll
    static void start() throws IOException {
        ration = Target.start(Map.of("RATION_GRPC_PORT", Integer.toString(GRPC_PORT)));
        teams = new Teams(ration.admin());
        calls = Call.all();
    }

    @AfterAll
    static void stop() {
        ration.close();
    }

    @Test
    void everyRouteHasALineInTeamCalls() {
        assertThat(calls).extracting(Call::route).containsOnly(Route.values());
    }

    @Test
    void aKeyThatIsRevokedExpiredOrWrongOpensNoRoute() {
        String expired =
                teams.makeKey("'role':'admin','validFor':'1ms'").get("key").asText();
        JsonNode revoked = teams.makeKey("'role':'admin'");
        ration.admin().delete("/keys/" + revoked.get("id").asText()).expect(200);

        for (String key : List.of(expired, revoked.get("key").asText(), expired + "x")) {
            Caller caller = ration.caller(key);
            calls.forEach(call -> teams.send(caller, call, OURS).expect(401));
        }
    }

    @Test
    void noLimitedKeySeesOrChangesWhatIsAnotherTeams() {
        List<String> before = theirs();
        for (Role role : Role.values()) {
            Caller caller = caller(role, BOTH);
            for (Call call : calls) {
                Answer answer = teams.send(caller, call, THEIRS);
                if (!call.needs().equals("any")) {
                    assertThat(answer.status())
                            .as("%s %s: %s", role, call, answer)
                            .isIn(403, 404);
                } else if (call.route() != Route.EVENTS) {
                    assertThat(answer.text()).as("%s %s", role, call).doesNotContain(THEIRS + "-", Teams.ADDRESS);
                }
            }
        }
        assertThat(theirs()).hasSizeGreaterThan(20).isEqualTo(before);
    }

    @Test
    void anIdOfAnotherTeamsIsRefusedAndNeitherShowsNorChangesWhatItStandsFor() {
        List<String> before = theirs();
        Caller caller = caller(Role.ADMIN, BOTH);
        Stream.of(
                        "POST /quota/reserve {'id':'theirs-hold','subject':'user:ana','resource':'ours-bytes','amount':1}",
                        "POST /quota/consume {'subject':'user:ana','resource':'ours-bytes','amount':100,'idempotencyKey':'theirs-once'}",
                        "POST /quota/consume {'subject':'user:ana','resource':'ours-calls','idempotencyKey':'theirs-fast'}",
                        "POST /quota/events {'id':'theirs-event','subject':'user:ana','resource':'ours-bytes','amount':1}",
                        "POST /quota/events {'id':'theirs-fast','subject':'user:ana','resource':'ours-calls','amount':1}",
                        "POST /quota/grants {'id':'theirs-grant','subject':'user:ana','resource':'ours-bytes','amount':1,'validFor':'1d','reason':'r'}",
                        "POST /quota/transfer {'from':'user:ana','to':'user:bo','resource':'ours-bytes','amount':1,'idempotencyKey':'theirs-moved'}",
                        "POST /quota/credits {'id':'theirs-credit','subject':'user:ana','resource':'ours-tokens','amount':1,'reason':'r'}",
                        "POST /rateLimit/reserve {'id':'theirs-slot','user':'ana','api':'ours-api','ttl':'1h'}")
                .forEach(request -> assertThat(send(caller, request).text())
                        .as(request)
                        .contains("id-reused")
                        .doesNotContain("theirs-bytes", "theirs-calls", "theirs-tokens", "theirs-api"));
        assertThat(theirs()).isEqualTo(before);
    }

    @Test
    void aLimitedKeyLeavesAloneTheRulesAndCountsThatOtherApisShare() {
        Caller caller = caller(Role.ADMIN, "'apis':['shared/a*']");
        String rule =
                "PUT /rate-rules {'api':'%s','pooled':true,'limits':[{'limit':1,'per':'1d','algorithm':'sliding-log'}]}";
        List.of("*", "shared/*", "shared/b")
                .forEach(api -> send(caller, rule.formatted(api)).expect(403));
        caller.get("/rateLimit?user=bo").expect(403);
        send(ration.admin(), rule.formatted("shared/*")).expect(200);

        caller.get("/rateLimit?user=bo&api=shared/a").expect(200);
        caller.delete("/rateLimit?user=bo&api=shared/a").expect(404);
        ration.admin().get("/rateLimit?user=bo&api=shared/b").expect(429);
        send(caller, rule.formatted("shared/ab*")).expect(200);
    }

    @Test
    void aSearchTellsALimitedKeyNothingOfAnAddressEvenInItsPageToken() {
        send(
                        ration.admin(),
                        "PUT /quota/subjects [{'subject':'user:1','email':'zed@example.com'},{'subject':'user:2','email':'zoe@example.com'}]")
                .expect(200);
        String search = "/quota/subjects?search=z&limit=1";

        assertThat(ration.admin().get(search).json().get("next").isTextual()).isTrue();
        assertThat(caller(Role.ADMIN, BOTH).get(search).text()).isEqualTo("{\"subjects\":[],\"next\":null}");
    }

    @Test
    void inASharedArrayOnlyTheEntryOutsideTheLimitsFails() {
        Caller caller = caller(Role.SERVICE, BOTH).withHeader("Prefer", "shared");
        Stream.of(
                        "POST /rateLimit [{'user':'cy','api':'theirs-api'},{'user':'cy','api':'ours-api'}]",
                        "POST /quota/consume [{'subject':'user:cy','resource':'theirs-calls'},{'subject':'user:cy','resource':'ours-calls'}]")
                .map(request -> send(caller, request).expect(200).json())
                .forEach(answer -> {
                    assertThat(answer.at("/0/code").asText()).isEqualTo("forbidden");
                    assertThat(answer.at("/1/allowed").asBoolean()).isTrue();
                });
    }

    @Test
    void overGrpcAKeyKeepsToItsRoleAndItsDomains() {
        var asked = List.of(new EnvoyCall.Asked(List.of(new EnvoyCall.Entry("k", "grpc")), null, null, false));
        try (var grpc = new GrpcCaller()) {
            for (Role role : Role.values()) {
                String key = key(role, APIS);
                assertThat(grpc.ask(GRPC_PORT, key, new EnvoyCall("ours-edge", asked, 1))
                                .code())
                        .isEqualTo(Route.ENVOY_JSON.admits(role) ? 0 : 7);
                assertThat(grpc.ask(GRPC_PORT, key, new EnvoyCall("theirs-edge", asked, 1))
                                .code())
                        .isEqualTo(7);
            }
        }
    }

    @Test
    void theSessionGivesAKeysLimitsAndTheRoutesThatAdmitIt() {
        JsonNode session =
                caller(Role.ADMIN, APIS).get("/console/session").expect(200).json();

        assertThat(session.get("apis") + " " + session.get("resources")).isEqualTo("[\"ours-*\"] []");
        assertThat(session.get("routes").valueStream().map(route -> Route.valueOf(route.asText())))
                .hasSameElementsAs(calls.stream()
                        .filter(call -> !call.needs().equals("unlimited"))
                        .map(Call::route)
                        .toList());
        assertThat(ration.admin().get("/console/session").json().get("apis").isNull())
                .isTrue();
    }

    /** The second half also shows that the calls which were refused above are sound ones. */
    @Test
    @Order(LAST)
    void aLimitedKeyDoesAllThatIsItsOwnAndAnUnlimitedOneEverything() {
        Caller limited = caller(Role.ADMIN, BOTH);
        for (Call call : calls) {
            if (!call.needs().equals("unlimited")) {
                Answer answer = expectSuccess(limited, call, OURS);
                if (call.needs().equals("any")
                        && !List.of(Route.EVENTS, Route.SUBJECTS, Route.UNDELIVERED, Route.RESEND)
                                .contains(call.route())) {
                    assertThat(answer.text()).as("%s", call).contains(OURS + "-");
                }
            }
        }
        Caller unlimited = caller(Role.ADMIN, "");
        calls.stream()
                .filter(call -> call.route() != Route.BACKUP)
                .forEach(call -> expectSuccess(unlimited, call, THEIRS));
    }

    @Test
    @Order(LAST + 1)
    void eachRouteAdmitsTheRolesAndTheListsThatItNeeds() {
        Map<Role, Caller> fromEnvironment = Map.of(
                Role.VIEWER,
                ration.viewer(),
                Role.SUPPORT,
                ration.support(),
                Role.SERVICE,
                ration.service(),
                Role.ADMIN,
                ration.admin());
        for (Role role : Role.values()) {
            expectAdmission(fromEnvironment.get(role), role, "");
            List.of("", RESOURCES, APIS, BOTH).forEach(limits -> expectAdmission(caller(role, limits), role, limits));
        }
    }

    private static void expectAdmission(Caller caller, Role role, String limits) {
        for (Call call : calls) {
            boolean admitted = call.route().admits(role)
                    && (limits.isEmpty() || call.needs().equals("any") || limits.contains(call.needs()));
            Answer answer = teams.send(caller, call, OURS);
            if (admitted) {
                assertThat(answer.status())
                        .as("%s %s %s: %s", role, limits, call, answer)
                        .isNotIn(401, 403)
                        .isLessThan(500);
            } else {
                boolean byId = call.route().path().contains("{id}")
                        && call.route().admits(role)
                        && !call.needs().equals("unlimited");
                assertThat(answer.status())
                        .as("%s %s %s: %s", role, limits, call, answer)
                        .isEqualTo(byId ? 404 : 403);
            }
        }
    }

    private static Answer expectSuccess(Caller caller, Call call, String team) {
        Answer answer = teams.send(caller, call, team);
        assertThat(answer.status()).as("%s: %s", call, answer).isBetween(200, 299);
        return answer;
    }

    /** Each entry of a listing that is the other team's, and what is left of its rate limit. */
    private static List<String> theirs() {
        Caller admin = ration.admin();
        Stream<String> listed = calls.stream()
                .filter(call ->
                        call.needs().equals("any") && call.route().method().equals("GET"))
                .flatMap(call ->
                        teams.send(admin, call, THEIRS).expect(200).json().valueStream())
                .flatMap(JsonNode::valueStream)
                .map(JsonNode::toString)
                .filter(entry -> entry.contains(THEIRS));
        return Stream.concat(
                        listed,
                        Stream.of(admin.get("/rateLimit?user=ana&api=theirs-api&cost=0")
                                .json()
                                .get("remaining")
                                .asText()))
                .toList();
    }

    private static Caller caller(Role role, String limits) {
        return ration.caller(key(role, limits));
    }

    private static String key(Role role, String limits) {
        return teams.makeKey("'role':'" + Texts.keyword(role) + "'" + (limits.isEmpty() ? "" : "," + limits))
                .get("key")
                .asText();
    }
}
