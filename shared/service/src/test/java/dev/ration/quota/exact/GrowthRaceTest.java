package dev.ration.quota.exact;

import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.quota.QuotaFixture;
import dev.ration.table.Item;
import dev.ration.table.Key;
import dev.ration.table.RelayTable;
import dev.ration.wiring.InProcess;
import io.smallrye.mutiny.Uni;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What can happen between a growth's read of its reservation and its look at the terms. */
class GrowthRaceTest extends QuotaFixture {
    private final AtomicReference<Runnable> meanwhile = new AtomicReference<>();

    @BeforeEach
    void pauseAfterTheReservationIsRead() {
        ration.close();
        ration = InProcess.start(Map.of(), table -> new RelayTable(table) {
            @Override
            public Uni<Item> get(Key key) {
                return table.get(key).call(() -> {
                    Runnable due = key.partition().startsWith("reservation#") ? meanwhile.getAndSet(null) : null;
                    return due == null ? Steps.done() : Steps.join(CompletableFuture.runAsync(due));
                });
            }

            @Override
            protected <T> Uni<T> relay(String name, Uni<T> call) {
                return call;
            }
        });
        limit("user", 100);
        parent("user:ana", "org:north");
    }

    @ParameterizedTest
    @CsvSource({
        "committed,parent", "released,parent", "expired,parent",
        "committed,window", "released,window", "expired,window"
    })
    void aReservationThatEndedBeforeItsTermsChangedSaysHowItEnded(String end, String change) {
        ask("reserve", "user:ana", 10, "'id':'r','ttl':'5s'").expect(201);
        meanwhile.set(() -> {
            switch (end) {
                case "committed" -> act("r", "commit", "").expect(200);
                case "released" -> act("r", "release", "").expect(200);
                default -> expireByAFasterClock();
            }
            if (change.equals("parent")) {
                parent("user:ana", "org:south");
            } else {
                limit("user", 100, "'window':'day','counting':'exact'");
            }
        });
        has(act("r", "extend", "{'amount':20}"), 409, "code=" + end);
        has(standing("user:ana"), "reserved=0");
    }

    private void expireByAFasterClock() {
        ration.time().advance(8 * Time.SECOND);
        has(ration.get("/quota/reservations/r"), 200, "status=expired");
        ration.time().advance(-8 * Time.SECOND);
    }
}
