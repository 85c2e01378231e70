package dev.ration.acceptance.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.ration.client.Credit;
import dev.ration.client.Decision;
import dev.ration.client.Hold;
import dev.ration.client.RateCall;
import dev.ration.client.RateHold;
import dev.ration.client.RationException;
import dev.ration.client.Standing;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class HoldTest extends ClientFixture {
    @Test
    void aCommitChargesWhatWasUsedAndGivesTheRestBack() {
        try (Hold hold = ration.reserve(subject, STORAGE, 220)) {
            assertThat(reserved(STORAGE)).isEqualTo(220);
            assertThat(hold.extend(Duration.ofHours(1))).isTrue();
            hold.commit(55);
        }
        assertThat(List.of(used(STORAGE), reserved(STORAGE))).containsExactly(55L, 0L);
        ration.free(subject, STORAGE, 5);
        assertThat(ration.usage(subject))
                .anyMatch(standing -> standing.resource().equals(STORAGE) && standing.used() == 50);
    }

    @Test
    void aHoldThatIsNotCommittedIsReleased() {
        try (Hold hold = ration.reserve(subject, STORAGE, 220)) {
            assertThatThrownBy(() -> hold.commit(221)).hasMessageContaining("forceCommit");
        }
        assertThat(List.of(used(STORAGE), reserved(STORAGE))).containsExactly(0L, 0L);
    }

    @Test
    void aRefusalIsAValueAndCannotBeCommitted() {
        try (Hold hold = ration.reserve(subject, STORAGE, 10_030)) {
            assertThat(hold.decision()).isInstanceOfSatisfying(Decision.Refused.class, refused -> {
                assertThat(refused.shortfall()).isEqualTo(30);
                assertThat(refused.standing().limit()).isEqualTo(10_000);
            });
            assertThatThrownBy(hold::commit).isInstanceOf(IllegalStateException.class);
        }
    }

    @Test
    void aRequestThatCanNeverPassThrowsWithItsCode() {
        assertThatThrownBy(() -> ration.reserve(subject, "client-unknown", 1))
                .isInstanceOfSatisfying(
                        RationException.class, e -> assertThat(e.code()).isEqualTo("no-policy"));
    }

    @Test
    void severalResourcesAreHeldAndCommittedTogether() {
        try (Hold hold = ration.reserve(subject, Map.of(STORAGE, 100L, FILES, 1L), Duration.ofMinutes(5))) {
            hold.forceCommit(Map.of(STORAGE, 120L));
        }
        assertThat(List.of(used(STORAGE), used(FILES))).containsExactly(120L, 1L);
    }

    @Test
    void workThatOutlastsItsHoldIsStillCharged() {
        try (Hold hold = ration.reserve(subject, Map.of(STORAGE, 100L), Duration.ofSeconds(1))) {
            await().until(() -> target.service()
                    .get("/quota/reservations/" + hold.id())
                    .text()
                    .contains("expired"));
            assertThat(hold.extend(Duration.ofHours(1))).isFalse();
            hold.commit();
        }
        assertThat(used(STORAGE)).isEqualTo(100);
    }

    @Test
    void aLostReplyChargesNothingTwice() {
        relay.set(Relay.Mode.LOSE_ONE_REPLY);
        try (Hold hold = ration.reserve(subject, STORAGE, 6000)) {
            relay.set(Relay.Mode.LOSE_ONE_REPLY);
            hold.commit();
        }
        relay.set(Relay.Mode.LOSE_ONE_REPLY);
        ration.free(subject, STORAGE, 1000);
        relay.set(Relay.Mode.LOSE_ONE_REPLY);
        assertThat(ration.consume(subject, CALLS, 7).allowed()).isTrue();
        assertThat(List.of(used(STORAGE), reserved(STORAGE), used(CALLS))).containsExactly(5000L, 0L, 7L);
    }

    @Test
    void aRateHoldIsChargedItsRealCostOrReleased() {
        target.admin().put("/rate-rules", """
        {"api": "client/chat", "labels": {"model": "large"}, "limits": [{"limit": 100, "per": "366d", "algorithm": "fixed-window"}]}""").expect(200);
        RateCall call = RateCall.ofSubject(subject, "client/chat").withLabel("model", "large");
        try (RateHold hold = ration.reserveRate(call.withCost(60))) {
            hold.commit(70);
        }
        try (RateHold hold = ration.reserveRate(call.withCost(30))) {
            assertThat(hold.decision().remaining()).isZero();
        }
        assertThat(ration.rateLimit(call.withCost(0)).remaining()).isEqualTo(30);
    }

    @Test
    void aTransferMovesUsageAndARefundLiftsARememberedRefusal() {
        ration.consume(subject + "-from", STORAGE, 600);
        assertThat(ration.transfer(subject + "-from", subject, STORAGE, 400).allowed())
                .isTrue();
        assertThat(used(STORAGE)).isEqualTo(400);

        consumeElsewhere(CALLS, 20_000);
        assertThat(ration.meter(subject, CALLS, 1).allowed()).isFalse();
        ration.free(subject, CALLS, 1);
        assertThat(ration.meter(subject, CALLS, 1).allowed()).isTrue();
    }

    @Test
    void aRefundDoesNotOvertakeWhatWasMetered() {
        ration.check(subject, CALLS, 1);
        assertThat(ration.meter(subject, CALLS, 10).allowed()).isTrue();
        ration.free(subject, CALLS, 4);
        ration.close();
        assertThat(used(CALLS)).isEqualTo(6);
    }

    @Test
    void aHoldGrowsWhileThereIsRoom() {
        try (Hold hold = ration.reserve(subject, STORAGE, 100)) {
            assertThat(hold.grow(9000).allowed()).isTrue();
            assertThat(hold.grow(10_001))
                    .isInstanceOfSatisfying(
                            Decision.Refused.class,
                            refused -> assertThat(refused.shortfall()).isEqualTo(1));
            assertThat(hold.grow(5).allowed()).isTrue();
            hold.commit();
        }
        assertThat(used(STORAGE)).isEqualTo(9000);
    }

    @Test
    void aHoldOnTheAllowanceGrowsWithinIt() {
        ration.check(subject, STORAGE, 1);
        relay.set(Relay.Mode.THROTTLE);
        try (Hold hold = ration.reserve(subject, STORAGE, 10)) {
            assertThat(hold.grow(100).allowed()).isTrue();
            assertThat(hold.grow(101)).isInstanceOf(Decision.Unavailable.class);
        }
        assertThat(ration.check(subject, STORAGE, 100).allowed()).isTrue();
        assertThat(ration.check(subject, STORAGE, 101).allowed()).isFalse();
    }

    @Test
    void aCreditIsGivenOnceSpentAndVoided() {
        target.admin().put("/quota/policies", """
        {"resource": "client-tokens", "subjectType": "client", "limit": 10, "window": "36500d", "counting": "exact"}""").expect(200);
        Instant until = Instant.now().plus(Duration.ofDays(1)).truncatedTo(ChronoUnit.SECONDS);
        Credit given = ration.credits().give(subject, "client-tokens", 50, "top-up", until, "payment-1");
        assertThat(given).isEqualTo(new Credit("payment-1", subject, "client-tokens", 50, 50, until, "top-up"));
        assertThat(ration.credits().give(subject, "client-tokens", 50, "top-up", until, "payment-1"))
                .isEqualTo(given);

        Standing after = ((Decision.Allowed) ration.consume(subject, "client-tokens", 30)).standing();
        assertThat(List.of(after.credit(), after.fromCredit())).containsExactly(30L, 20L);
        assertThat(ration.credits().of(subject)).extracting(Credit::remaining).containsExactly(30L);
        assertThat(ration.credits().voidRest(subject, "payment-1").remaining()).isZero();
        assertThat(ration.check(subject, "client-tokens", 1).allowed()).isFalse();
    }
}
