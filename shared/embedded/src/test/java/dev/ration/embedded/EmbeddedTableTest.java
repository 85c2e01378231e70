package dev.ration.embedded;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ration.flow.ManualTime;
import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.metrics.Metrics;
import dev.ration.problem.Outage;
import dev.ration.table.Condition;
import dev.ration.table.Item;
import dev.ration.table.Key;
import dev.ration.table.MemoryTable;
import dev.ration.table.Page;
import dev.ration.table.Range;
import dev.ration.table.Schema;
import dev.ration.table.Table;
import dev.ration.table.TableContract;
import dev.ration.table.Update;
import io.smallrye.mutiny.Uni;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.rocksdb.RocksDBException;

class EmbeddedTableTest extends TableContract {
    /** So little that items leave the cache, and buffers are written out and compacted, within a test. */
    static final Memory LITTLE = new Memory(20_000, 1 << 20);

    private static final Key KEY = new Key("p", "s");

    private final ManualTime time = new ManualTime("2027-03-10T12:00:00Z");

    @TempDir
    Path folder;

    private EmbeddedTable table;

    @BeforeEach
    void open() {
        table = EmbeddedTable.open(folder.resolve("new/table"), LITTLE, time, Metrics.none());
    }

    @AfterEach
    void close() {
        table.close();
    }

    @Override
    protected Table table() {
        return table;
    }

    @Test
    void aFolderOfAnEarlierReleaseGainsTheRankIndex() throws RocksDBException {
        await(table.update(new Update(KEY).set("n", 1)));
        table.close();
        var earlier = new Database(folder.resolve("new/table"), LITTLE);
        earlier.rocks.dropColumnFamily(earlier.ranks);
        earlier.close();

        open();

        Item item = await(table.update(new Update(KEY).set(Schema.RANKING, "r").set(Schema.RANK, "a")))
                .orElseThrow();
        assertThat(item.number("n")).isEqualTo(1);
        assertThat(await(table.queryAll(new Range("r", "a", "b", false, true)))).containsExactly(item);
    }

    @Test
    void randomWritesInBatchesLeaveWhatTheyLeaveInMemoryAcrossRestarts() {
        var random = new Random(15);
        var model = new MemoryTable();
        for (int round = 0; round < 40; round++) {
            List<Function<Table, Uni<?>>> calls =
                    IntStream.range(0, 200).mapToObj(i -> randomCall(random)).toList();
            List<CompletableFuture<?>> answers = new ArrayList<>();
            calls.forEach(call -> answers.add(call.apply(table).subscribeAsCompletionStage()));
            for (int i = 0; i < calls.size(); i++) {
                assertThat((Object) answers.get(i).join())
                        .isEqualTo(await(calls.get(i).apply(model)));
            }
            if (round % 10 == 9) {
                close();
                open();
            }
            Range range = Range.of("kind" + round % 2 + "#" + round % 7, "s");
            for (Range way : List.of(range, range.reversed())) {
                assertThat(all(after -> table.query(way, after, 3))).isEqualTo(await(model.queryAll(way)));
            }
            assertThat(all(after -> table.due("q1", 3, after, 7)))
                    .extracting(Item::key)
                    .containsExactlyInAnyOrderElementsOf(all(after -> model.due("q1", 3, after, 7)).stream()
                            .map(Item::key)
                            .toList());
        }
        assertThat(all(after -> table.scan("", after, 50))).containsExactlyInAnyOrderElementsOf(model.items());
    }

    @Test
    void aReadNeverShowsLessThanAnEarlierOneOrThanAnAnsweredWrite() {
        var writes = Steps.all(
                        IntStream.range(0, 3000).boxed().toList(),
                        4,
                        i -> table.update(new Update(KEY).add("n", 1))
                                .chain(written -> table.get(KEY)
                                        .map(read -> read.number("n")
                                                >= written.orElseThrow().number("n"))))
                .subscribeAsCompletionStage();
        while (!writes.isDone()) {
            long queried = await(table.queryAll(Range.of("p"))).stream()
                    .mapToLong(item -> item.number("n"))
                    .sum();
            assertThat(await(table.get(KEY)).number("n")).isGreaterThanOrEqualTo(queried);
        }
        assertThat(writes.join()).containsOnly(true);
        assertThat(await(table.get(KEY)).number("n")).isEqualTo(3000);
    }

