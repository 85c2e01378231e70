package dev.ration.embedded;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ration.flow.Time;
import dev.ration.problem.Outage;
import dev.ration.table.Item;
import dev.ration.table.Key;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.stream.Stream;
import org.rocksdb.AbstractNativeReference;
import org.rocksdb.BlockBasedTableConfig;
import org.rocksdb.BloomFilter;
import org.rocksdb.ColumnFamilyDescriptor;
import org.rocksdb.ColumnFamilyHandle;
import org.rocksdb.ColumnFamilyOptions;
import org.rocksdb.CompressionType;
import org.rocksdb.DBOptions;
import org.rocksdb.IndexType;
import org.rocksdb.InfoLogLevel;
import org.rocksdb.LRUCache;
import org.rocksdb.NativeLibraryLoader;
import org.rocksdb.ReadOptions;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.WriteOptions;

/** RocksDB as Ration sets it up, from one opening to its close. All that touches it runs inside {@link #use}. */
final class Database {
    private static final int MB = 1 << 20;
    private static final int MOST_OPEN_FILES = 512;
    private static final int FILTER_BITS = 10;

    static {
        loadLibrary();
    }

    private final Deque<AbstractNativeReference> owned = new ArrayDeque<>();
    private final Set<org.rocksdb.Snapshot> snapshots = ConcurrentHashMap.newKeySet();
    private final ReadWriteLock inUse = new ReentrantReadWriteLock();
    private boolean closed;

    final RocksDB rocks;
    final ColumnFamilyHandle items;
    final ColumnFamilyHandle due;
    final ColumnFamilyHandle lapses;
    final ColumnFamilyHandle ranks;
    final WriteOptions synced = own(new WriteOptions()).setSync(true);
    final ReadOptions inPartition = own(new ReadOptions()).setPrefixSameAsStart(true);

    Database(Path folder, Memory memory) throws RocksDBException {
        var blocks = own(new LRUCache(memory.blockCacheBytes(), 2, false, 0.5));
        var ofItems = family(memory.itemBufferBytes())
                .useFixedLengthPrefixExtractor(Layout.PARTITION_BYTES)
                .setMemtablePrefixBloomSizeRatio(0.02)
                .setTableFormatConfig(files(blocks)
                        .setFilterPolicy(own(new BloomFilter(FILTER_BITS)))
                        .setWholeKeyFiltering(false)
                        .setPartitionFilters(true));
        // An index is small and mostly deletions, which every reader steps over until they are compacted away.
        var ofIndex = family(memory.indexBufferBytes())
                .setLevel0FileNumCompactionTrigger(2)
                .setTableFormatConfig(files(blocks));
        var ofRanks = family(memory.rankBufferBytes()).setTableFormatConfig(files(blocks));
        var options = own(new DBOptions())
                .setCreateIfMissing(true)
                .setCreateMissingColumnFamilies(true)
                .setAllowConcurrentMemtableWrite(false)
                .setAllowFAllocate(false)
                // A sync of a file that keeps its size writes no metadata.
                .setRecycleLogFileNum(2)
                .setBytesPerSync(MB)
                .setMaxTotalWalSize(4 * memory.itemBufferBytes())
                .setMaxOpenFiles(MOST_OPEN_FILES)
                .setMaxBackgroundJobs(Math.max(2, Runtime.getRuntime().availableProcessors() / 2))
                .setInfoLogLevel(InfoLogLevel.WARN_LEVEL)
                .setMaxLogFileSize(MB)
                .setKeepLogFileNum(2);
        List<ColumnFamilyHandle> families = new ArrayList<>();
        try {
            rocks = own(RocksDB.open(
                    options,
                    folder.toString(),
                    List.of(
                            new ColumnFamilyDescriptor(RocksDB.DEFAULT_COLUMN_FAMILY, ofItems),
                            new ColumnFamilyDescriptor("due".getBytes(UTF_8), ofIndex),
                            new ColumnFamilyDescriptor("lapses".getBytes(UTF_8), ofIndex),
                            new ColumnFamilyDescriptor("ranks".getBytes(UTF_8), ofRanks)),
                    families));
        } catch (RocksDBException e) {
            owned.forEach(AbstractNativeReference::close);
            throw e;
        }
        items = families.get(0);
        due = families.get(1);
        lapses = families.get(2);
        ranks = families.get(3);
    }

    /** Keeps it open while the work runs: a call to a closed RocksDB would end the process. */
    void use(Runnable work) {
        inUse.readLock().lock();
        try {
            if (closed) {
                throw Outage.lasting("The table is closed until its disk can be written");
            }
            work.run();
        } finally {
            inUse.readLock().unlock();
        }
    }

    Item get(Key key, byte[] bytes) {
        try {
            byte[] stored = rocks.get(items, inPartition, bytes);
            return stored == null ? Item.missing(key) : ItemBytes.read(key, stored);
        } catch (RocksDBException e) {
            throw unread(e);
        }
    }

    /** It says nothing about other items, which lie in other blocks. */
    static Outage unread(RocksDBException cause) {
        return Outage.passing("The table could not be read: " + cause.getMessage(), cause);
    }

    org.rocksdb.Snapshot snapshot() {
        org.rocksdb.Snapshot snapshot = rocks.getSnapshot();
        snapshots.add(snapshot);
        return snapshot;
    }

    void release(org.rocksdb.Snapshot snapshot) {
        inUse.readLock().lock();
        try {
            if (snapshots.remove(snapshot)) {
                rocks.releaseSnapshot(snapshot);
            }
        } finally {
            inUse.readLock().unlock();
        }
    }

    void close() {
        inUse.writeLock().lock();
        try {
            closed = true;
            snapshots.forEach(this::release);
            owned.forEach(AbstractNativeReference::close);
            owned.clear();
        } finally {
            inUse.writeLock().unlock();
        }
    }

    /** Files that are a day old are compacted, so that what was deleted leaves the disk of a quiet server too. */
    private ColumnFamilyOptions family(long bufferBytes) {
        return own(new ColumnFamilyOptions())
                .setWriteBufferSize(bufferBytes)
                .setMaxWriteBufferNumber(2)
                .setCompressionType(CompressionType.NO_COMPRESSION)
                .setBottommostCompressionType(CompressionType.LZ4_COMPRESSION)
                .setTtl(Time.DAY / Time.SECOND);
    }

    /** Indexes and filters grow with the data, so they are read in parts, through the cache. */
    private static BlockBasedTableConfig files(LRUCache blocks) {
        return new BlockBasedTableConfig()
                .setBlockCache(blocks)
                .setIndexType(IndexType.kTwoLevelIndexSearch)
                .setCacheIndexAndFilterBlocks(true)
                .setCacheIndexAndFilterBlocksWithHighPriority(true)
                .setPinL0FilterAndIndexBlocksInCache(true)
                .setPinTopLevelIndexAndFilter(true);
    }

    private <T extends AbstractNativeReference> T own(T resource) {
        owned.push(resource);
        return resource;
    }

    /** Left to itself, RocksDB would leave a copy of its library behind each time that the process is killed. */
    private static void loadLibrary() {
        try {
            Path folder = Files.createTempDirectory("ration-rocksdb-");
            try {
                NativeLibraryLoader.getInstance().loadLibrary(folder.toString());
            } finally {
                try (Stream<Path> files = Files.list(folder)) {
                    Stream.concat(files, Stream.of(folder))
                            .forEach(file -> file.toFile().delete());
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException("RocksDB's library could not be unpacked into java.io.tmpdir", e);
        }
        RocksDB.loadLibrary();
    }
}
