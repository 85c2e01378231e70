package dev.ration.embedded;

import dev.ration.flow.Lists;
import dev.ration.flow.Time;
import dev.ration.table.Condition;
import dev.ration.table.Evaluator;
import dev.ration.table.Item;
import dev.ration.table.Key;
import dev.ration.table.Schema;
import dev.ration.table.Update;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.rocksdb.RocksDBException;
import org.rocksdb.WriteBatch;

/**
 * One round of writes. Each sees those before it, and then every item that changed is stored once, with its index
 * entries, in one synced write that lands whole or not at all.
 */
final class Batch {
    /** Bounds the work that removing one entry's items adds to a round. */
    private static final int KEYS_IN_LAPSE_ENTRY = 128;

    private static final byte[] NOTHING = {};

    private final Database database;
    private final ItemCache cache;
    private final Map<Key, Change> changes = new LinkedHashMap<>();
    private final List<byte[]> visitedLapses = new ArrayList<>();

    private static final class Change {
        final byte[] key;
        final Item before;
        Item after;
        byte[] stored = NOTHING;
        boolean worthCaching = true;

        Change(byte[] key, Item before) {
            this.key = key;
            this.before = before;
            this.after = before;
        }
    }

    Batch(Database database, ItemCache cache) {
        this.database = database;
        this.cache = cache;
    }

    Optional<Item> update(Update update) {
        Change change = find(update.key());
        Optional<Item> after = Evaluator.apply(update, change.after);
        after.ifPresent(item -> set(change, item));
        return after;
    }

    boolean delete(Key key, Condition condition) {
        Change change = find(key);
        boolean allowed = Evaluator.holds(condition, change.after);
        if (allowed && change.after.exists()) {
            set(change, Item.missing(key));
        }
        return allowed;
    }

    void load(Item item) {
        Change change = find(item.key());
        change.worthCaching = false;
        set(change, item);
    }

    /** Deletes an entry and those of its items that have lapsed. One whose time has moved has a later entry too. */
    void lapse(Reads.Lapse entry, long nowMillis) {
        Condition lapsed = new Condition.AtMost(Schema.TTL, nowMillis / Time.SECOND);
        entry.items().forEach(key -> delete(key, lapsed));
        visitedLapses.add(entry.key());
    }

    void write() throws RocksDBException {
        if (changes.isEmpty() && visitedLapses.isEmpty()) {
            return;
        }
        try (var batch = new WriteBatch()) {
            for (Change change : changes.values()) {
                addItem(batch, change);
                addDue(batch, change);
                addRank(batch, change);
            }
            addLapses(batch);
            cache.changing(changes.keySet());
            database.rocks.write(database.synced, batch);
            changes.forEach((key, change) -> {
                if (change.worthCaching && change.after.exists()) {
                    cache.put(change.after, change.stored);
                } else {
                    cache.remove(key);
                }
            });
        } finally {
            cache.changing(Set.of());
        }
    }

    private Change find(Key key) {
        Change earlier = changes.get(key);
        if (earlier != null) {
            return earlier;
        }
        byte[] bytes = Layout.item(key);
        Item cached = cache.get(key);
        return new Change(bytes, cached != null ? cached : database.get(key, bytes));
    }

    private void set(Change change, Item item) {
        change.after = item;
        changes.put(item.key(), change);
    }

    private void addItem(WriteBatch batch, Change change) throws RocksDBException {
        if (change.after.exists()) {
            change.stored = ItemBytes.write(change.after);
            batch.put(change.key, change.stored);
        } else {
            batch.delete(change.key);
        }
    }

    /** An entry is put once and deleted once, so the two can vanish together wherever they meet. */
    private void addDue(WriteBatch batch, Change change) throws RocksDBException {
        if (keeps(change, Schema.DUE_AT) && keeps(change, Schema.DUE_QUEUE)) {
            return;
        }
        byte[] before = Layout.due(change.before, change.key);
        byte[] after = Layout.due(change.after, change.key);
        if (before != null) {
            batch.singleDelete(database.due, before);
        }
        if (after != null) {
            batch.put(database.due, after, NOTHING);
        }
    }

    private void addRank(WriteBatch batch, Change change) throws RocksDBException {
        byte[] before = Layout.rank(change.before);
        byte[] after = Layout.rank(change.after);
        if (before != null && !Arrays.equals(before, after)) {
            batch.delete(database.ranks, before);
        }
        if (after != null) {
            batch.put(database.ranks, after, Layout.rankValue(change.key, change.stored));
        }
    }

    /** Most items of a batch lapse in the same minute, and share an entry. */
    private void addLapses(WriteBatch batch) throws RocksDBException {
        for (byte[] entry : visitedLapses) {
            batch.delete(database.lapses, entry);
        }
        Map<Long, List<byte[]>> byMinute = new HashMap<>();
        for (Change change : changes.values()) {
            long minute = Layout.lapseMinute(change.after);
            if (minute != Time.NEVER && minute != Layout.lapseMinute(change.before)) {
                byMinute.computeIfAbsent(minute, first -> new ArrayList<>()).add(change.key);
            }
        }
        // RocksDB counts every put, so no later batch can come to one of these numbers.
        long number = database.rocks.getLatestSequenceNumber();
        for (Map.Entry<Long, List<byte[]>> minute : byMinute.entrySet()) {
            for (List<byte[]> keys : Lists.batches(minute.getValue(), KEYS_IN_LAPSE_ENTRY)) {
                batch.put(database.lapses, Layout.lapse(minute.getKey(), number++), Layout.list(keys));
            }
        }
    }

    private static boolean keeps(Change change, String name) {
        return Objects.equals(
                change.before.values().get(name), change.after.values().get(name));
    }
}
