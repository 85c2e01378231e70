package dev.ration.cache;

import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.table.Key;
import dev.ration.table.Range;
import dev.ration.table.Table;
import dev.ration.table.Update;
import io.smallrye.mutiny.Uni;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Change counters that let a process revalidate everything it has cached with one small read. A writer raises the
 * stamp after its write; a cached value is still good if its stamp has not moved since before it was loaded.
 */
public final class Stamps {
    private static final String PARTITION = "stamps";
    private static final int ITEMS = 8;

    private final Table table;
    private final Time time;
    private volatile @Nullable Snapshot snapshot;
    private @Nullable CompletableFuture<Snapshot> reading;

    record Snapshot(long readAtMillis, Map<String, Long> values) {
        long of(String stamp) {
            return values.getOrDefault(stamp, 0L);
        }
    }

    public Stamps(Table table, Time time) {
        this.table = table;
        this.time = time;
    }

    Uni<Void> raise(String stamp) {
        Key key = new Key(PARTITION, Integer.toString(Math.floorMod(stamp.hashCode(), ITEMS)));
        return table.update(new Update(key).add(stamp, 1).repeatable()).replaceWithVoid();
    }

    @Nullable
    Snapshot last() {
        return snapshot;
    }

    /** Reads the stamps, sharing a read that is under way. */
    Uni<Snapshot> refresh() {
        CompletableFuture<Snapshot> read;
        synchronized (this) {
            if (reading != null && !reading.isDone()) {
                return Steps.join(reading);
            }
            read = new CompletableFuture<>();
            reading = read;
        }
        long now = time.nowMillis();
        table.queryAll(Range.of(PARTITION))
                .map(items -> {
                    Map<String, Long> values = new HashMap<>();
                    items.forEach(item -> item.values().keySet().forEach(name -> values.put(name, item.number(name))));
                    return new Snapshot(now, values);
                })
                .invoke(fresh -> snapshot = fresh)
                .subscribe()
                .with(read::complete, read::completeExceptionally);
        return Steps.join(read);
    }
}
