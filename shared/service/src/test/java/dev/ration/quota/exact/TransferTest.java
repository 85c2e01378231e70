package dev.ration.quota.exact;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ration.quota.QuotaFixture;
import dev.ration.testkit.Answer;
import dev.ration.wiring.InProcess;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class TransferTest extends QuotaFixture {
    @BeforeEach
    void twoColleagues() {
        limit("user", 800);
        limit("org", 1000);
        parent("user:a", "org:o");
        parent("user:b", "org:o");
        ask("consume", "user:a", 700).expect(200);
    }

    @Test
    void aSharedAncestorDoesNotChangeAndCannotRefuse() {
        limit("org", 100);
        has(transfer("user:a", "user:b", 600), 200, "allowed=true from/used=100 to/used=600 to/standings/1/used=700");
        assertThat(usedBy("user:a", "user:b", "org:o")).containsExactly(100L, 600L, 700L);
    }

    @Test
    void theReceiverAndItsOtherAncestorsRefuseAndNothingMoves() {
        ask("consume", "user:b", 300).expect(200);
        has(transfer("user:a", "user:b", 501), 429, "subject=user:b shortfall=1 available=500");
        parent("user:c", "org:p");
        ask("consume", "org:p", 900).expect(200);
        has(transfer("user:a", "user:c", 101), 429, "subject=org:p shortfall=1");
        transfer("user:a", "user:c", 100).expect(200);
        assertThat(usedBy("user:a", "user:b", "user:c", "org:o", "org:p"))
                .containsExactly(600L, 300L, 100L, 900L, 1000L);
    }

    @Test
    void aSenderGivesOnlyWhatIsItsOwn() {
        has(transfer("user:a", "user:b", 701), 422, "code=exceeds-usage");
        has(transfer("org:o", "user:b", 1), 422, "code=exceeds-usage");
        assertThat(usedBy("user:a", "user:b", "org:o")).containsExactly(700L, 0L, 700L);
    }

    @Test
    void betweenASubjectAndItsFullAncestorOnlyTheOwnerChanges() {
        limit("org", 700);
        has(transfer("user:a", "org:o", 500), 200, "from/used=200 to/used=700");
        has(transfer("org:o", "user:b", 300), 200, "from/used=700 to/used=300");
        has(ask("free", "org:o", 999), 200, "used=500");
    }

    @Test
    void aRepeatMovesNothingEvenWhenTheSenderIsEmpty() {
        String body = "{'from':'user:a','to':'user:b','resource':'storage','amount':700";
        has(ration.post("/quota/transfer", body + ",'idempotencyKey':'k'}"), 200, "to/used=700");
        has(
                ration.send("POST", "/quota/transfer", body + "}", Map.of("idempotency-key", "k"))
                        .join(),
                200,
                "to/used=700");
        has(
                ration.post("/quota/transfer", body.replace("user:b", "user:c") + ",'idempotencyKey':'k'}"),
                422,
                "code=id-reused");
    }

    @Test
    void itemsMoveTogetherOrNotAtAll() {
        ration.put("/quota/policies", "{'resource':'files','subjectType':'user','limit':3}")
                .expect(200);
        ration.post("/quota/consume", "{'subject':'user:a','resource':'files','amount':2}")
                .expect(200);
        String body =
                "{'from':'user:a','to':'user:b','items':[{'resource':'storage','amount':%d},{'resource':'files','amount':2}]}";
        has(ration.post("/quota/transfer", body.formatted(701)), 422, "code=exceeds-usage");
        has(
                ration.post("/quota/transfer", body.formatted(70)),
                200,
                "to/used=70 to/standings/2/used=2 from/standings/2/used=0");
    }

    @Test
    void transfersBothWaysAtOnceLoseNothingAndPassNoLimit() {
        ask("consume", "user:b", 300).expect(200);
        List<Answer> answers = atOnce(
                40, "/quota/transfer", i -> i % 4 == 0 ? body("user:b", "user:a", 40) : body("user:a", "user:b", 40));
        long moved = 0;
        for (int i = 0; i < answers.size(); i++) {
            assertThat(answers.get(i).status()).isIn(200, 422, 429);
            moved += answers.get(i).status() != 200 ? 0 : i % 4 == 0 ? -40 : 40;
        }
        assertThat(usedBy("user:a", "user:b", "org:o")).containsExactly(700 - moved, 300 + moved, 1000L);
        assertThat(used("user:b")).isBetween(340L, 800L);
    }

    @Test
    void aProcessThatCachedTheOldParentMovesUsageToTheNewOne() {
        try (InProcess other = ration.another()) {
            other.post("/quota/transfer", body("user:a", "user:b", 10)).expect(200);
            parent("user:b", "org:p");
            other.post("/quota/transfer", body("user:a", "user:b", 5)).expect(200);
        }
        assertThat(usedBy("org:o", "org:p")).containsExactly(685L, 15L);
    }

    @Test
    void aWindowOrOneSubjectOnBothSidesIsRefusedByName() {
        ration.put("/quota/policies", "{'resource':'calls','subjectType':'user','limit':3,'window':'day'}")
                .expect(200);
        has(
                ration.post("/quota/transfer", body("user:a", "user:b", 1).replace("storage", "calls")),
                422,
                "code=not-a-level");
        has(transfer("user:a", "user:a", 1), 400, "code=invalid");
    }

    private Answer transfer(String from, String to, long amount) {
        return ration.post("/quota/transfer", body(from, to, amount));
    }

    private static String body(String from, String to, long amount) {
        return "{'from':'%s','to':'%s','resource':'storage','amount':%d}".formatted(from, to, amount);
    }

    private List<Long> usedBy(String... subjects) {
        return Stream.of(subjects).map(this::used).toList();
    }
}
