package dev.ration.embedded;

import static java.util.Objects.requireNonNull;

import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.metrics.Metrics;
import dev.ration.problem.Outage;
import dev.ration.table.Condition;
import dev.ration.table.Item;
import dev.ration.table.Key;
import dev.ration.table.Page;
import dev.ration.table.Range;
import dev.ration.table.Table;
import dev.ration.table.Update;
import io.netty.util.concurrent.DefaultEventExecutor;
import io.netty.util.concurrent.DefaultThreadFactory;
import io.netty.util.concurrent.EventExecutor;
import io.smallrye.mutiny.Uni;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;
import org.rocksdb.RocksDBException;

/**
 * The table in a folder. One thread makes all waiting writes as one synced batch, and only then answers them; another
 * reads, so that no read waits for a sync. Nothing that has not been synced is ever shown.
 */
public final class EmbeddedTable implements Table, AutoCloseable {
    /** An item is stored once for each batch, and a large batch costs less for each write. Sizes stay within what DynamoDB can hold. */
    public static final Limits LIMITS = new Limits(32 << 10, Integer.MAX_VALUE, 100);

    private static final long DEADLINE_NANOS = TimeUnit.SECONDS.toNanos(8);
    private static final long LOOK_MILLIS = 250;
    private static final long LAPSE_SECONDS = 20;
    private static final int WRITES_IN_ROUND = 2048;
    private static final int READS_IN_ROUND = 128;
    private static final System.Logger LOG = System.getLogger(EmbeddedTable.class.getName());

    private final EventExecutor loop = new DefaultEventExecutor(new DefaultThreadFactory("table-loop", true));
    private final Folder folder;
    private final Storage storage;
    private final Time time;
    private final Worker<Batch> writer;
    private final Worker<Reads> reader;
    private final LongConsumer reads;
    private final LongConsumer writes;

    private EmbeddedTable(Folder folder, Storage storage, Time time, Metrics metrics) {
        this.folder = folder;
        this.storage = storage;
        this.time = time;
        reads = metrics.counter("table_calls", "kind", "read");
        writes = metrics.counter("table_calls", "kind", "write");
        LongConsumer errors = metrics.counter("store_errors", "store", "embedded");
        Consumer<Throwable> failures = failure -> errors.accept(1);
        writer = new Worker<>("table-writer", WRITES_IN_ROUND, loop, failures, storage::write);
        reader = new Worker<>("table-reader", READS_IN_ROUND, loop, failures, storage::read);
        var unused = loop.scheduleWithFixedDelay(this::look, LOOK_MILLIS, LOOK_MILLIS, TimeUnit.MILLISECONDS);
        lapseLater();
    }

    /**
     * Opens the table in a folder, or makes it, with memory in proportion to the heap.
     *
     * @throws IllegalArgumentException if another has the folder or it cannot be opened; the message names both
     */
    public static EmbeddedTable open(Path path, Time time, Metrics metrics) {
        return open(path, Memory.forHeap(Runtime.getRuntime().maxMemory()), time, metrics);
    }

    static EmbeddedTable open(Path path, Memory memory, Time time, Metrics metrics) {
        try {
            Folder folder = Folder.take(path);
            try {
                return new EmbeddedTable(folder, new Storage(folder, memory), time, metrics);
            } catch (RocksDBException e) {
                folder.close();
                throw new IllegalArgumentException("The table in " + path + " cannot be opened: " + e.getMessage(), e);
            }
        } catch (IOException e) {
            throw new IllegalArgumentException("The folder " + path + " cannot hold the table: " + e, e);
        }
    }

    @Override
    public Limits limits() {
        return LIMITS;
    }

    @Override
    public Uni<Item> get(Key key) {
        return Steps.deferred(() -> {
            reads.accept(1);
            Item cached = storage.cache.get(key);
            return cached != null ? Steps.just(cached) : reader.call(round -> round.get(key));
        });
    }

    @Override
    public Uni<Optional<Item>> update(Update update) {
        return write(batch -> batch.update(update));
    }

    @Override
    public Uni<Boolean> delete(Key key, Condition condition) {
        return write(batch -> batch.delete(key, condition));
    }

    @Override
    public Uni<Page> query(Range range, @Nullable Item after, int limit) {
        return read(round -> round.query(range, after, limit));
    }

    @Override
    public Uni<Page> due(String queue, long untilMillis, @Nullable Item after, int limit) {
        return read(round -> round.due(queue, untilMillis, after, limit));
    }

    @Override
    public Uni<Page> scan(String partitionPrefix, @Nullable Item after, int limit) {
        return read(round -> round.scan(partitionPrefix, after, limit, null));
    }

    /** Every write that has been answered is in it. The caller closes it. */
    public Uni<Snapshot> snapshot() {
        return reader.call(round -> new Snapshot(reader, round.database));
    }

    /** Stores whole items, in place of any with their keys, by one synced write. A few thousand at a time go well. */
    public Uni<Void> load(List<Item> items) {
        return write(batch -> {
                    items.forEach(batch::load);
                    return true;
                })
                .replaceWithVoid();
    }

    /** Waits for the calls that it has taken. */
    @Override
    public void close() {
        try {
            reader.close();
            writer.close();
            storage.close();
            folder.close();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } finally {
            var unused = loop.shutdownGracefully(0, 1, TimeUnit.SECONDS);
        }
    }

    /** Deletes what has lapsed, a few items in each round so that requests go on beside it. */
    Uni<Void> lapse() {
        long now = time.nowMillis();
        var from = new AtomicReference<>(new byte[0]);
        return Steps.repeat(() -> reader.call(round -> round.lapses(requireNonNull(from.get()), now))
                .chain(entries -> entries.isEmpty()
                        ? Steps.just(false)
                        : writer.call(batch -> {
                            from.set(Layout.justAfter(
                                    entries.get(entries.size() - 1).key()));
                            entries.forEach(entry -> batch.lapse(entry, now));
                            return true;
                        })));
    }

    private void lapseLater() {
        Runnable pass = () -> lapse().onTermination()
                .invoke(this::lapseLater)
                .subscribe()
                .with(done -> {}, failure -> {
                    if (!Outage.isDown(failure)) {
                        LOG.log(System.Logger.Level.WARNING, "Lapsed items could not be deleted", failure);
                    }
                });
        if (!loop.isShuttingDown()) {
            var unused = loop.schedule(pass, LAPSE_SECONDS, TimeUnit.SECONDS);
        }
    }

    private void look() {
        writer.giveUp(System.nanoTime() - DEADLINE_NANOS);
        reader.giveUp(System.nanoTime() - DEADLINE_NANOS);
        if (storage.hasFault()) {
            // Only a write gets over a fault, and if reads fail too no caller gets as far as one.
            writer.call(batch -> true).subscribe().with(recovered -> {}, stillFailing -> {});
        }
    }

    private <T> Uni<T> read(Function<Reads, T> work) {
        return reader.call(round -> {
            reads.accept(1);
            return work.apply(round);
        });
    }

    private <T> Uni<T> write(Function<Batch, T> work) {
        return writer.call(batch -> {
            writes.accept(1);
            return work.apply(batch);
        });
    }
}
