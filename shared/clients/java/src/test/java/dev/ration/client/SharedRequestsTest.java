package dev.ration.client;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class SharedRequestsTest {
    private static final String STANDINGS = "{'allowed': true, 'standings': [{'subject': 'user:a', 'resource': 'r'}]}";

    private final Set<String> failedOnce = ConcurrentHashMap.newKeySet();
    private final FakeService service;
    private final RationClient ration;

    SharedRequestsTest() throws IOException {
        service = new FakeService(request -> {
            if (request.body().path("subject").asText().equals("user:flaky") && failedOnce.add(request.path())) {
                return "{'allowed': false, 'status': 503, 'code': 'unavailable', 'detail': 'A store is down'}";
            }
            return request.path().startsWith("/quota")
                    ? STANDINGS
                    : "{'allowed': true, 'remaining': "
                            + request.body().path("cost").asLong(1) + "}";
        });
        ration = service.client(Duration.ofMinutes(1));
    }

    @AfterEach
    void stop() {
        service.close();
    }

    @Test
    void callsThatWaitTogetherShareARequestAndEachGetsItsOwnAnswer() {
        occupyBothTurns();
        List<CompletableFuture<RateDecision>> asked = ask(100);
        service.resume();
        assertThat(asked.stream().map(each -> (int) each.join().remaining()))
                .isEqualTo(IntStream.range(0, 100).boxed().toList());
        assertThat(sizes()).containsExactly(1, 1, 100);
    }

    @Test
    void aHugeCallGoesAloneAndACancelledOneNotAtAll() {
        occupyBothTurns();
        var before = ask(3);
        var huge = ration.rateLimitAsync("x".repeat(100_000), "api", 1);
        var after = ask(5);
        after.get(0).cancel(false);
        service.resume();
        CompletableFuture.allOf(before.get(0), huge, after.get(1)).join();
        assertThat(sizes()).containsExactlyInAnyOrder(1, 1, 3, 1, 4);
    }

    @Test
    void theQueueIsBounded() {
        occupyBothTurns();
        var asked = ask(Workers.MOST_UNDER_WAY - 2);
        assertThat(asked).noneMatch(CompletableFuture::isDone);
        assertThat(ration.rateLimitAsync("one-too-many", "api", 1)
                        .getNow(null)
                        .outage()
                        .mayHaveLanded())
                .isFalse();
        assertThat(ration.reserveAsync("user:a", "r", 1).getNow(null).decision())
                .isInstanceOf(Decision.Unavailable.class);
        asked.forEach(call -> call.cancel(false));
    }

    @Test
    void aFreeThatGetsNoTurnIsSentLater() {
        occupyBothTurns();
        var asked = ask(Workers.MOST_UNDER_WAY - 2);
        assertThat(ration.freeAsync("user:a", "r", 1)).isCompleted();
        assertThat(ration.unsent()).isOne();
        asked.forEach(call -> call.cancel(false));
        service.resume();
        ration.close();
        assertThat(service.seen("/free")).hasSize(1);
    }

    @Test
    void callsBehindRequestsThatHangEndWithoutBeingSent() {
        service.hold();
        RationClient hasty = service.client(Duration.ofMillis(100));
        var asked = IntStream.range(0, 20_000)
                .mapToObj(i -> hasty.rateLimitAsync("u" + i, "api", 1))
                .toList();
        assertThat(asked).allMatch(call -> call.join().unavailable());
        assertThat(asked).anyMatch(call -> !call.join().outage().mayHaveLanded());
    }

    @Test
    void anEntryThatMeetsAnOutageIsRepeatedWithItsKeyButARateCallIsNot() {
        assertThat(ration.consumeAsync("user:flaky", "r", 1).join().allowed()).isTrue();
        assertThat(service.seen("/consume")).hasSize(2).containsOnly(service.seen.get(0));
        assertThat(ration.rateLimit(RateCall.ofSubject("user:flaky", "api")).unavailable())
                .isTrue();
        assertThat(sizes()).containsExactly(1);
    }

    @Test
    void aCallbackMayBlockOnTheClient() {
        service.hold();
        var outer = ask(10).stream()
                .map(call -> call.thenApply(
                        first -> ration.rateLimitAsync("inner", "api", 7).join().remaining()
                                + ration.rateLimit("inner", "api", 8).remaining()))
                .toList();
        service.resume();
        assertThat(outer).allMatch(call -> call.join() == 15);
    }

    @Test
    void anInterruptedCallerStopsWaitingAndKeepsItsFlag() {
        occupyBothTurns();
        Thread.currentThread().interrupt();
        RateDecision decision = ration.rateLimit(RateCall.ofUser("ana", "api"));
        assertThat(Thread.interrupted()).isTrue();
        assertThat(decision.unavailable()).isTrue();
    }

    @Test
    void closingAHoldWaitsForItsAsynchronousCommit() {
        try (Hold hold = ration.reserve("user:a", "r", 5)) {
            var unused = hold.commitAsync(3);
        }
        assertThat(service.seen("/commit")).hasSize(1);
        assertThat(service.seen("/release")).isEmpty();
    }

    @Test
    void moreCallbacksThanThereAreThreadsMayWaitForTheirCommits() {
        service.hold();
        var uploads = IntStream.range(0, 100)
                .mapToObj(i -> ration.reserveAsync("user:a", "r", 5).thenAccept(reserved -> {
                    try (Hold hold = reserved) {
                        var unused = hold.commitAsync(3);
                    }
                }))
                .toArray(CompletableFuture<?>[]::new);
        service.resume();
        assertThat(CompletableFuture.allOf(uploads)).succeedsWithin(Duration.ofMinutes(1));
        assertThat(service.seen("/commit")).hasSize(100);
    }

    @Test
    void aHoldThatNobodyWaitsForAnyMoreIsReleased() {
        service.hold();
        var asked = ration.reserveAsync("user:a", "r", 5);
        service.await("/reserve", 1);
        asked.cancel(false);
        service.resume();
        service.await("/release", 1);
        assertThat(service.seen.get(1).path())
                .contains(service.seen.get(0).body().path("id").asText());
    }

    @Test
    void closingTheClientLetsItsCallsFinish() {
        IntStream.range(0, 500).forEach(i -> {
            var unused = ration.consumeAsync("user:a", "r", 1);
        });
        ration.close();
        assertThat(service.seen.stream()
                        .mapToInt(request -> request.body().size())
                        .sum())
                .isEqualTo(500);
    }

    private void occupyBothTurns() {
        service.hold();
        for (int turn = 1; turn <= 2; turn++) {
            var unused = ration.rateLimitAsync("first", "api", 1);
            service.await("/rateLimit", turn);
        }
    }

    private List<CompletableFuture<RateDecision>> ask(int calls) {
        return IntStream.range(0, calls)
                .mapToObj(i -> ration.rateLimitAsync("u" + i, "api", i))
                .toList();
    }

    private List<Integer> sizes() {
        return service.seen("/rateLimit").stream()
                .map(request -> request.body().size())
                .toList();
    }
}
