package dev.ration.acceptance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.ration.acceptance.functions.Packaging;
import dev.ration.testkit.Answer;
import dev.ration.testkit.Dynalite;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;

class ExactQuotaTest {
    private final Quota quota = Quota.on(Target.shared().admin());

    @Test
    void ofThreeRacingUploadsOneIsHeldAndTwoAreToldHowShortTheyAre() {
        quota.limit("user", "50 MB");
        List<Answer> answers = Quota.atOnce(3, i -> quota.send("reserve", "user:a", 40_000_000));
        assertThat(answers).extracting(Answer::status).containsExactlyInAnyOrder(201, 429, 429);
        assertThat(answers).filteredOn(answer -> answer.status() == 429).allSatisfy(refusal -> {
            assertThat(refusal.json().get("shortfall").asLong()).isEqualTo(30_000_000);
            assertThat(refusal.header("Content-Type")).startsWith("application/problem+json");
        });
    }

    @Test
    void theHoldsOfCallersWhoVanishedGiveWayWithNoJob() {
        quota.limit("user", 100);
        Instant last = IntStream.range(0, 10)
                .mapToObj(i -> Instant.parse(quota.ask("reserve", "user:a", 10, "'ttl':1")
                        .expect(201)
                        .json()
                        .get("expiresAt")
                        .asText()))
                .reduce((earlier, later) -> later)
                .orElseThrow();
        await().until(() -> Instant.now().isAfter(last));
        JsonNode held = quota.ask("reserve", "user:a", 100).expect(201).json();
        assertThat(List.of(held.get("used").asLong(), held.get("reserved").asLong()))
                .containsExactly(0L, 100L);
    }

    @Test
    void aPartialCommitIsFinal() {
        String id = quota.limit("user", 1000).reserve("user:a", 220);
        quota.act(id, "extend", "{'ttl':'1h'}").expect(200);
        quota.act(id, "commit", "{'amount':55}").expect(200);
        quota.act(id, "release", "").expect(409);
        quota.act(id, "commit", "{'amount':0}").expect(422);
        assertThat(quota.used("user:a")).isEqualTo(55);
        assertThat(quota.admin()
                        .get("/quota/reservations/" + id)
                        .json()
                        .get("status")
                        .asText())
                .isEqualTo("committed");
    }

    @Test
    void aReleaseGivesTheRoomBack() {
        quota.act(quota.limit("user", 10).reserve("user:a", 10), "release", "").expect(200);
        assertThat(quota.ask("check", "user:a", 10).json().get("allowed").asBoolean())
                .isTrue();
    }

    @Test
    void overlappingFreesWithOneKeyFreeOnceAndUsageStopsAtZero() {
        quota.limit("user", 100).ask("consume", "user:a", 50).expect(200);
        Quota.atOnce(2, i -> quota.send("free", "user:a", 20, "'idempotencyKey':'k'"))
                .forEach(answer -> answer.expect(200));
        assertThat(quota.used("user:a")).isEqualTo(30);
        assertThat(quota.ask("free", "user:a", 31)
                        .expect(200)
                        .json()
                        .get("used")
                        .asLong())
                .isZero();
    }

    @Test
    void twoFreesOfTheSameTenTakeTenOffTheOrganisation() {
        quota.limit("org", 1000).parent("org:o", "user:a", "user:b");
        quota.ask("consume", "user:a", 10).expect(200);
        quota.ask("consume", "user:b", 90).expect(200);
        Quota.atOnce(2, i -> quota.send("free", "user:a", 10)).forEach(answer -> answer.expect(200));
        assertThat(List.of(quota.used("user:a"), quota.used("org:o"))).containsExactly(0L, 90L);
    }

    @Test
    void aForcedCommitPastItsHoldIsChargedOnce() {
        String id = quota.limit("user", 1000).reserve("user:a", 1000);
        IntStream.range(0, 2)
                .forEach(i ->
                        quota.act(id, "commit", "{'amount':1200,'force':true}").expect(200));
        assertThat(quota.standing("user:a").toString()).contains("\"used\":1200,", "\"reserved\":0,");
    }

