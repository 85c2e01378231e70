package dev.ration.embedded;

import com.github.benmanes.caffeine.cache.Cache;
import dev.ration.flow.Caches;
import dev.ration.table.Item;
import dev.ration.table.Key;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Items that were written lately. Only the writer changes it, and only to what has been synced. A small item is kept
 * as it is stored: decoding it costs less than the collector would spend on copying its twenty objects.
 */
final class ItemCache {
    private static final int SMALL_BYTES = 1024;

    /** The cache's own objects for an entry, with those of its key. */
    private static final int ENTRY_BYTES = 240;

    /** The objects around the name and the value of a decoded attribute. */
    private static final int ATTRIBUTE_BYTES = 100;

    private final Cache<Key, Object> entries;
    private volatile Set<Key> changing = Set.of();

    private record Decoded(Item item, int bytes) {}

    ItemCache(long bytes) {
        entries = Caches.ofWeight(bytes, ItemCache::bytes);
    }

    /** Null for an item that is being written: a query may already have shown what it is about to be. */
    @Nullable
    Item get(Key key) {
        Object entry = changing.contains(key) ? null : entries.policy().getIfPresentQuietly(key);
        if (entry instanceof byte[] stored) {
            return ItemBytes.read(key, stored);
        }
        return entry instanceof Decoded decoded ? decoded.item() : null;
    }

    /** Names the items that are being written. The set must not change afterwards. */
    void changing(Set<Key> keys) {
        changing = keys;
    }

    void put(Item item, byte[] stored) {
        entries.put(
                item.key(),
                stored.length <= SMALL_BYTES
                        ? stored
                        : new Decoded(item, ATTRIBUTE_BYTES * item.values().size() + 2 * stored.length));
    }

    void remove(Key key) {
        entries.invalidate(key);
    }

    void clear() {
        entries.invalidateAll();
    }

    private static int bytes(Key key, Object entry) {
        return ENTRY_BYTES
                + 2 * (key.partition().length() + key.sort().length())
                + (entry instanceof Decoded decoded ? decoded.bytes() : ((byte[]) entry).length);
    }
}
