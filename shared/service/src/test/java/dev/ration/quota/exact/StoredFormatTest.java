package dev.ration.quota.exact;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.ration.flow.Time;
import dev.ration.quota.QuotaFixture;
import dev.ration.table.Key;
import dev.ration.table.TableKeys;
import dev.ration.table.Update;
import dev.ration.wire.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

/** What a release stored must open in every later one. The tables here were written by the release of their format, and are never regenerated. */
class StoredFormatTest extends QuotaFixture {
    @Test
    void aTableOfFormat1OpensWhole() throws IOException {
        load("format-1.jsonl");
        ration.time().advance(Time.MINUTE);

        has(standing("user:ana"), "limit=1100 used=1155 reserved=20 state=grace graceEndsAt=2027-03-13T12:00:00Z");
        has(
                ration.get("/quota/subjects?subject=user:ana"),
                200,
                "parent=org:acme plan=pro email=ana@example.com anchor=2027-01-31");
        has(ration.get("/quota/grants?subject=user:ana"), 200, "grants/0/reason=launch");
        has(
                ration.post("/quota/check", "{'subject':'user:ana','resource':'calls'}"),
                200,
                "used=12 limit=50 resetsAt=2027-03-30T22:00:00Z");
        has(ration.get("/quota/history?subject=user:ana&resource=storage"), 200, "history/0/used=1155");
        has(ration.get("/rateLimit/ana/search"), 200, "limit=7");
        assertThat(notifications("user:ana")).containsExactly("threshold 80", "threshold 100", "grace-started");
        assertThat(ration.get("/quota/policies").json().get("policies")).hasSize(3);
        assertThat(ration.get("/audit").json().get("audit")).hasSize(6);

        has(ask("consume", "user:ana", 1150, "'idempotencyKey':'k'"), 200, "used=1155");
        has(
                ration.post("/quota/events", "[{'id':'e','subject':'user:ana','resource':'storage','amount':5}]"),
                202,
                "duplicates=1");
        has(act("open", "commit", ""), 200, "used=1175 reserved=0");
        has(act("r57", "commit", ""), 200, "used=1176 reserved=57");
        ration.time().advance(Time.HOUR);
        expire();
        has(standing("org:acme"), "used=1176 reserved=0");
    }

    @Test
    void aPolicyOfFormat1InheritsNothingAndItsAccountsAreSwept() throws IOException {
        load("format-1.jsonl");
        ration.time().advance(Time.MINUTE);
        expire();
        ration.put("/quota/policies", "{'resource':'calls','subjectType':'user','limit':1,'mode':'soft'}")
                .expect(200);
        has(ration.post("/quota/check", "{'subject':'user:ana','resource':'calls'}"), 200, "available=38");

        ration.put("/quota/policies", "{'resource':'calls','subjectType':'org','limit':1,'thresholds':[]}")
                .expect(200);
        expire();
        assertThat(notifications("org:acme")).containsExactly("grace-started");
    }

    @Test
    void aTableOfFormat1IsIndexedForReportsAndSearch() throws IOException {
        load("format-1.jsonl");
        ration.time().advance(Time.MINUTE);
        expire();

        has(
                ration.get("/quota/report?resource=storage&parent=org:acme"),
                200,
                "accounts/0/subject=user:ana accounts/0/used=1155 accounts/0/limit=1100");
        has(ration.get("/quota/subjects?search=ANA@"), 200, "subjects/0/subject=user:ana");
    }

    private void load(String name) throws IOException {
        ration.ration().parts().table().delete(TableKeys.UPGRADE_BEGUN).await().indefinitely();
        for (String line : Files.readAllLines(Path.of("src/test/resources", name))) {
            JsonNode item = Json.read(line.getBytes(UTF_8));
            Update update =
                    new Update(new Key(item.get("pk").asText(), item.get("sk").asText()));
            item.properties().stream()
                    .filter(field -> !field.getKey().matches("pk|sk"))
                    .forEach(field -> {
                        JsonNode value = field.getValue();
                        update.set(
                                field.getKey(),
                                value.isNumber()
                                        ? (Object) value.asLong()
                                        : value.isBoolean() ? (Object) value.asBoolean() : value.asText());
                    });
            ration.ration().parts().table().update(update).await().indefinitely();
        }
    }
}
