package dev.ration.embedded;

import dev.ration.flow.Lists;
import dev.ration.flow.Time;
import dev.ration.table.Item;
import dev.ration.table.Key;
import dev.ration.table.Page;
import dev.ration.table.Range;
import dev.ration.table.Schema;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiPredicate;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.rocksdb.ColumnFamilyHandle;
import org.rocksdb.ReadOptions;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;
import org.rocksdb.Slice;

/** One round of reads, straight from RocksDB, which shows a write only once it is synced. */
final class Reads implements AutoCloseable {
    /** As on DynamoDB, a page ends at this size whatever its limit. */
    private static final int PAGE_BYTES = 1 << 20;

    private static final int LAPSED_AT_ONCE = 128;

    final Database database;

    /** Making an iterator costs more than a small query does. All calls of the round came before it was made. */
    private @Nullable RocksIterator partitions;

    /** An entry of the index of lapses. */
    @SuppressWarnings("ArrayRecordComponent")
    record Lapse(byte[] key, List<Key> items) {}

    Reads(Database database) {
        this.database = database;
    }

    Item get(Key key) {
        return database.get(key, Layout.item(key));
    }

    Page query(Range range, @Nullable Item after, int limit) {
        if (range.ranked()) {
            return ranked(range, after, limit);
        }
        if (partitions == null) {
            partitions = database.rocks.newIterator(database.items, database.inPartition);
        }
        byte[] from = Layout.item(new Key(range.partition(), range.from()));
        byte[] to = Layout.item(new Key(range.partition(), range.to()));
        byte[] last = after == null ? null : Layout.item(after.key());
        if (!range.descending()) {
            partitions.seek(last == null ? from : Layout.justAfter(last));
            return page(partitions, RocksIterator::next, key -> Arrays.compareUnsigned(key, to) <= 0, limit);
        }
        partitions.seekForPrev(last == null ? to : last);
        if (partitions.isValid() && Arrays.equals(partitions.key(), last)) {
            partitions.prev();
        }
        return page(partitions, RocksIterator::prev, key -> Arrays.compareUnsigned(key, from) >= 0, limit);
    }

    /** With a snapshot, of the table as it was then. */
    Page scan(String partitionPrefix, @Nullable Item after, int limit, org.rocksdb.@Nullable Snapshot snapshot) {
        byte[] start = Layout.start(partitionPrefix);
        Predicate<byte[]> ofKind = key -> Arrays.equals(key, 0, start.length, start, 0, start.length);
        byte[] last = after == null ? null : Layout.item(after.key());
        try (var options = new ReadOptions();
                var items = database.rocks.newIterator(
                        database.items,
                        options.setTotalOrderSeek(true).setFillCache(false).setSnapshot(snapshot))) {
            items.seek(last != null && ofKind.test(last) ? Layout.justAfter(last) : start);
            Page read = page(items, RocksIterator::next, ofKind, limit);
            return new Page(
                    Lists.filter(read.items(), item -> item.key().partition().startsWith(partitionPrefix)),
                    read.last());
        }
    }

    Page due(String queue, long untilMillis, @Nullable Item after, int limit) {
        byte[] from = after == null
                ? Layout.due(queue, Long.MIN_VALUE, new byte[0])
                : Layout.justAfter(Layout.due(queue, after.number(Schema.DUE_AT), Layout.item(after.key())));
        byte[] until = Layout.due(queue, Math.min(untilMillis, Time.NEVER - 1) + 1, new byte[0]);
        List<Item> found = new ArrayList<>();
        visit(
                database.due,
                from,
                until,
                (key, entries) -> found.add(Layout.dueItem(queue, key)) && found.size() < limit);
        return new Page(found, found.size() < limit ? null : found.get(limit - 1));
    }

    /** The next few entries whose minute has come. */
    List<Lapse> lapses(byte[] from, long nowMillis) {
        List<Lapse> found = new ArrayList<>();
        int[] items = {0};
        visit(database.lapses, from, Layout.lapse(nowMillis / Time.MINUTE + 1, 0), (key, entries) -> {
            var entry = new Lapse(key, Layout.listed(entries.value()));
            items[0] += entry.items().size();
            return found.add(entry) && items[0] < LAPSED_AT_ONCE;
        });
        return found;
    }

    @Override
    public void close() {
        if (partitions != null) {
            partitions.close();
        }
    }

    private Page ranked(Range range, @Nullable Item after, int limit) {
        byte[] from = after == null
                ? Layout.rank(range.partition(), range.from())
                : Layout.justAfter(Layout.rank(range.partition(), after.text(Schema.RANK)));
        List<Item> found = new ArrayList<>();
        visit(
                database.ranks,
                from,
                Layout.justAfter(Layout.rank(range.partition(), range.to())),
                (key, entries) -> found.add(Layout.rankItem(entries.value())) && found.size() < limit);
        return new Page(found, found.size() < limit ? null : found.get(limit - 1));
    }

    /** Goes on for as long as the visit answers true. Told where to stop, RocksDB skips no deletions beyond that. */
    private void visit(ColumnFamilyHandle index, byte[] from, byte[] until, BiPredicate<byte[], RocksIterator> visit) {
        try (var bound = new Slice(until);
                var options = new ReadOptions();
                var entries = database.rocks.newIterator(index, options.setIterateUpperBound(bound))) {
            entries.seek(from);
            while (hasMore(entries) && visit.test(entries.key(), entries)) {
                entries.next();
            }
        }
    }

    private static Page page(RocksIterator items, Consumer<RocksIterator> step, Predicate<byte[]> wanted, int limit) {
        List<Item> found = new ArrayList<>();
        for (int bytes = 0; hasMore(items); step.accept(items)) {
            byte[] key = items.key();
            if (!wanted.test(key)) {
                break;
            }
            byte[] stored = items.value();
            Item item = ItemBytes.read(Layout.key(key, 0), stored);
            found.add(item);
            bytes += key.length + stored.length;
            if (found.size() == limit || bytes >= PAGE_BYTES) {
                return new Page(found, item);
            }
        }
        return new Page(found, null);
    }

    /** An iterator that met a fault looks like one at its end. */
    private static boolean hasMore(RocksIterator entries) {
        if (entries.isValid()) {
            return true;
        }
        try {
            entries.status();
            return false;
        } catch (RocksDBException e) {
            throw Database.unread(e);
        }
    }
}
