package dev.ration.acceptance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ration.envoy.EnvoyCall;
import dev.ration.testkit.Answer;
import dev.ration.testkit.Caller;
import dev.ration.testkit.Ports;
import dev.ration.testkit.Programs;
import dev.ration.testkit.Project;
import dev.ration.testkit.RationServer;
import dev.ration.wire.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class MonitoringTest {
    private static final String TRACE = "00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-0";
    private static final Path ALERTS = Project.file("docs/monitoring/alerts.yml");
    private static final String DEMAND = "{\"subject\":\"user:ana\",\"resource\":\"%s\"}";

    private final int grpcPort = Ports.free();
    private Target target;

    /** A channel and a source have metrics of their own. No job here calls either. */
    @BeforeAll
    void start() {
        String unused = "127.0.0.1:" + Ports.free();
        target = Target.start(Map.of(
                "RATION_GRPC_PORT",
                Integer.toString(grpcPort),
                "RATION_WEBHOOK_URL",
                "http://" + unused,
                "RATION_WEBHOOK_SECRET",
                "whsec_" + "A".repeat(32),
                "RATION_SOURCE_URL",
                "postgresql://ration@" + unused + "/none"));
        target.admin()
                .put(
                        "/quota/policies",
                        "{\"resource\":\"seats\",\"subjectType\":\"user\",\"limit\":1,\"thresholds\":[]}")
                .expect(200);
    }

    @AfterAll
    void stop() {
        target.close();
    }

    @ParameterizedTest
    @ValueSource(strings = {"/quota/policies", "/quota/usage?subject=user:ana"})
    void aRequestsIdAndASampledTraceReachItsAnswerAndALogLine(String path) {
        String id = "{0}%s\"<b>${x}-" + path.length();

        Answer answer = traced(id, TRACE + "1").get(path).expect(200);

        assertThat(answer.header("X-Request-Id")).isEqualTo(id);
        assertThat(answer.header("traceparent")).isEqualTo(TRACE + "1");
        assertThat(messages())
                .contains("GET " + path.split("\\?", -1)[0] + " was answered 200 requestId=" + id + " traceparent="
                        + TRACE + "1");
    }

    @Test
    void anErrorIsLoggedUnderTheIdThatItsAnswerHasAndASuccessIsNotLogged() {
        traced("quiet", TRACE + "0").get("/quota/policies").expect(200);
        String id = target.service()
                .get("/rateLimit/secret-name/nothing")
                .expect(404)
                .header("X-Request-Id");

        assertThat(id).isNotBlank();
        assertThat(messages())
                .contains("GET /rateLimit/{user}/{api} was answered 404 no-rule requestId=" + id)
                .noneMatch(message -> message.contains("quiet") || message.contains("secret-name"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"two words", TRACE + "1-more", "00-00000000000000000000000000000000-00f067aa0ba902b7-01"})
    void aHeaderThatIsNotWellFormedIsNotRepeated(String text) {
        Answer answer = traced(text.contains(" ") ? text : text.repeat(3), text).get("/quota/policies");

        assertThat(answer.expect(200).header("X-Request-Id")).isNotBlank().doesNotContain(text);
        assertThat(answer.header("traceparent")).isNull();
    }

    @Test
    @ServerOnly
    void metricsNameTheResourceTheRuleAndTheStatusAndAllThatTheAlertsAndTheDashboardUse() throws IOException {
        target.admin().put("/rate-rules", """
                        [{"api":"/v1/*","limits":[{"limit":9,"per":"1h"}]},
                         {"api":"/v1/*","user":"bo","limits":[{"limit":0,"per":"1h"}]}]""").expect(200);
        target.service().post("/quota/consume", DEMAND.formatted("seats")).expect(200);
        target.service().post("/quota/consume", DEMAND.formatted("seats")).expect(429);
        target.service()
                .post("/quota/consume", "[" + DEMAND.formatted("typo") + "]")
                .expect(200);
        target.service().get("/rateLimit?user=ana&api=/v1/a").expect(200);
        target.service().get("/rateLimit?user=bo&api=/v1/a").expect(429);
        target.caller("wrong").post("/quota/consume", "{}").expect(401);

        String metrics = target.caller(null).get("/q/metrics").expect(200).text();

        assertThat(metrics.lines())
                .contains(
                        "ration_decisions_total{operation=\"consume\",outcome=\"refused\",resource=\"seats\",rule=\"\"} 1.0",
                        "ration_decisions_total{operation=\"rate-limit\",outcome=\"allowed\",resource=\"\",rule=\"/v1/*\"} 1.0",
                        "ration_decisions_total{operation=\"rate-limit\",outcome=\"refused\",resource=\"\",rule=\"/v1/* user=*\"} 1.0",
                        "ration_requests_total{operation=\"consume\",status=\"200\"} 2.0",
                        "ration_requests_total{operation=\"consume\",status=\"401\"} 1.0",
                        "ration_errors_total{code=\"no-policy\",operation=\"consume\"} 1.0");
        List<String> queries = new ArrayList<>(panelQueries());
        found("(?s)expr: >-(.*?)\n +for:", Files.readString(ALERTS)).forEach(alert -> queries.add(alert.group(1)));
        assertThat(queries).hasSizeGreaterThan(20).allSatisfy(query -> assertExposed(query, metrics));
    }

    @Test
    @ServerOnly
    void aGrpcCallIsTracedAndCountedToo() {
        var asked = new EnvoyCall.Asked(List.of(new EnvoyCall.Entry("k", "v")), null, null, false);
        try (var grpc = new GrpcCaller()) {
            for (String key : List.of(RationServer.SERVICE_KEY, "wrong")) {
                var metadata =
                        Map.of("authorization", "Bearer " + key, "x-request-id", "g", "traceparent", TRACE + "1");
                var head = grpc.head(grpcPort, new EnvoyCall("edge", List.of(asked), 1), metadata);
                assertThat(List.of(head.get("x-request-id"), head.get("traceparent")))
                        .containsExactly("g", TRACE + "1");
            }
        }

        assertThat(messages())
                .contains(
                        "POST /json was answered 200 requestId=g traceparent=" + TRACE + "1",
                        "POST /json was answered 401 unauthorized requestId=g traceparent=" + TRACE + "1");
        assertThat(target.caller(null).get("/q/metrics?jobs=false").text())
                .contains("ration_requests_total{operation=\"rate-limit\",status=\"401\"} 1.0");
    }

    @Test
    @ServerOnly
    void promtoolPassesATestOfEachAlertAndReadsEachQueryOfTheDashboard(@TempDir Path folder) throws IOException {
        Path tests = Project.file("shared/acceptance/src/test/resources/alerts-test.yml");
        Path rules = Files.writeString(
                folder.resolve("panels.yml"),
                panelQueries().stream()
                        .map(query -> "{record: panel, expr: '" + query.replace("$__rate_interval", "5m") + "'}")
                        .collect(joining(",\n", "groups: [{name: panels, rules: [", "]}]")));

        assertThat(promtool("test", "rules", tests.toString())).contains("SUCCESS");
        assertThat(promtool("check", "rules", "--lint=none", rules.toString())).contains("SUCCESS");
        assertThat(Files.readString(tests))
                .contains(found("alert: (\\w+)", Files.readString(ALERTS)).stream()
                        .map(alert -> "alertname: " + alert.group(1))
                        .toList());
    }

    /** Prometheus itself adds {@code up}, {@code instance} and {@code exported_job}. */
    private static void assertExposed(String query, String metrics) {
        for (MatchResult selector : found("((?:ration|jvm)_\\w+)(\\{[^}]*})?", query)) {
            String series = metrics.lines()
                    .filter(line -> line.matches(selector.group(1) + "[ {].*"))
                    .collect(joining("\n"));
            assertThat(series).as(selector.group(1)).isNotEmpty();
            for (MatchResult match : found("(\\w+)=~?\"([^\"]*)\"", String.valueOf(selector.group(2)))) {
                boolean appearsWithUse = match.group(1).matches("status|code");
                for (String value : match.group(2).split("\\|", -1)) {
                    assertThat(series).contains(match.group(1) + "=\"" + (appearsWithUse ? "" : value + '"'));
                }
            }
            for (MatchResult by : found("by \\(([^)]*)\\)", query)) {
                assertThat(by.group(1).split(", "))
                        .allMatch(label -> label.equals("instance") || series.contains(label + "=\""));
            }
        }
    }

    private static List<String> panelQueries() throws IOException {
        return Json.read(Files.readAllBytes(Project.file("docs/monitoring/dashboard.json")))
                .findValuesAsText("expr");
    }

    private static List<MatchResult> found(String pattern, String text) {
        return Pattern.compile(pattern).matcher(text).results().toList();
    }

    private static String promtool(String... arguments) {
        List<String> command = new ArrayList<>(List.of(Programs.find("promtool")));
        command.addAll(List.of(arguments));
        return Programs.run(command);
    }

    private Caller traced(String id, String traceparent) {
        return target.viewer().withHeader("X-Request-Id", id).withHeader("traceparent", traceparent);
    }

    /** The log may be JSON or text. */
    private List<String> messages() {
        return target.log()
                .lines()
                .map(line -> line.startsWith("{")
                        ? Json.read(line.getBytes(UTF_8)).path("message").asText()
                        : line.replaceFirst("^.*?\\) ", ""))
                .toList();
    }
}
