package dev.ration.quota.exact;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ration.flow.Steps;
import dev.ration.quota.QuotaFixture;
import dev.ration.table.Item;
import dev.ration.table.RelayTable;
import dev.ration.table.Update;
import dev.ration.testkit.Answer;
import dev.ration.wiring.InProcess;
import io.smallrye.mutiny.Uni;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Requests on a window that come as their subject's move begins, or just before or after it changes the parent. */
class MoveRaceTest extends QuotaFixture {
    private static final String ANA = "user:ana";

    private final AtomicReference<Runnable> beforeBeginning = new AtomicReference<>();
    private final AtomicReference<Runnable> before = new AtomicReference<>();
    private final AtomicReference<Runnable> after = new AtomicReference<>();

    @BeforeEach
    void pauseAroundTheChangeOfParent() {
        ration.close();
        ration = InProcess.start(Map.of(), table -> new RelayTable(table) {
            @Override
            public Uni<Optional<Item>> update(Update update) {
                if (update.changes().containsKey("move.from")) {
                    return once(before).chain(() -> table.update(update)).call(() -> once(after));
                }
                return (update.changes().containsKey("move.to") ? once(beforeBeginning) : Steps.done())
                        .chain(() -> table.update(update));
            }

            @Override
            protected <T> Uni<T> relay(String name, Uni<T> call) {
                return call;
            }
        });
        limit("user", 100, "'window':'day','counting':'exact'");
        parent(ANA, "org:north");
        parent("user:bo", "org:south");
        ask("consume", "user:bo", 50).expect(200);
        ask("consume", ANA, 10).expect(200);
    }

    @Test
    void aLastChargeToTheOldParentIsNotRefundedToTheNew() {
        before.set(() -> ask("consume", ANA, 7).expect(200));
        parent(ANA, "org:south");
        ask("consume", ANA, 3).expect(200);
        has(ask("free", ANA, 20), 200, "used=0");
        assertThat(used("org:north")).isEqualTo(17);
        assertThat(used("org:south")).isEqualTo(50);
    }

    @Test
    void aReservationThatTheMoveMissedAtFirstStillStopsIt() {
        beforeBeginning.set(() -> ask("reserve", ANA, 7, "'id':'r'").expect(201));
        has(subject(ANA, "'parent':'org:south'"), 409, "code=holds-open");
        has(act("r", "extend", "{'amount':9}"), 200, "standings/1/subject=org:north standings/1/reserved=9");
    }

    @Test
    void aReserveWaitsAndHoldsOnTheNewParent() {
        var early = new AtomicReference<Answer>();
        before.set(() -> early.set(ask("reserve", ANA, 7, "'id':'r'")));
        parent(ANA, "org:south");
        has(early.get(), 503, "code=unavailable");
        has(ask("reserve", ANA, 7, "'id':'r'"), 201, "standings/1/subject=org:south standings/1/reserved=7");
    }

    @Test
    void aRefundWaitsUntilTheMoveHasNotedWhatWasUsed() {
        var early = new AtomicReference<Answer>();
        after.set(() -> early.set(ask("free", ANA, 10, "'idempotencyKey':'K'")));
        parent(ANA, "org:south");
        has(ask("free", ANA, 10, "'idempotencyKey':'K'"), 200, "used=0");
        assertThat(used("org:south")).isEqualTo(50);
        has(early.get(), 503, "code=unavailable");
    }

    private static Uni<Void> once(AtomicReference<Runnable> meanwhile) {
        Runnable due = meanwhile.getAndSet(null);
        return due == null ? Steps.done() : Steps.join(CompletableFuture.runAsync(due));
    }
}
