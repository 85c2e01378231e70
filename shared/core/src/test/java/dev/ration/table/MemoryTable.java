package dev.ration.table;

import io.smallrye.mutiny.Uni;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The table in memory, for the simulation. It passes the same contract as the real one. */
public final class MemoryTable implements Table {
    private static final Comparator<Key> ORDER =
            Comparator.comparing(Key::partition).thenComparing(Key::sort);

    private final NavigableMap<Key, Item> items = new TreeMap<>(ORDER);

    public Collection<Item> items() {
        return items.values();
    }

    public Item item(Key key) {
        return items.getOrDefault(key, Item.missing(key));
    }

    public Optional<Item> apply(Update update) {
        Optional<Item> after = Evaluator.apply(update, item(update.key()));
        after.ifPresent(item -> items.put(item.key(), item));
        return after;
    }

    @Override
    public Uni<Item> get(Key key) {
        return Uni.createFrom().item(() -> item(key));
    }

    @Override
    public Uni<Optional<Item>> update(Update update) {
        return Uni.createFrom().item(() -> apply(update));
    }

    @Override
    public Uni<Boolean> delete(Key key, Condition condition) {
        return Uni.createFrom().item(() -> {
            boolean allowed = Evaluator.holds(condition, item(key));
            if (allowed) {
                items.remove(key);
            }
            return allowed;
        });
    }

    @Override
    public Uni<Page> query(Range range, @Nullable Item after, int limit) {
        if (range.ranked()) {
            return Uni.createFrom()
                    .item(() -> page(
                            items.values().stream()
                                    .filter(item -> range.partition()
                                            .equals(item.values().get(Schema.RANKING)))
                                    .filter(item -> range.holds(new Key(range.partition(), item.text(Schema.RANK))))
                                    .filter(item -> after == null
                                            || item.text(Schema.RANK).compareTo(after.text(Schema.RANK)) > 0)
                                    .sorted(Comparator.comparing(item -> item.text(Schema.RANK))),
                            limit));
        }
        return Uni.createFrom().item(() -> {
            NavigableMap<Key, Item> all = items.subMap(
                    new Key(range.partition(), range.from()), true, new Key(range.partition(), range.to()), true);
            NavigableMap<Key, Item> ordered = range.descending() ? all.descendingMap() : all;
            return page((after == null ? ordered : ordered.tailMap(after.key(), false)).values().stream(), limit);
        });
    }

    @Override
    public Uni<Page> due(String queue, long untilMillis, @Nullable Item after, int limit) {
        Comparator<Item> order = Comparator.comparingLong((Item item) -> item.number(Schema.DUE_AT))
                .thenComparing(Item::key, ORDER);
        return Uni.createFrom()
                .item(() -> page(
                        items.values().stream()
                                .filter(item -> queue.equals(item.values().get(Schema.DUE_QUEUE))
                                        && item.number(Schema.DUE_AT) <= untilMillis)
                                .filter(item -> after == null || order.compare(item, after) > 0)
                                .sorted(order),
                        limit));
    }

    @Override
    public Uni<Page> scan(String partitionPrefix, @Nullable Item after, int limit) {
        return Uni.createFrom().item(() -> {
            Page read = page((after == null ? items : items.tailMap(after.key(), false)).values().stream(), limit);
            return new Page(
                    read.items().stream()
                            .filter(item -> item.key().partition().startsWith(partitionPrefix))
                            .toList(),
                    read.last());
        });
    }

    private static Page page(Stream<Item> items, int limit) {
        List<Item> found = items.limit(limit).toList();
        return new Page(found, found.size() == limit ? found.get(limit - 1) : null);
    }
}
