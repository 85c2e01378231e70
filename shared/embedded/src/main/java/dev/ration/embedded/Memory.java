package dev.ration.embedded;

/**
 * What the table may keep in memory.
 *
 * @param heapBytes for the items that were written lately
 * @param nativeBytes for RocksDB: its write buffers, and one cache for blocks, indexes and filters
 */
public record Memory(long heapBytes, long nativeBytes) {
    private static final long MB = 1 << 20;

    /** A sixteenth of the largest heap, up to 16 MB; and beside it a quarter as much as the heap, up to 1 GB. */
    public static Memory forHeap(long bytes) {
        return new Memory(Math.min(bytes / 16, 16 * MB), Math.min(bytes / 4, 1024 * MB));
    }

    /** Each column family has at most two buffers. */
    long itemBufferBytes() {
        return Math.min(nativeBytes / 8, 64 * MB);
    }

    long indexBufferBytes() {
        return itemBufferBytes() / 8;
    }

    long rankBufferBytes() {
        return itemBufferBytes() / 2;
    }

    long blockCacheBytes() {
        return nativeBytes - 2 * itemBufferBytes() - 4 * indexBufferBytes() - 2 * rankBufferBytes();
    }
}
