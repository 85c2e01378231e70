package dev.ration.terms.cache;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ration.flow.ManualTime;
import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.table.MemoryTable;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class CachedTest {
    private final ManualTime time = new ManualTime("2027-03-10T12:00:00Z");
    private final List<CompletableFuture<String>> loads = new ArrayList<>();
    private final Cached<String, String> cache =
            new Cached<>(new Stamps(new MemoryTable(), time), time, 10, key -> "policies", key -> {
                var load = new CompletableFuture<String>();
                loads.add(load);
                return Steps.join(load);
            });

    @Test
    void aStalledLoadServesOnlyThoseForWhomItBeganLateEnough() {
        CompletableFuture<String> first = ask(Cached.TO_REFUSE_MILLIS);
        time.advance(5 * Time.SECOND);
        CompletableFuture<String> allowing = ask(Cached.TO_ALLOW_MILLIS);
        CompletableFuture<String> refusing = ask(Cached.TO_REFUSE_MILLIS);
        loads.get(0).complete("old");
        assertThat(first).isCompletedWithValue("old");
        assertThat(allowing).isCompletedWithValue("old");
        assertThat(refusing).isNotDone();
        loads.get(1).complete("new");
        assertThat(refusing).isCompletedWithValue("new");
    }

    private CompletableFuture<String> ask(long maxAgeMillis) {
        return cache.get("key", time.nowMillis() - maxAgeMillis)
                .map(Cached.Entry::value)
                .subscribeAsCompletionStage();
    }
}
