package dev.ration.embedded;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ration.flow.Time;
import dev.ration.table.Item;
import dev.ration.table.Key;
import dev.ration.table.Schema;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * The keys in RocksDB's four column families. Text is UTF-8, and has its length before it unless it comes last.
 *
 * <pre>
 * items   checksum of the kind, checksum of the partition, partition, sort
 * due     queue, instant, the item's key
 * lapses  minute, a number that no other entry has; the value lists items' keys
 * ranks   ranking, rank; the value lists the item's key, and then has the item
 * </pre>
 *
 * A partition's <em>kind</em> is what comes before its first {@code #}. So a scan reads only its own kind, and the
 * first eight bytes serve a Bloom filter for gets and queries alike.
 */
final class Layout {
    static final int PARTITION_BYTES = 2 * Integer.BYTES;

    private static final char END_OF_KIND = '#';

    private Layout() {}

    static byte[] item(Key key) {
        byte[] partition = key.partition().getBytes(UTF_8);
        byte[] sort = key.sort().getBytes(UTF_8);
        var bytes = ByteBuffer.allocate(PARTITION_BYTES + Character.BYTES + partition.length + sort.length)
                .putInt(kind(partition))
                .putInt(checksum(partition, partition.length));
        return sized(bytes, partition).put(sort).array();
    }

    static Key key(byte[] bytes, int from) {
        int partition = from + PARTITION_BYTES + Character.BYTES;
        int sort = partition + ByteBuffer.wrap(bytes).getChar(from + PARTITION_BYTES);
        return new Key(
                new String(bytes, partition, sort - partition, UTF_8),
                new String(bytes, sort, bytes.length - sort, UTF_8));
    }

    /** What the keys of all partitions with this prefix start with. That is nothing, if it names no whole kind. */
    static byte[] start(String partitionPrefix) {
        return partitionPrefix.indexOf(END_OF_KIND) < 0
                ? new byte[0]
                : ByteBuffer.allocate(Integer.BYTES)
                        .putInt(kind(partitionPrefix.getBytes(UTF_8)))
                        .array();
    }

    /** The first key that is greater. */
    static byte[] justAfter(byte[] key) {
        return Arrays.copyOf(key, key.length + 1);
    }

    /** The item's entry in the due index, if it has one. */
    static byte @Nullable [] due(Item item, byte[] key) {
        return item.values().get(Schema.DUE_QUEUE) instanceof String queue
                        && item.values().get(Schema.DUE_AT) instanceof Long atMillis
                ? due(queue, atMillis, key)
                : null;
    }

    static byte[] due(String queue, long atMillis, byte[] key) {
        byte[] name = queue.getBytes(UTF_8);
        return sized(ByteBuffer.allocate(Character.BYTES + name.length + Long.BYTES + key.length), name)
                .putLong(atMillis ^ Long.MIN_VALUE)
                .put(key)
                .array();
    }

    /** As in DynamoDB's index, it has only the keys. */
    static Item dueItem(String queue, byte[] entry) {
        ByteBuffer bytes = ByteBuffer.wrap(entry);
        int instant = Character.BYTES + bytes.getChar(0);
        return new Item(
                key(entry, instant + Long.BYTES),
                Map.of(Schema.DUE_QUEUE, queue, Schema.DUE_AT, bytes.getLong(instant) ^ Long.MIN_VALUE));
    }

    /** The key of the item's entry in the rank index, if it has one. */
    static byte @Nullable [] rank(Item item) {
        return item.values().get(Schema.RANKING) instanceof String ranking
                        && item.values().get(Schema.RANK) instanceof String rank
                ? rank(ranking, rank)
                : null;
    }

    static byte[] rank(String ranking, String rank) {
        byte[] name = ranking.getBytes(UTF_8);
        byte[] place = rank.getBytes(UTF_8);
        return sized(ByteBuffer.allocate(Character.BYTES + name.length + place.length), name)
                .put(place)
                .array();
    }

    static byte[] rankValue(byte[] key, byte[] stored) {
        return sized(ByteBuffer.allocate(Character.BYTES + key.length + stored.length), key)
                .put(stored)
                .array();
    }

    static Item rankItem(byte[] value) {
        int stored = Character.BYTES + ByteBuffer.wrap(value).getChar();
        return ItemBytes.read(
                key(Arrays.copyOf(value, stored), Character.BYTES), Arrays.copyOfRange(value, stored, value.length));
    }

    /** The first minute at whose start the item has lapsed. */
    static long lapseMinute(Item item) {
        return item.values().get(Schema.TTL) instanceof Long seconds
                ? Math.max(0, seconds) / (Time.MINUTE / Time.SECOND) + 1
                : Time.NEVER;
    }

    static byte[] lapse(long minute, long number) {
        return ByteBuffer.allocate(2 * Long.BYTES)
                .putLong(minute)
                .putLong(number)
                .array();
    }

    static byte[] list(List<byte[]> keys) {
        var bytes = ByteBuffer.allocate(
                keys.stream().mapToInt(key -> Character.BYTES + key.length).sum());
        keys.forEach(key -> sized(bytes, key));
        return bytes.array();
    }

    static List<Key> listed(byte[] list) {
        List<Key> keys = new ArrayList<>();
        for (ByteBuffer bytes = ByteBuffer.wrap(list); bytes.hasRemaining(); ) {
            byte[] key = new byte[bytes.getChar()];
            bytes.get(key);
            keys.add(key(key, 0));
        }
        return keys;
    }

    private static ByteBuffer sized(ByteBuffer bytes, byte[] text) {
        if (text.length > Character.MAX_VALUE / 2) {
            throw new IllegalArgumentException("A key of " + text.length + " bytes is too long");
        }
        return bytes.putChar((char) text.length).put(text);
    }

    private static int kind(byte[] partition) {
        int length = 0;
        while (length < partition.length && partition[length] != END_OF_KIND) {
            length++;
        }
        return checksum(partition, length);
    }

    private static int checksum(byte[] bytes, int length) {
        var sum = new CRC32C();
        sum.update(bytes, 0, length);
        return (int) sum.getValue();
    }
}
