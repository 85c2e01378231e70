package dev.ration.acceptance.client;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.ration.acceptance.Target;
import dev.ration.testkit.RationServer;
import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import java.util.stream.Stream;

/** One run of a scenario of {@code shared/clients/scenarios.yaml}, whose head explains the steps. */
final class Scenario {
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    private final String id = UUID.randomUUID().toString();
    private final String me = "scenario:" + id;
    private final Target target;
    private final Relay relay;
    private final Driver driver;
    private int requestsBefore;

    Scenario(Target target, Relay relay, Driver driver) {
        this.target = target;
        this.relay = relay;
        this.driver = driver;
    }

    void run(JsonNode scenario) throws IOException, InterruptedException {
        driver.open(
                relay.uri(),
                scenario.path("key").asText(RationServer.SERVICE_KEY),
                Duration.ofMillis(scenario.path("timeoutMillis").asLong(PATIENCE.toMillis())));
        String steps = (scenario.isArray() ? scenario : scenario.required("steps")).toString();
        for (JsonNode step : new ObjectMapper()
                .readTree(steps.replace("$me", me)
                        .replace("$other", me + "-other")
                        .replace("$id", id))) {
            // A client may report in the background, so a standing is waited for.
            boolean patient = step.has("until") || step.has("standing");
            long deadline = System.nanoTime() + (patient ? PATIENCE.toNanos() : 0);
            while (!passes(step, deadline)) {
                Thread.sleep(20);
            }
        }
    }

    private boolean passes(JsonNode step, long deadline) throws IOException, InterruptedException {
        try {
            take(step);
            return true;
        } catch (AssertionError e) {
            if (System.nanoTime() - deadline >= 0) {
                throw e;
            }
            return false;
        }
    }

    private void take(JsonNode step) throws IOException, InterruptedException {
        String kind = step.fieldNames().next();
        JsonNode value = step.get(kind);
        switch (kind) {
            case "call" -> call(Stream.of(step));
            case "together" -> call(value.valueStream());
            case "network" -> {
                relay.set(Relay.Mode.valueOf(
                        value.asText().toUpperCase(Locale.ROOT).replace('-', '_')));
                requestsBefore = relay.requests();
            }
            case "requests" ->
                assertThat(relay.requests() - requestsBefore).as("requests").isLessThanOrEqualTo(value.asInt());
            case "standing" -> {
                ObjectNode look = JsonNodeFactory.instance.objectNode();
                look.put("subject", step.path("subject").asText(me))
                        .put("amount", 0)
                        .set("resource", value);
                expect(
                        step,
                        target.service()
                                .post("/quota/check", look.toString())
                                .expect(200)
                                .json());
            }
            case "admin" -> {
                String[] request = value.asText().split(" ", 2);
                String body = step.has("with") ? step.get("with").toString() : null;
                target.admin().send(request[0], request[1], body).expect(200);
            }
            case "waitMillis" -> Thread.sleep(value.asLong());
            default -> throw new IllegalArgumentException("There is no step " + kind);
        }
    }

    private void call(Stream<JsonNode> steps) {
        List<JsonNode> calls = steps.flatMap(
                        step -> Collections.nCopies(step.path("times").asInt(1), step).stream())
                .toList();
        calls.forEach(call -> call.withObjectProperty("with"));
        List<JsonNode> results = driver.run(calls);
        assertThat(results).hasSameSizeAs(calls);
        for (int i = 0; i < calls.size(); i++) {
            expect(calls.get(i), results.get(i));
        }
    }

    private static void expect(JsonNode step, JsonNode result) {
        assertThat(!step.has("expect") || has(result, step.get("expect")))
                .withFailMessage("%s gave %s", step, result)
                .isTrue();
    }

    /** An object may have further fields, and a list further entries. */
    private static boolean has(JsonNode actual, JsonNode expected) {
        if (expected.isObject()) {
            return expected.propertyStream().allMatch(field -> has(actual.path(field.getKey()), field.getValue()));
        }
        if (expected.isArray()) {
            return expected.valueStream().allMatch(entry -> actual.valueStream().anyMatch(each -> has(each, entry)));
        }
        return actual.isValueNode() && actual.asText().equals(expected.asText());
    }
}
