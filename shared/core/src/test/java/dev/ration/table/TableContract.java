package dev.ration.table;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ration.jobs.Queue;
import dev.ration.value.Amounts;
import io.smallrye.mutiny.Uni;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What Ration relies on a table to do. Each implementation runs it, on an empty table for each test. */
public abstract class TableContract {
    private static final Key KEY = new Key("p", "s");

    protected abstract Table table();

    @Test
    void anUpdateCreatesItsItemWithTheFormatVersion() {
        assertThat(await(table().get(KEY)).exists()).isFalse();
        Item written = write(
                new Update(KEY).set("text", "héllo #:{ 😀").set("flag", true).add("count", Amounts.MAX));
        assertThat(written.values())
                .isEqualTo(Map.of("text", "héllo #:{ 😀", "flag", true, "count", Amounts.MAX, Schema.FORMAT, 1L));
        assertThat(await(table().get(KEY))).isEqualTo(written);
    }

    @Test
    void oneUpdateMakesChangesOfEveryKind() {
        write(new Update(KEY).set("a", 5).set("e", 5).set("kept", "old").set("gone", "x"));
        Item after = write(new Update(KEY)
                .add("a", -7)
                .copy("b", "e", 9)
                .copy("c", "missing", 9)
                .setIfAbsent("kept", "new")
                .setIfAbsent("d", 1)
                .remove("gone"));
        assertThat(after.values())
                .isEqualTo(Map.of("a", -2L, "b", 5L, "c", 9L, "kept", "old", "d", 1L, "e", 5L, Schema.FORMAT, 1L));
    }

    @Test
    void aFailedConditionChangesNothing() {
        assertThat(await(table().update(new Update(KEY).add("n", 1).when(Condition.exists()))))
                .isEmpty();
        assertThat(await(table().get(KEY)).exists()).isFalse();
    }

    @Test
    void conditionsCountAMissingNumberAsZero() {
        write(new Update(KEY).set("n", 5).set("+a-b", "token 1"));
        assertThat(List.of(
                        Condition.is("n", 5),
                        Condition.atMost("n", 5),
                        Condition.atLeast("n", 5),
                        Condition.is("x", 0),
                        Condition.atMost("x", 0),
                        Condition.atLeast("x", -1),
                        Condition.startsWith("+a-b", "token "),
                        Condition.not(Condition.is("x", "y")),
                        Condition.any(
                                Condition.is("n", 0), Condition.all(Condition.exists(), Condition.atMost("n", 9)))))
                .allMatch(this::passes);
        assertThat(List.of(
                        Condition.is("n", 0),
                        Condition.atMost("n", 4),
                        Condition.atLeast("n", 6),
                        Condition.atMost("x", -1),
                        Condition.atLeast("x", 1),
                        new Condition.AtLeast("x", 0),
                        Condition.startsWith("+a-b", "other "),
                        Condition.startsWith("x", "t"),
                        Condition.missing(),
                        Condition.all(Condition.exists(), Condition.absent("n"))))
                .noneMatch(this::passes);
    }

    @Test
    void aDeleteObeysItsCondition() {
        write(new Update(KEY).set("n", 1));
        assertThat(await(table().delete(KEY, Condition.is("n", 2)))).isFalse();
        assertThat(await(table().delete(KEY, Condition.is("n", 1)))).isTrue();
        assertThat(await(table().get(KEY)).exists()).isFalse();
    }

    @Test
    void manyItemsComeBackInTheOrderAskedWithGapsForMissingOnes() {
        List<Key> keys =
                IntStream.range(0, 230).mapToObj(i -> new Key("p" + i, "s")).toList();
        List.of(3, 150, 229).forEach(i -> write(new Update(keys.get(i)).set("i", i)));
        List<Item> found = await(table().getAll(keys));
        assertThat(found).extracting(Item::key).isEqualTo(keys);
        assertThat(found)
                .filteredOn(Item::exists)
                .extracting(item -> item.number("i"))
                .containsExactly(3L, 150L, 229L);
        assertThat(await(table().getAll(List.of()))).isEmpty();
    }

    @Test
    void aQueryPagesThroughItsRangeInEitherDirection() {
        List.of("a#", "a#1", "a#é", "a@1", "ab#1").forEach(sort -> write(new Update(new Key("p", sort))));
        write(new Update(new Key("p2", "a#2")));
        Range range = Range.of("p", "a#");
        assertThat(sorts(after -> table().query(range, after, 2))).containsExactly("a#", "a#1", "a#é");
        assertThat(sorts(after -> table().query(range.reversed(), after, 2))).containsExactly("a#é", "a#1", "a#");
        assertThat(await(table().queryAll(Range.of("p")))).hasSize(5);
    }

    @Test
    void theDueIndexHoldsOnlyMarkedItemsWhoseTimeHasCome() {
        for (int i = 0; i < 5; i++) {
            write(new Update(new Key("p", "s" + i)).set(Schema.DUE_QUEUE, "q").set(Schema.DUE_AT, 40 - 10 * i));
        }
        write(Queue.clear(new Update(new Key("p", "s3"))));
        assertThat(sorts(after -> table().due("q", 30, after, 1))).containsExactly("s4", "s2", "s1");
    }

    @Test
    void theRankIndexFollowsItsItemsAndHasAllTheirAttributes() {
        for (int i = 0; i < 6; i++) {
            write(new Update(new Key("p" + i, "s" + i)).set(Schema.RANKING, "r").set(Schema.RANK, "a" + (9 - i)));
        }
        write(new Update(new Key("p0", "s0")).set(Schema.RANK, "a1"));
        write(new Update(new Key("p1", "s1")).set(Schema.RANKING, "r2"));
        write(new Update(new Key("p2", "s2")).remove(Schema.RANKING).remove(Schema.RANK));
        await(table().delete(new Key("p3", "s3")));
        Item changed = write(new Update(new Key("p4", "s4")).set("n", 7));
        write(new Update(new Key("p6", "s6")).set(Schema.RANKING, "r").set(Schema.RANK, "b1"));
        Range range = Range.of("r", "a").inRankIndex();

        assertThat(sorts(after -> table().query(range, after, 2))).containsExactly("s0", "s5", "s4");
        assertThat(await(table().queryAll(range.startingAt("a5")))).containsExactly(changed);
    }

    @Test
    void aScanFindsEveryItemWithThePrefixOnce() {
        IntStream.range(0, 12).forEach(i -> write(new Update(new Key((i % 4 == 0 ? "keep#" : "skip#") + i, "s" + i))));
        assertThat(sorts(after -> table().scan("keep#", after, 5))).containsExactlyInAnyOrder("s0", "s4", "s8");
    }

    private List<String> sorts(Function<Item, Uni<Page>> read) {
        List<String> sorts = new ArrayList<>();
        Item last = null;
        do {
            Page page = await(read.apply(last));
            page.items().forEach(item -> sorts.add(item.key().sort()));
            last = page.last();
        } while (last != null);
        return sorts;
    }

    private boolean passes(Condition condition) {
        return await(table().update(new Update(KEY).when(condition))).isPresent();
    }

    private Item write(Update update) {
        return await(table().update(update)).orElseThrow();
    }

    protected static <T> T await(Uni<T> work) {
        return work.await().atMost(Duration.ofMinutes(1));
    }
}
