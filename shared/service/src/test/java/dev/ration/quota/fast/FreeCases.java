package dev.ration.quota.fast;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.ration.flow.Time;
import dev.ration.wire.Operation;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

abstract class FreeCases extends Cases {
    FreeCases(Stores stores) {
        super(stores);
    }

    @BeforeEach
    void twoColleagues() {
        service.limit("user", 100);
        service.limit("org", 150);
        service.under(ORG, ANA, BEN);
    }

    @Test
    void aFreeMakesRoomOnEveryAccountOnceForEachKey() {
        service.consume(ANA, 100, "k").expect(200);
        service.consume(BEN, 50).expect(200);
        service.consume(BEN, 1).expect(429);
        for (int i = 0; i < 2; i++) {
            JsonNode freed = service.free(ANA, 30, "k").expect(200).json();
            assertThat(freed.get("standings").findValuesAsText("used")).containsExactly("70", "120");
            assertThat(freed.get("available").asLong()).isEqualTo(30);
        }
        service.free(ANA, 31, "k").expect(422);
        assertThat(service.consumeMany(BEN, 40)).isEqualTo(30);
        service.run(Operation.FLUSH);
        assertThat(Stream.of(ANA, BEN, ORG).map(service::flushed)).containsExactly(70L, 80L, 150L);
    }

    @Test
    void freesAtOnceStopAtZeroAndLeaveColleaguesTheirUsage() {
        service.consume(ANA, 25).expect(200);
        service.consume(BEN, 40).expect(200);
        IntStream.range(0, 8)
                .mapToObj(i -> service.freeAsync(ANA, 10, "k" + i))
                .toList()
                .forEach(answer -> answer.join().expect(200));
        assertThat(used()).containsExactly(0L, 40L, 40L);
        assertThat(service.consumeMany(ANA, 101)).isEqualTo(100);
    }

    @Test
    void aRefundOfWorkFromBeforeAMoveLeavesTheNewParentItsUsage() {
        service.under("org:old", ANA);
        service.consume(ANA, 50).expect(200);
        service.consume(BEN, 80).expect(200);
        service.under(ORG, ANA);
        service.consume(ANA, 5).expect(200);
        assertThat(service.free(ANA, 25, "k")
                        .expect(200)
                        .json()
                        .get("standings")
                        .findValuesAsText("used"))
                .containsExactly("30", "80");
        service.free(ANA, 30, "l").expect(200);
        assertThat(used()).containsExactly(0L, 80L, 80L);
    }

    @Test
    void anAncestorThatWasFreedItselfStopsAtZeroToo() {
        service.consume(ANA, 20).expect(200);
        service.free(ORG, 15, "k").expect(200);
        service.free(ANA, 20, "k").expect(200);
        service.consume(BEN, 5).expect(200);
        service.run(Operation.FLUSH);
        assertThat(used()).containsExactly(0L, 5L, 5L);
        assertThat(service.flushed(ORG)).isEqualTo(5);
    }

    @Test
    void aWindowThatHasEndedKeepsItsCountAndTheNextGainsNothing() {
        service.consume(ANA, 20).expect(200);
        service.run(Operation.FLUSH);
        service.time().advance(Time.DAY);
        service.free(ANA, 20, "k").expect(200);
        assertThat(service.history(ANA, "")).singleElement().asString().endsWith(" 20/100");
        assertThat(service.consumeMany(ANA, 101)).isEqualTo(100);
    }

    @Test
    void aKeyIsStillKnownAfterAChangeOfCounting() {
        service.consume(ANA, 20).expect(200);
        service.free(ANA, 5, "k").expect(200);
        service.api
                .put("/quota/policies", "[%s,%s]".formatted(exact("user", 100), exact("org", 150)))
                .expect(200);
        service.free(ANA, 5, "k").expect(200);
        assertThat(used()).containsExactly(15L, 0L, 15L);
    }

    @Test
    void aFreeBackWithinTheLimitEndsGrace() {
        service.policy("user", 100, "'window':'day','mode':'soft'");
        assertThat(service.consume(ANA, 105).json().get("state").asText()).isEqualTo("grace");
        assertThat(service.free(ANA, 10, "k").json().get("state").asText()).isEqualTo("within");
        assertThat(service.check(ANA, 1).get("graceEndsAt").isNull()).isTrue();
    }

    private List<Long> used() {
        return Stream.of(ANA, BEN, ORG).map(service::used).toList();
    }

    private static String exact(String type, long limit) {
        return "{'resource':'calls','subjectType':'%s','limit':%d,'window':'day','counting':'exact'}"
                .formatted(type, limit);
    }
}
