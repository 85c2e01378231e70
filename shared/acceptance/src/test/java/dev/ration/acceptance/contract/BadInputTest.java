package dev.ration.acceptance.contract;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.util.RawValue;
import dev.ration.acceptance.ServerOnly;
import dev.ration.acceptance.Target;
import dev.ration.problem.Problem;
import dev.ration.testkit.Answer;
import dev.ration.testkit.Caller;
import dev.ration.testkit.RationServer;
import dev.ration.wire.Role;
import dev.ration.wire.Route;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Spoils the example of every route in every way, on a server that holds what the good examples wrote. */
@ServerOnly
class BadInputTest {
    /** Wrong for every field, whatever its type. */
    private static final List<String> BAD_VALUES =
            List.of("{\"x\": 1}", "[[]]", "\"a\\u0000b\"", "\"\\ud83d\"", '"' + "9".repeat(20_000) + '"');

    private static final List<String> BAD_NUMBERS = List.of("-1", "1.5", "1e999999999", "9007199254740993", "true");
    private static final List<String> STATE = List.of(
            "/audit",
            "/quota/policies",
            "/rate-rules",
            "/jobs",
            "/quota/subjects?subject=user:ana",
            "/quota/grants?subject=user:ana",
            "/quota/reservations/upload-7");

    private static Target ration;
    private static JsonNode document;
    private static List<Example> examples;

    private final SoftAssertions all = new SoftAssertions();
    private Map<String, JsonNode> before;

    @BeforeAll
    static void start() {
        ration = Target.start(Map.of("RATION_TABLE", "bad-input"));
        document = Example.document(ration);
        examples = Example.all(document);
        // The reservations stay held, so that a bad commit or release that went through would show.
        examples.stream()
                .filter(example -> !example.toString().matches("DELETE .*|.*/(commit|release)"))
                .forEach(example ->
                        assertThat(example.send(ration.admin()).status()).isBetween(200, 299));
    }

    @AfterAll
    static void stop() {
        ration.close();
    }

    @BeforeEach
    void look() {
        before = state();
    }

    @AfterEach
    void nothingChangedAndNoKeyWasLogged() {
        state().forEach((name, now) -> all.assertThat(now).as(name).isEqualTo(before.getOrDefault(name, now)));
        all.assertThat(ration.log()).doesNotContain("key-for-tests", "Exception");
        all.assertAll();
    }

    @Test
    void aBodyThatIsNotJsonOrIsPastALimitIsRefused() {
        Map<String, String> causes = Map.of(
                "{\"subject\": ",
                "not valid JSON",
                "{'subject': 1}",
                "not valid JSON",
                "{} {}",
                "not valid JSON",
                "{\"a\": \"\u00ff\"}",
                "not valid JSON",
                "{\"a\": 1, \"a\": 2}",
                "Duplicate field 'a'",
                "[".repeat(500_000),
                "nests more than",
                "{\"a\": " + "9".repeat(900_000) + "}",
                "too long",
                " ".repeat(1_000_001),
                "larger than 1000000 bytes",
                "null",
                "The body must be an",
                "[" + "{},".repeat(1000) + "{}]",
                "The body ");
        for (Example example : examples) {
            if (example.method().startsWith("P")) {
                causes.forEach((body, cause) -> expectRefusal(
                        example + " " + Problem.quote(body),
                        ration.admin().sendBytes(example.method(), example.target(), body.getBytes(ISO_8859_1)),
                        cause));
            }
        }
    }

    @Test
    void aFieldThatIsUnknownOrOfTheWrongKindIsNamed() {
        for (Example example : examples) {
            if (example.body() != null) {
                spoil(example, JsonPointer.empty());
            }
        }
    }

    @Test
    void aQueryThatIsUnknownRepeatedOrUnreadableIsRefused() {
        for (Example example : examples) {
            expectRefusal(example.withParameter("tpyo", "1"), "tpyo");
            expectRefusal(example.withParameter("a", "1&a=2"), "twice");
            expectRefusal(example.withParameter("a", "%FF"), "not percent-encoded UTF-8");
            for (String name : example.query().keySet()) {
                expectRefusal(example.withParameter(name, "a%00b"), name);
                expectRefusal(example.withParameter(name, "9".repeat(5000)), name);
            }
            if (document.at(example.pointer() + "/parameters").toString().contains("/next")) {
                // With a subject, this route reads one profile and has no pages.
                Example listing = example.path().equals("/quota/subjects")
                        ? new Example("GET", example.path(), Map.of(), null, example.pointer())
                        : example;
                expectRefusal(listing.withParameter("next", "not-a-token"), "next");
            }
        }
    }

