package dev.ration.table;

import dev.ration.flow.Lists;
import dev.ration.flow.Steps;
import io.smallrye.mutiny.Uni;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The durable store: single-item conditional writes and strongly consistent reads, with no transactions. Every call
 * fails with {@link Outage} when the store does.
 */
public interface Table {
    int PAGE = 500;

    /**
     * What one item takes before it is better spread over several, and how wide a job should work.
     *
     * @param itemBytes the size up to which writing it stays cheap
     * @param visitsAtOnce for each shard of a job that is behind
     */
    record Limits(int itemBytes, int itemWritesASecond, int visitsAtOnce) {
        /** A write is billed on the whole item, a unit for each KB, and an item takes 1,000 units a second. */
        public static final Limits DYNAMODB = new Limits(4096, 250, 16);

        /** A partition of an index takes no more writes than an item does. Rankings are listed, so this may change. */
        public int rankingShards() {
            return itemWritesASecond == Integer.MAX_VALUE ? 1 : 32;
        }
    }

    default Limits limits() {
        return Limits.DYNAMODB;
    }

    Uni<Item> get(Key key);

    /** The item after the write, or nothing if the condition failed. */
    Uni<Optional<Item>> update(Update update);

    /** False if the condition failed. May be sent twice. */
    Uni<Boolean> delete(Key key, Condition condition);

    Uni<Page> query(Range range, @Nullable Item after, int limit);

    /** Keys from the due index, which lags: a hit is a hint, and a new marker may be missing for a moment. */
    Uni<Page> due(String queue, long untilMillis, @Nullable Item after, int limit);

    /** Reads up to {@code limit} items of the whole table, and keeps those whose partition has the prefix. */
    Uni<Page> scan(String partitionPrefix, @Nullable Item after, int limit);

    /** One item for each key, in order. They are not read at one instant. */
    default Uni<List<Item>> getAll(List<Key> keys) {
        return Steps.all(keys, PAGE, this::get);
    }

    default <A> Uni<List<Item>> getAll(List<A> inputs, Function<A, Key> key) {
        return getAll(Lists.map(inputs, key));
    }

    /** The item after the write or, if the condition failed, as it then stands. */
    default Uni<Item> updateOrGet(Update update) {
        return update(update).chain(written -> written.isPresent() ? Steps.just(written.get()) : get(update.key()));
    }

    default Uni<Void> delete(Key key) {
        return delete(key, Condition.ALWAYS).replaceWithVoid();
    }

    /** Visits a range page by page, in bounded memory. */
    default Uni<Void> pages(Range range, Function<List<Item>, Uni<?>> visit) {
        return Page.follow(null, after -> query(range, after, PAGE).call(page -> visit.apply(page.items())), () -> true)
                .replaceWithVoid();
    }

    /** As {@link #pages}, with the items of a page visited side by side. */
    default Uni<Void> forEach(Range range, Function<Item, Uni<?>> visit) {
        return pages(range, items -> Steps.each(items, visit));
    }

    /** The whole of a range that is known to be small. */
    default Uni<List<Item>> queryAll(Range range) {
        return Steps.deferred(() -> {
            List<Item> found = new ArrayList<>();
            return pages(range, items -> Steps.just(found.addAll(items))).replaceWith(found);
        });
    }

    default Uni<Void> deleteAll(Range range) {
        return forEach(range, item -> delete(item.key()));
    }
}
