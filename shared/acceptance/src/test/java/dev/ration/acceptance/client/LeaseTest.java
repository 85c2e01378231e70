package dev.ration.acceptance.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.ration.acceptance.ServerOnly;
import dev.ration.acceptance.client.Gateway.Count;
import dev.ration.client.RateCall;
import dev.ration.client.RationClient;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

@ServerOnly
class LeaseTest extends ClientFixture {
    private static final long LIMIT = 100_000;
    /** Spent in one call, which shortens the test and leaves the margin of 1% as it is. */
    private static final long BEFORE = 60_000;

    private final String user = UUID.randomUUID().toString();

    @Test
    void eightClientsOfWhichSomeDieAndSomeFreezePassAtLeast99PercentOfTheLimitAndNeverMore() {
        rule("lease/eight", LIMIT);
        assertThat(ration.rateLimit(user, "lease/eight", BEFORE).allowed()).isTrue();
        List<Gateway> all = Stream.generate(() -> Gateway.start(target.uri(), user, "lease/eight"))
                .limit(8)
                .toList();
        try {
            until(() -> sum(all, Count.READY) == 8);
            all.forEach(Gateway::go);
            for (int i = 0; i < 6; i++) {
                long mark = BEFORE + 4000L * (1 + i);
                until(() -> passed(all) >= mark);
                if (i % 2 == 0) {
                    all.get(i).kill();
                } else {
                    all.get(i).freeze();
                }
            }
            until(() -> all.get(6).get(Count.REFUSED) > 0 && all.get(7).get(Count.REFUSED) > 0);
            until(() -> passed(all) >= LIMIT * 99 / 100);

            List<Gateway> frozen = List.of(all.get(1), all.get(3), all.get(5));
            frozen.forEach(Gateway::thaw);
            until(() -> frozen.stream().allMatch(gateway -> gateway.get(Count.REFUSED) > 0));
            assertThat(passed(all)).isBetween(LIMIT * 99 / 100, LIMIT);
            assertThat(sum(all, Count.LEASED)).isGreaterThan(LIMIT / 100);
        } finally {
            all.forEach(Gateway::close);
        }
    }

    @Test
    void closingGivesBackWhatWasLeasedAndNotUsed() {
        rule("lease/close", 1_000_000_000);
        RationClient client = client(target.uri(), PATIENT);
        RateCall call = RateCall.ofUser(user, "lease/close").withCost(3);
        long calls = 0;
        for (int leased = 0; leased < 1000 && calls < 200_000; calls += 100) {
            var asked = Stream.generate(() -> client.rateLimitAsync(call))
                    .limit(100)
                    .toList();
            leased += (int) asked.stream().filter(CompletableFuture::isDone).count();
            assertThat(asked).allMatch(decision -> decision.join().allowed());
        }
        client.close();
        assertThat(calls).isLessThan(200_000);
        assertThat(ration.rateLimit(call.withCost(0)).remaining()).isEqualTo(1_000_000_000 - 3 * calls);
    }

    private void rule(String api, long limit) {
        String rule =
                "{\"api\": \"%s\", \"limits\": [{\"limit\": %d, \"per\": \"366d\", \"algorithm\": \"fixed-window\"}]}";
        target.admin().put("/rate-rules", rule.formatted(api, limit)).expect(200);
    }

    private static long passed(List<Gateway> gateways) {
        return BEFORE + sum(gateways, Count.PASSED);
    }

    private static long sum(List<Gateway> gateways, Count count) {
        return gateways.stream().mapToLong(gateway -> gateway.get(count)).sum();
    }

    private static void until(Callable<Boolean> condition) {
        await().pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(5))
                .atMost(Duration.ofMinutes(1))
                .until(condition);
    }
}
