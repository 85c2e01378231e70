package dev.ration.admin;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.ration.table.Update;
import dev.ration.table.Versions;
import dev.ration.testkit.Answer;
import dev.ration.wiring.InProcess;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class VersionsTest {
    private final InProcess ration = InProcess.start();

    enum Thing {
        PLAN_POLICY(
                "/quota/policies",
                "policies",
                "resource=r&subjectType=user",
                "'resource':'r','subjectType':'user','limit':%d"),
        OWN_POLICY(
                "/quota/policies",
                "policies",
                "resource=r&subject=user:a",
                "'resource':'r','subject':'user:a','limit':%d"),
        /** Each write gives the resource another window. */
        REDEFINING_POLICY(
                "/quota/policies",
                "policies",
                "resource=r&subjectType=user",
                "'resource':'r','subjectType':'user','limit':%1$d,'window':'%1$dh'"),
        RULE("/rate-rules", "rules", "api=x", "'api':'x','limits':[{'limit':%d,'per':60}]");

        final String path;
        final String listed;
        final String query;
        final String fields;

        Thing(String path, String listed, String query, String fields) {
            this.path = path;
            this.listed = listed;
            this.query = query;
            this.fields = fields;
        }

        String body(int limit, long version) {
            return "{" + fields.formatted(limit) + (version == Versions.ANY ? "" : ",'version':" + version) + "}";
        }
    }

    @AfterEach
    void stop() {
        ration.close();
    }

    @ParameterizedTest
    @EnumSource
    void aPutWithAVersionReplacesOnlyThatVersionEvenAfterADeletion(Thing thing) {
        expectChanged(ration.put(thing.path, thing.body(1, 2)));
        long first = put(thing, 1, 0);
        expectChanged(ration.put(thing.path, thing.body(1, 0)));
        assertThat(put(thing, 1, first)).as("a write that changes nothing").isEqualTo(first);

        long second = put(thing, 2, first);
        expectChanged(ration.put(thing.path, thing.body(3, first)));
        long third = put(thing, 3, Versions.ANY);
        assertThat(stored(thing).get("version").asLong()).isEqualTo(third);

        ration.delete(thing.path + "?" + thing.query).expect(200);
        expectChanged(ration.put(thing.path, thing.body(4, third)));
        long again = put(thing, 1, 0);
        assertThat(List.of(first, second, third, again)).isSorted().doesNotHaveDuplicates();
        expectChanged(ration.put(thing.path, thing.body(4, first)));
        assertThat(ration.get("/audit").json().get("audit")).hasSize(5);
    }

    @ParameterizedTest
    @EnumSource
    void ofWritersWhoRaceWithOneVersionOneWins(Thing thing) {
        try (InProcess other = ration.another()) {
            long version = 0;
            for (int round = 0; round < 4; round++) {
                int from = 1 + 6 * round;
                long given = version;
                version = winner(
                        thing,
                        IntStream.range(from, from + 6)
                                .mapToObj(i -> (i % 2 == 0 ? ration : other)
                                        .send("PUT", thing.path, thing.body(i, given), Map.of()))
                                .toList());
            }
        }
    }

    @Test
    void aRedefinitionAndAPlainWriteOfOneVersionNeverBothWin() {
        long version = put(Thing.REDEFINING_POLICY, 1, 0);
        for (int round = 2; round < 22; round++) {
            String path = Thing.PLAN_POLICY.path;
            var redefining = ration.send("PUT", path, Thing.REDEFINING_POLICY.body(round, version), Map.of());
            // Each read lets the redefinition get a step further.
            IntStream.range(0, round / 2).forEach(i -> ration.get("/audit"));
            var plain = ration.send("PUT", path, Thing.PLAN_POLICY.body(100 + round, version), Map.of());
            version = winner(Thing.PLAN_POLICY, List.of(redefining, plain));
        }
    }

    @ParameterizedTest
    @EnumSource
    void aBatchWithOneStaleEntryWritesNothing(Thing thing) {
        long version = put(thing, 1, 0);
        String fresh = thing.body(2, 0).replace("'r'", "'s'").replace("'x'", "'y'");

        Answer answer = expectChanged(ration.put(thing.path, "[" + fresh + "," + thing.body(2, version + 1) + "]"));

        assertThat(answer.json().get("field").asText()).isEqualTo("[1].version");
        assertThat(stored(thing).get("version").asLong()).isEqualTo(version);
    }

    @ParameterizedTest
    @EnumSource
    void whatWasStoredWithoutAVersionHasTheFirst(Thing thing) {
        put(thing, 1, 0);
        var table = ration.ration().parts().table();
        Set<Long> seen = new HashSet<>();
        table.scan("", null, 1000).await().indefinitely().items().stream()
                .filter(item -> item.has("shadow") && seen.add(item.number(Versions.ATTRIBUTE)))
                .forEach(item -> table.update(new Update(item.key())
                                .remove(Versions.ATTRIBUTE)
                                .remove("entry"))
                        .await()
                        .indefinitely());

        assertThat(seen).hasSize(1);
        assertThat(put(thing, 2, Versions.FIRST)).isGreaterThan(Versions.FIRST);
        expectChanged(ration.put(thing.path, thing.body(3, Versions.FIRST)));
    }

    private long winner(Thing thing, List<CompletableFuture<Answer>> racing) {
        List<Answer> answers = racing.stream().map(CompletableFuture::join).toList();
        assertThat(answers).extracting(Answer::status).containsOnly(200, 409).containsOnlyOnce(200);
        JsonNode won = answers.stream()
                .filter(answer -> answer.status() == 200)
                .findAny()
                .orElseThrow()
                .json();
        assertThat(stored(thing)).isEqualTo(won);
        return won.get("version").asLong();
    }

    private long put(Thing thing, int limit, long version) {
        return ration.put(thing.path, thing.body(limit, version))
                .expect(200)
                .json()
                .get("version")
                .asLong();
    }

    private JsonNode stored(Thing thing) {
        JsonNode all = ration.get(thing.path).expect(200).json().get(thing.listed);
        assertThat(all).hasSize(1);
        return all.get(0);
    }

    private static Answer expectChanged(Answer answer) {
        assertThat(answer.expect(409).json().get("code").asText()).isEqualTo("changed");
        return answer;
    }
}