    @Test
    void anOrganisationRefusesInItsOwnNameAndNobodyIsCharged() {
        quota.limit("user", 10).limit("org", 2).parent("org:o", "user:a");
        JsonNode refusal = quota.ask("consume", "user:a", 5).expect(429).json();
        assertThat(refusal.get("subject").asText()).isEqualTo(quota.subject("org:o"));
        assertThat(refusal.get("shortfall").asLong()).isEqualTo(3);
        assertThat(Stream.of("user:a", "org:o").map(quota::standing))
                .allMatch(standing ->
                        standing.get("used").asLong() + standing.get("reserved").asLong() == 0);
    }

    @Test
    void contentionNeverReadsAsOverQuota() {
        quota.limit("user", 10)
                .limit("org", 1000)
                .parent(
                        "org:o",
                        IntStream.range(0, 20).mapToObj(i -> "user:" + i).toArray(String[]::new));
        Quota.atOnce(100, i -> quota.send("consume", "user:" + i % 20, 2)).forEach(answer -> answer.expect(200));
        assertThat(quota.used("org:o")).isEqualTo(200);
    }

    @Test
    void largeFiguresComeBackDigitForDigit() {
        quota.limit("user", 987654321987654L);
        assertThat(quota.ask("consume", "user:a", 987654321987653L).expect(200).text())
                .contains("\"limit\":987654321987654,", "\"used\":987654321987653,", "\"remaining\":1,");
        assertThat(quota.ask("consume", "user:a", "9007199254740993")
                        .expect(400)
                        .json()
                        .get("field")
                        .asText())
                .isEqualTo("amount");
    }

    @Test
    void theIdempotencyKeyHeaderIsTheSameKeyAsTheField() {
        quota.limit("user", 10)
                .ask("consume", "user:a", 6, "'idempotencyKey':'k'")
                .expect(200);
        Quota keyed = quota.through(quota.admin().withHeader("Idempotency-Key", "k"));
        assertThat(keyed.ask("consume", "user:a", 6)
                        .expect(200)
                        .json()
                        .get("used")
                        .asLong())
                .isEqualTo(6);
        keyed.ask("consume", "user:a", 1).expect(422);
    }

    /** On a table of its own: with other tests' backlog, further workers start, and one of them may count the hold. */
    @Test
    void theExpireJobClearsAnOverdueHold() {
        try (Target alone = Target.start(Map.of())) {
            Quota own = Quota.on(alone.admin());
            String id = own.limit("user", 10).reserve("user:a", 10, "'ttl':1");
            await().atMost(Duration.ofMinutes(1))
                    .until(() ->
                            alone.runJob("expire").at("/counts/overdueHolds").asLong() > 0);
            await().until(() -> own.admin()
                    .get("/quota/reservations/" + id)
                    .json()
                    .get("status")
                    .asText()
                    .equals("expired"));
            assertThat(own.act(id, "commit", "").expect(409).text()).contains("force");
        }
    }

    @Test
    @EnabledIf("isOnDynamo")
    void twoProcessesHoldExactlyWhatFits() {
        quota.limit("user", 1000);
        try (Target second = Target.second()) {
            List<Quota> both = List.of(quota, quota.through(second.admin()));
            // A process that loads its classes under a burst can take dynalite for silent.
            both.forEach(each -> Quota.atOnce(10, i -> each.send("reserve", "user:warm" + i, 7)));
            List<Answer> answers = Quota.atOnce(200, i -> both.get(i % 2).send("reserve", "user:a", 7));
            assertThat(answers)
                    .filteredOn(answer -> answer.status() >= 500)
                    .extracting(Answer::text)
                    .isEmpty();
            assertThat(answers.stream().collect(Collectors.groupingBy(Answer::status, Collectors.counting())))
                    .isEqualTo(Map.of(201, 142L, 429, 58L));
        }
        assertThat(quota.standing("user:a").get("reserved").asLong()).isEqualTo(994);
    }

    static boolean isOnDynamo() {
        return Dynalite.isChosen() || Packaging.chosen().isPresent();
    }
}
