package dev.ration.client;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LeasesTest {
    private static final String RESERVE = "/rateLimit/reserve";
    private static final long FROM_A_LEASE = 7;

    private volatile long limit = 160_000;
    private volatile String lease = "'allowed': true, 'usableMillis': 60000";
    private final FakeService service;
    private final RationClient ration;

    LeasesTest() throws IOException {
        service = new FakeService(request -> request.path().equals(RESERVE)
                ? "{%s, 'name': 'day', 'limit': %d, 'remaining': %d, 'cost': %s}"
                        .formatted(lease, limit, FROM_A_LEASE, request.body().get("cost"))
                : "{'allowed': true, 'name': 'day', 'limit': " + limit + "}");
        ration = service.client(Duration.ofMinutes(1));
    }

    @AfterEach
    void stop() {
        service.close();
    }

    @Test
    void aLeaseHandsOutWhatWasGrantedWhileItIsUsable() {
        var granted = new Lease("id", new RateDecision(true, 1, 1, Duration.ZERO), 10, 1000, 250);
        assertThat(LongStream.of(4, 7, 5).map(cost -> granted.take(cost, 1249))).containsExactly(6L, Lease.NONE, 1L);
        assertThat(granted.take(1, 1250)).isEqualTo(Lease.NONE);
        assertThat(granted.close()).isEqualTo(9);
        assertThat(granted.take(1, 1000)).isEqualTo(Lease.NONE);
        assertThat(granted.close()).isEqualTo(Lease.NONE);
    }

    @Test
    void aClientHoldsAtMostItsShareUncommitted() {
        long leased = 0;
        while (leased == 0) {
            leased = burst();
        }
        service.hold();
        for (int i = 0; i < 1000; i++) {
            leased += ration.rateLimitAsync("ana", "api", 1).isDone() ? 1 : 0;
        }
        service.resume();
        ration.close();
        assertThat(service.seen(RESERVE))
                .allMatch(request -> request.body().path("cost").asLong() <= limit / 100 / 8 / 2);
        assertThat(service.seen("/commit")).hasSameSizeAs(service.seen(RESERVE));
        assertThat(service.seen("/commit").stream()
                        .mapToLong(request -> request.body().path("cost").asLong())
                        .sum())
                .isEqualTo(leased);
    }

    @ParameterizedTest
    @ValueSource(strings = {"'code': 'no-lease'", "'allowed': true, 'usableMillis': 0"})
    void withoutAUsableLeaseTheServiceDecidesEachCall(String answer) {
        lease = answer;
        while (service.seen(RESERVE).isEmpty()) {
            assertThat(burst()).isZero();
        }
        assertThat(burst() + burst()).isZero();
        ration.close();
        assertThat(service.seen("/commit"))
                .allMatch(request -> request.body().path("cost").asLong() == 0);
    }

    @Test
    void aSmallLimitIsNotLeased() {
        limit = 50_000;
        assertThat(burst() + burst() + burst()).isZero();
        ration.close();
        assertThat(service.seen(RESERVE)).isEmpty();
    }

    /** How many of its calls a lease answered. */
    private long burst() {
        var asked = IntStream.range(0, 200)
                .mapToObj(i -> ration.rateLimitAsync("ana", "api", 1))
                .toList();
        return asked.stream()
                .map(CompletableFuture::join)
                .filter(decision -> decision.remaining() == FROM_A_LEASE)
                .count();
    }
}