    @Test
    void lapsedItemsAreDeletedUnlessTheirTimeHasMoved() {
        long soon = time.nowMillis() + Time.HOUR;
        await(table.load(IntStream.range(0, 1000)
                .mapToObj(i -> new Item(
                        Key.alone("old#" + i),
                        Map.of(Schema.TTL, soon / Time.SECOND, Schema.DUE_QUEUE, "q", Schema.DUE_AT, 1L)))
                .toList()));
        await(table.update(new Update(Key.alone("old#1")).lapseAfter(soon + Time.DAY)));
        await(table.update(new Update(Key.alone("old#2")).remove(Schema.TTL)));
        assertThat(afterLapse(Time.HOUR - Time.SECOND)).hasSize(1000);
        close();
        open();
        assertThat(afterLapse(2 * Time.MINUTE)).containsExactlyInAnyOrder("old#1", "old#2");
        assertThat(afterLapse(Time.DAY)).containsExactly("old#2");
        assertThat(all(after -> table.due("q", Time.NEVER, after, 9))).hasSize(1);
    }

    @Test
    void aSnapshotShowsOneInstantAndLoadsIntoAnotherTable() {
        List<Key> keys =
                IntStream.range(0, 300).mapToObj(i -> Key.alone("k#" + i)).toList();
        await(Steps.each(keys, key -> table.update(new Update(key).set("n", -1).set("flag", false))));
        List<Item> before = await(table.getAll(keys));
        Snapshot snapshot = await(table.snapshot());
        await(Steps.each(keys.subList(0, 200), key -> table.update(new Update(key).add("n", 5))));
        await(Steps.each(keys.subList(200, 300), table::delete));
        await(table.update(new Update(KEY)));
        try (snapshot;
                var copy = EmbeddedTable.open(folder.resolve("copy"), time, Metrics.none())) {
            await(copy.load(all(after -> snapshot.page(after, 70))));
            assertThat(all(after -> copy.scan("", after, 70))).containsExactlyInAnyOrderElementsOf(before);
        }
        assertThatThrownBy(() -> await(snapshot.page(null, 1))).isInstanceOf(Outage.class);
    }

    @Test
    void aPageEndsAtAMegabyte() {
        String large = "x".repeat(300_000);
        IntStream.range(0, 6).forEach(i -> await(table.update(new Update(new Key("p", "s" + i)).set("text", large))));
        assertThat(await(table.query(Range.of("p"), null, 100)).items()).hasSize(4);
        assertThat(await(table.queryAll(Range.of("p")))).hasSize(6);
    }

    @Test
    void aBadCallFailsAloneAndAnItemOfALaterFormatIsRefused() {
        await(table.load(List.of(new Item(KEY, Map.of(Schema.FORMAT, Schema.FORMAT_VERSION + 1)))));
        var bad = table.update(new Update(KEY).add("n", 1)).subscribeAsCompletionStage();
        assertThat(await(table.update(new Update(Key.alone("other"))))).isPresent();
        assertThatThrownBy(bad::join).hasMessageContaining("a later release");
        assertThatThrownBy(() -> await(table.get(KEY))).isInstanceOf(Item.Unreadable.class);
    }

    @Test
    void aFolderInUseIsRefusedByNameAndAClosedTableIsAnOutage() {
        assertThatThrownBy(this::open)
                .hasMessageContainingAll(
                        "new/table", "process " + ProcessHandle.current().pid());
        close();
        assertThatThrownBy(() -> await(table.update(new Update(KEY)))).isInstanceOf(Outage.class);
        open();
    }

    private List<String> afterLapse(long millis) {
        time.advance(millis);
        await(table.lapse());
        return all(after -> table.scan("old#", after, 400)).stream()
                .map(item -> item.key().partition())
                .toList();
    }

    private static Function<Table, Uni<?>> randomCall(Random random) {
        var key = new Key("kind" + random.nextInt(2) + "#" + random.nextInt(7), "s" + random.nextInt(12));
        Condition condition = Condition.atMost("n", random.nextInt(8));
        if (random.nextInt(5) == 0) {
            return table -> table.delete(key, condition);
        }
        Update update = new Update(key)
                .add("n", random.nextInt(5) - 2)
                .set("text", "é".repeat(random.nextInt(700)))
                .set(Schema.DUE_QUEUE, random.nextInt(4) == 0 ? null : "q" + random.nextInt(2))
                .set(Schema.DUE_AT, random.nextInt(8) - 2)
                .when(condition);
        return table -> table.update(update);
    }

    private static List<Item> all(Function<Item, Uni<Page>> read) {
        List<Item> items = new ArrayList<>();
        Item last = null;
        do {
            Page page = await(read.apply(last));
            items.addAll(page.items());
            last = page.last();
        } while (last != null);
        return items;
    }
}
