package dev.ration.operation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ration.flow.Time;
import dev.ration.quota.QuotaFixture;
import dev.ration.testkit.Answer;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AnswersTest extends QuotaFixture {
    @ParameterizedTest
    @ValueSource(strings = {"exact", "fast"})
    void afterItNothingThatWasSpentStillRefuses(String counting) {
        policy("hourly", "hour", counting);
        policy("monthly", "month", counting);
        both(5).expect(200);

        long seconds = Long.parseLong(both(1).expect(429).header("Retry-After"));
        ration.time().advance((seconds - 1) * Time.SECOND);
        both(1).expect(429);
        ration.time().advance(Time.SECOND);
        both(1).expect(200);
        assertThat(both(6).expect(429).header("Retry-After")).isNull();
    }

    @Test
    void aFullLevelAmongTheItemsLeavesNothingToWaitFor() {
        policy("hourly", "hour", "exact");
        policy("monthly", "none", "exact");
        both(5).expect(200);

        assertThat(both(1).expect(429).header("Retry-After")).isNull();
    }

    @ParameterizedTest
    @ValueSource(strings = {"exact", "fast"})
    void aConsumeHasRateLimitHeadersWithAnItemForEachResource(String counting) {
        policy("hourly", "hour", counting);
        policy("monthly", "month", counting);

        for (Answer answer : List.of(both(2).expect(200), both(4).expect(429))) {
            assertThat(answer.header("RateLimit")).isEqualTo("\"hourly\";r=3;t=3600, \"monthly\";r=3;t=1857600");
            assertThat(answer.header("RateLimit-Policy")).isEqualTo("\"hourly\";q=5;w=3600, \"monthly\";q=5;w=2678400");
        }
    }

    @Test
    void aMemberIsShownTheWarningAndTheLimitOfTheAncestorThatLimitsIt() {
        limit("org", 100, "'unit':'bytes'");
        limit("user", 90, "'unit':'bytes'");
        parent("user:ana", "org:acme");
        parent("user:bo", "org:acme");
        ask("consume", "user:bo", 80).expect(200);

        Answer answer = ask("consume", "user:ana", 1);

        has(answer, 200, "used=1 limitedBy=org:acme warning=80");
        has(standing("user:ana"), "warning=80");
        assertThat(answer.header("RateLimit")).isEqualTo("\"storage\";r=19");
        assertThat(answer.header("RateLimit-Policy")).isEqualTo("\"storage\";q=100;qu=\"content-bytes\"");
        assertThat(notifications("user:ana")).isEmpty();

        limit("user", 10, "'unit':'bytes'");
        has(ask("consume", "user:ana", 1), 200, "limitedBy=user:ana warning=0");
    }

    @Test
    void aConsumeThatNothingLimitsHasNoRateLimitHeaders() {
        limit("user", "unlimited");

        assertThat(ask("consume", "user:ana", 1).expect(200).header("RateLimit"))
                .isNull();
    }

    @Test
    void aReserveSaysThatItIsAllowed() {
        limit("user", 10);

        has(ask("reserve", "user:ana", 5, "'id':'r'"), 201, "allowed=true");
        has(ask("reserve", "user:ana", 5, "'id':'r'"), 200, "allowed=true");
    }

    @Test
    void aDowngradeUnderAHardLimitSaysThatGrowthIsRefusedNow() {
        limit("user", 100);
        limit("user", 10, "'plan':'small'");
        ask("consume", "user:ana", 11).expect(200);
        subject("user:ana", "'plan':'small'").expect(200);

        assertThat(ration.get("/quota/notifications?subject=user:ana").text())
                .contains("11 of 10. You cannot use more until you are back within the limit. If you are still over");
    }

    private void policy(String resource, String window, String counting) {
        ration.put(
                        "/quota/policies",
                        "{'resource':'%s','subjectType':'user','limit':5,'window':'%s','counting':'%s'}"
                                .formatted(resource, window, counting))
                .expect(200);
    }

    private Answer both(long amount) {
        return ration.post(
                "/quota/consume",
                "{'subject':'user:ana','items':[{'resource':'hourly','amount':%d},{'resource':'monthly','amount':%<d}]}"
                        .formatted(amount));
    }
}
