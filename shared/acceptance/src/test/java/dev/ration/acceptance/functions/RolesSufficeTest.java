package dev.ration.acceptance.functions;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.ration.wire.Operation;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Gives every function real work, so that each DynamoDB call it needs is held against its role. */
@FunctionsOnly
class RolesSufficeTest {
    private final Functions functions = Functions.alone();

    @AfterEach
    void stop() {
        functions.close();
    }

    @Test
    void aSubjectsWholeLifeNeedsNoCallThatTheRolesForbid() {
        setUpLimits();
        useExactResources();
        useFastResources();
        call(
                "POST",
                "/quota/grants",
                "{'subject':'user:a','resource':'disk','amount':5,'validFor':'1d','reason':'r'}",
                201);
        call("POST", "/quota/corrections", "{'subject':'user:a','resource':'disk','used':90,'reason':'r'}", 200);
        call("POST", "/quota/corrections", "{'subject':'user:a','resource':'calls','used':9,'reason':'r'}", 200);
        call("POST", "/quota/import", "[{'subject':'user:new','parent':'org:b','usage':{'disk':1,'calls':1}}]", 200);
        call("PUT", "/quota/subjects", "{'subject':'user:a','parent':'org:b'}", 200);
        Operation.jobs().forEach(job -> functions.runJob(job.keyword()));

        assertThat(call("GET", "/quota/usage?subject=user:a", "", 200).findValuesAsText("used"))
                .containsExactlyInAnyOrder("90", "9");
        assertThat(call("GET", "/quota/history?subject=user:a&resource=calls", "", 200)
                        .path("history"))
                .isNotEmpty();
        call("GET", "/quota/notifications?subject=user:a", "", 200);
        call("GET", "/quota/reservations?subject=user:a", "", 200);
        call("DELETE", "/quota/subjects?subject=user:a", "", 200);
        assertThat(Operation.values())
                .allMatch(function -> !functions.account().actionsOf(function).isEmpty());
    }

    @Test
    void lanesGraceAndOverdueHoldsNeedNoCallThatTheRolesForbid() {
        String disk = "{'subject':'org:o','resource':'disk','amount':%d%s}";
        call("PUT", "/quota/policies", "{'resource':'disk','subjectType':'org','limit':1000}", 200);
        call("POST", "/quota/reserve", disk.formatted(300, ",'ttl':'1s'"), 201);
        for (int i = 0; i < 70; i++) {
            call("POST", "/quota/reserve", disk.formatted(10, ",'id':'r" + i + "'"), 201);
        }
        await().untilAsserted(() -> call("POST", "/quota/consume", disk.formatted(300, ""), 200));
        call("POST", "/quota/reservations/r69/extend", "{'ttl':'1h'}", 200);
        call("POST", "/quota/reservations/r68/release", "", 200);
        call("POST", "/quota/reservations/r67/commit", "{'force':true,'amount':500}", 200);
        call("PUT", "/quota/policies", "{'resource':'disk','subjectType':'org','limit':100}", 200);
        call("POST", "/quota/check", disk.formatted(1, ""), 200);
        call("GET", "/quota/history?subject=org:o&resource=disk", "", 200);
        call("GET", "/quota/reservations?subject=org:o", "", 200);
        call("POST", "/quota/free", disk.formatted(750, ""), 200);
        functions.runJob("expire");

        JsonNode usage = call("GET", "/quota/usage?subject=org:o", "", 200).at("/usage/0");
        assertThat(usage.path("used").asLong()).isEqualTo(50);
        assertThat(usage.path("reserved").asLong()).isEqualTo(680);
        assertThat(call("GET", "/quota/notifications?subject=org:o", "", 200).findValuesAsText("type"))
                .contains("grace-started");
    }

    private void setUpLimits() {
        call("PUT", "/quota/policies", """
                [{'resource':'disk','subjectType':'user','limit':100},
                 {'resource':'calls','subjectType':'user','limit':10,'window':'3650d'}]""", 200);
        call("PUT", "/quota/subjects", "{'subject':'user:a','parent':'org:a'}", 200);
        for (String algorithm : List.of("fixed-window", "sliding-log", "sliding-window", "token-bucket")) {
            call(
                    "PUT",
                    "/rate-rules",
                    "{'api':'%1$s','limits':[{'limit':5,'per':'1h','algorithm':'%1$s'}]}".formatted(algorithm),
                    200);
            assertThat(call("GET", "/rateLimit/a/" + algorithm, "", 200)
                            .path("degraded")
                            .asBoolean())
                    .isFalse();
        }
    }

    private void useExactResources() {
        for (String id : List.of("kept", "dropped")) {
            call("POST", "/quota/reserve", "{'id':'" + id + "','subject':'user:a','resource':'disk','amount':45}", 201);
        }
        call("POST", "/quota/reserve", "{'subject':'user:a','resource':'disk','amount':45}", 429);
        call("POST", "/quota/reservations/kept/extend", "{'ttl':'1h'}", 200);
        call("POST", "/quota/reservations/kept/commit", "", 200);
        call("POST", "/quota/reservations/dropped/release", "", 200);
        call("POST", "/quota/consume", "{'subject':'user:a','resource':'disk','amount':45}", 200);
        call("POST", "/quota/free", "{'subject':'user:a','resource':'disk','amount':5}", 200);
        call("POST", "/quota/transfer", "{'from':'user:a','to':'user:b','resource':'disk','amount':5}", 200);
    }

    private void useFastResources() {
        String event = "{'id':'%s','subject':'user:a','resource':'calls','amount':2}";
        call("POST", "/quota/consume", "{'subject':'user:a','resource':'calls','amount':4,'idempotencyKey':'k'}", 200);
        call("POST", "/quota/events", "[" + event.formatted("sent") + "]", 202);
        functions
                .invoke(Operation.AGGREGATE, Events.kinesis("shard", 1, Instant.now(), event.formatted("streamed")))
                .result();
        assertThat(call("POST", "/quota/check", "{'subject':'user:a','resource':'calls'}", 200)
                        .path("used")
                        .asLong())
                .isEqualTo(8);
        functions.runJob("flush");
    }

    private JsonNode call(String method, String path, String body, int status) {
        return functions
                .admin()
                .send(method, path, body.isEmpty() ? null : body.replace('\'', '"'))
                .expect(status)
                .json();
    }
}