    @Test
    void aPathValueThatIsUnreadableIsRefused() {
        for (Route route : Route.values()) {
            if (route.path().contains("{")) {
                Map.of("%FF", "%FF", "a%00b", "must", "a".repeat(5000), "must").forEach((value, cause) -> {
                    String path = route.path().replaceAll("\\{\\w+}", value);
                    Answer answer =
                            ration.admin().send(route.method(), path, route == Route.EXTEND ? "{\"ttl\": 60}" : null);
                    expectRefusal(route + " " + Problem.quote(value), answer, route == Route.RUN_JOB ? "\"" : cause);
                });
            }
        }
    }

    @Test
    void aKeyThatIsRefusedIsNotRepeated() {
        for (Example example : examples) {
            expectRefusal(example.toString(), example.send(ration.caller("wrong-key-for-tests")), "not known");
            Caller unprefixed = ration.caller(null).withHeader("Authorization", RationServer.ADMIN_KEY);
            expectRefusal(example.toString(), example.send(unprefixed), "Bearer KEY");
            if (!Route.match(example.method(), example.path()).route().admits(Role.VIEWER)) {
                expectRefusal(example.toString(), example.send(ration.viewer()), "may not");
            }
        }
    }

    /** Sends the example once for each way to spoil each field at or below a place in its body. */
    private void spoil(Example example, JsonPointer place) {
        // The entries of Envoy's call are whatever its own caller sent, so no text is wrong there.
        if (place.toString().matches("/descriptors/\\d+/entries")) {
            return;
        }
        JsonNode node = example.body().at(place);
        if (node.isArray()) {
            spoil(example, place.appendIndex(node.size() - 1));
        } else if (node.isObject()) {
            expectRefusal(with(example, place, "tpyo", "1"), "tpyo");
            node.forEachEntry((name, value) -> {
                BAD_VALUES.forEach(bad -> expectRefusal(with(example, place, name, bad), name));
                // To the rate limiter an empty value is one that is left out.
                if (!List.of("/rateLimit", "/rateLimit/reserve").contains(example.path())) {
                    expectRefusal(with(example, place, name, "\"\""), name);
                }
                if (value.isNumber()) {
                    BAD_NUMBERS.forEach(bad -> expectRefusal(with(example, place, name, bad), name));
                }
                spoil(example, place.appendProperty(name));
            });
        }
    }

    private static Example with(Example example, JsonPointer place, String name, String json) {
        JsonNode body = example.body().deepCopy();
        ((ObjectNode) body.at(place)).putRawValue(name, new RawValue(json));
        return example.withBody(body);
    }

    private void expectRefusal(Example example, String cause) {
        expectRefusal(
                "%s %.300s".formatted(example.method() + " " + Problem.quote(example.target()), example.body()),
                example.send(ration.admin()),
                cause);
    }

    private void expectRefusal(String call, Answer answer, String cause) {
        boolean named = answer.status() / 100 == 4
                && "application/problem+json".equals(answer.header("Content-Type"))
                && answer.json().path("detail").asText().contains(cause);
        // One bad event is rejected by itself, in a 202.
        named |= answer.status() == 202
                && answer.json().at("/rejected/0/detail").asText().contains(cause);
        all.assertThat(named && answer.text().length() < 1000 && !answer.text().contains("key-for-tests"))
                .overridingErrorMessage("%s should be briefly refused for %s, but got %.300s", call, cause, answer)
                .isTrue();
    }

    /** A standing is filed under its window, since one that ends during the test rightly starts again. */
    private static Map<String, JsonNode> state() {
        Map<String, JsonNode> state = new HashMap<>();
        STATE.forEach(
                path -> state.put(path, ration.viewer().get(path).expect(200).json()));
        // A backlog ages, and a job falls overdue, by itself.
        state.get("/jobs")
                .findParents("backlogSeconds")
                .forEach(job -> ((ObjectNode) job).remove(List.of("backlogSeconds", "overdue")));
        for (String subject : List.of("user:ana", "project:p1")) {
            for (JsonNode standing : ration.viewer()
                    .get("/quota/usage?subject=" + subject)
                    .json()
                    .get("usage")) {
                state.put(subject + standing.get("resource") + standing.get("resetsAt"), standing);
            }
        }
        return state;
    }
}
