package dev.ration.acceptance.client;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.ration.testkit.Caller;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the service does for the clients, seen over plain HTTP. */
class SharedArraysTest extends ClientFixture {
    private final Caller sharing = target.service().withHeader("Prefer", "wait=5, shared");

    @ParameterizedTest
    @ValueSource(strings = {"/quota/check", "/quota/consume"})
    void aBadDemandFailsOnlyItselfIfTheArrayIsShared(String path) {
        String good = "{\"subject\": \"%s\", \"resource\": \"%s\"}".formatted(subject, CALLS);
        String array = "[7, %s, {\"subject\": \"no-type\"}, {\"colour\": 1}, %s]".formatted(good, good);
        target.service().post(path, array).expect(400);
        assertThat(used(CALLS)).isZero();

        JsonNode answers = sharing.post(path, array).expect(200).json();
        assertThat(answers.valueStream().map(entry -> entry.path("code").asText()))
                .containsExactly("invalid", "", "invalid", "invalid", "");
        assertThat(answers.get(2).path("detail").asText()).startsWith("subject");
        assertThat(answers.get(4).fieldNames()).toIterable().containsExactly("allowed", "standings");
        assertThat(used(CALLS)).isEqualTo(path.endsWith("consume") ? 2 : 0);
        assertThat(sharing.post(path, "[7]").expect(200).json().findValuesAsText("status"))
                .containsExactly("400");
    }

    @Test
    void aBadRateCallFailsOnlyItselfAndARefusalSaysHowLongItLasts() {
        target.admin().put("/rate-rules", """
                [{"api": "shared/log", "limits": [{"limit": 1, "per": "1h", "algorithm": "sliding-log"}]},
                 {"api": "shared/slots", "limits": [{"limit": 1, "algorithm": "concurrency"}]}]""").expect(200);
        String log = "{\"subject\": \"%s\", \"api\": \"shared/log\"}".formatted(subject);
        String slots = log.replace("/log", "/slots");
        assertThat(sharing.post("/rateLimit/reserve", slots).expect(201).json().has("name"))
                .isTrue();

        JsonNode answers = sharing.post(
                        "/rateLimit",
                        List.of(log, "{\"ip\": \"nowhere\"}", log, slots).toString())
                .expect(200)
                .json();
        assertThat(answers.valueStream().map(entry -> entry.path("code").asText()))
                .containsExactly("", "invalid", "rate-limited", "rate-limited");
        assertThat(answers.valueStream()
                        .map(entry -> entry.path("rememberMillis").asInt(-1)))
                .containsExactly(-1, -1, 1000, -1);
        sharing.post("/rateLimit", "[7]").expect(200);
    }

    @ParameterizedTest
    @CsvSource({
        "count, 1000, false, 10",
        "count, 99, false, 0",
        "count, 15000000000, false, 150000000",
        "bytes, 15000000000, false, 100000000",
        "bytes, '\"unlimited\"', false, null",
        "bytes, 1000, true, null"
    })
    void aStandingStatesItsAllowance(String unit, String limit, boolean shadow, String allowance) {
        String names = "\"subject\": \"%s\", \"resource\": \"allowance-%s\"".formatted(subject, unit);
        target.admin()
                .put(
                        "/quota/policies",
                        "{%s, \"unit\": \"%s\", \"limit\": %s, \"shadow\": %s}".formatted(names, unit, limit, shadow))
                .expect(200);
        assertThat(sharing.post("/quota/check", "{" + names + "}")
                        .expect(200)
                        .json()
                        .findValuesAsText("allowance"))
                .containsExactly(allowance);
    }
}
