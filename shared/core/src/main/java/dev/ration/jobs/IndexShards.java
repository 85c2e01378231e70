package dev.ration.jobs;

import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.table.Key;
import dev.ration.table.Page;
import dev.ration.table.Schema;
import dev.ration.table.Table;
import dev.ration.table.TableKeys;
import io.smallrye.mutiny.Uni;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;

/** A queue's partitions of the due index. A visit clears or postpones its marker, so no place needs saving. */
record IndexShards(String name, int count, Table table, Time time) implements Shards<Key> {
    private static final int PAGE = 200;

    @Override
    public Uni<Long> oldestDueMillis(int shard, long untilMillis) {
        return table.due(TableKeys.queueShard(name, shard), untilMillis, null, 1)
                .map(page -> page.items().isEmpty()
                        ? Time.NEVER
                        : page.items().get(0).number(Schema.DUE_AT));
    }

    @Override
    public Uni<Boolean> visitDue(int shard, long untilMillis, long deadlineMillis, Function<Key, Uni<Boolean>> visit) {

        var inTime = new AtomicBoolean(true);
        Function<Key, Uni<Boolean>> visitInTime = key -> {
            inTime.compareAndSet(true, time.nowMillis() < deadlineMillis);
            return inTime.get() ? visit.apply(key) : Steps.just(false);
        };
        Function<Page, Uni<?>> visitAll = page -> Steps.all(
                page.items(),
                table.limits().visitsAtOnce() / (page.last() == null ? 2 : 1),
                item -> visitInTime.apply(item.key()));
        String queue = TableKeys.queueShard(name, shard);
        return Page.follow(
                        null,
                        after -> table.due(queue, untilMillis, after, PAGE).call(visitAll),
                        inTime::get)
                .map(end -> inTime.get());
    }
}
