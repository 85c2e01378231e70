package dev.ration.client;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AccountsTest {
    private static final long MIDNIGHT = 86_400_000;

    private long now = 1000;
    private final Accounts accounts = new Accounts(8, () -> Instant.ofEpochMilli(now));

    @ParameterizedTest
    @CsvSource({"10, 1000, 10", "10, 4, 4", "0, 99, 0", "100000000, 15000000000, 100000000", ", 500, 500"})
    void theAllowanceIsTheLeastOfWhatTheServiceStatedAndWhatWasAvailable(Long stated, Long available, long allowance) {
        see(1, standing("user:a", 15_000_000_000L, available, stated));
        assertThat(allows("user:a", allowance + 1)).isFalse();
        assertThat(allows("user:a", allowance)).isTrue();
        assertThat(allows("user:a", 1)).isFalse();
    }

    @Test
    void anAccountWithNoLimitIsNotRationed() {
        see(1, standing("user:a", null, null, null));
        assertThat(allows("user:a", 1L << 40)).isTrue();
    }

    @Test
    void membersShareTheirOrganisationsAllowance() {
        see(1, standing("user:a", 1000L, 1000L), standing("org:o", 1500L, 1500L));
        see(2, standing("user:b", 1000L, 1000L), standing("org:o", 1500L, 1500L));
        assertThat(allows("user:a", 10)).isTrue();
        assertThat(allows("user:b", 6)).isFalse();
        assertThat(allows("user:b", 5)).isTrue();
    }

    @Test
    void aNewStandingDoesNotRenewAnAllowanceThatIsUnreported() {
        see(1, standing("user:a", 1000L, 1000L));
        assertThat(allows("user:a", 10)).isTrue();
        see(2, standing("user:a", 1000L, 1000L));
        assertThat(allows("user:a", 1)).isFalse();
    }

    @Test
    void anAnswerThatWasOvertakenIsIgnored() {
        see(2, standing("user:a", 1000L, 0L));
        see(1, standing("user:a", 1000L, 1000L));
        assertThat(allows("user:a", 1)).isFalse();
    }

    @Test
    void aFullWindowThatEndsInAnOutageBringsAnAllowance() {
        see(1, standing("user:a", 1000L, 0L));
        now = MIDNIGHT;
        assertThat(allows("user:a", 10)).isTrue();
    }

    @Test
    void thereIsNoAllowanceOnTopOfTheServicesOwn() {
        accounts.keep(List.of(standing("user:a", 1000L, 1000L)), Account.Source.DEGRADED, 1);
        assertThat(allows("user:a", 1)).isFalse();
    }

    @ParameterizedTest
    @CsvSource({"8000, 1000, 10", "85, 1000, 5", "80, 1000, 0", "8000, 11000, 0", "8000, 999, 0"})
    void aShareEndsNearTheLimitAndWithTheStandingsAge(long available, long at, long share) {
        see(1, standing("user:a", 8000L, available));
        now = at;
        Chain chain = accounts.chain("user:a", "calls");
        assertThat(LongStream.range(0, 100)
                        .filter(i -> chain.takeFromShare(1, now))
                        .count())
                .isEqualTo(share);
    }

    @Test
    void theOldestAreForgottenButNotWhatIsUnreported() {
        for (int i = 0; i <= 100_000; i++) {
            now++;
            see(i, standing("user:" + i, 1000L, 1000L));
            assertThat(i > 0 || allows("user:0", 10)).isTrue();
        }
        assertThat(accounts.chain("user:0", "calls")).isNotNull();
        assertThat(accounts.chain("user:1", "calls")).isNull();
        assertThat(accounts.chain("user:100000", "calls")).isNotNull();
    }

    private void see(long askedAt, Standing... chain) {
        accounts.keep(List.of(chain), Account.Source.DECISION, askedAt);
    }

    private boolean allows(String subject, long amount) {
        return !accounts.takeFromAllowance(new Demand(subject, Map.of("calls", amount)))
                .isEmpty();
    }

    private static Standing standing(String subject, Long limit, Long available) {
        return standing(subject, limit, available, limit / 100);
    }

    private static Standing standing(String subject, Long limit, Long available, Long allowance) {
        Instant resetsAt = Instant.ofEpochMilli(MIDNIGHT);
        return new Standing(
                subject, "calls", "bytes", limit, 0, 0, limit, 0, "within", available, subject, resetsAt, null, 0, 0,
                allowance);
    }
}
