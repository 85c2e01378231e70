package dev.ration.audit;

import static java.util.Objects.requireNonNull;

import dev.ration.flow.Ids;
import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.problem.Problem;
import dev.ration.subject.Subject;
import dev.ration.table.Condition;
import dev.ration.table.Item;
import dev.ration.table.Key;
import dev.ration.table.Listing;
import dev.ration.table.Page;
import dev.ration.table.Range;
import dev.ration.table.Table;
import dev.ration.table.Update;
import dev.ration.value.Texts;
import io.smallrye.mutiny.Uni;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Who changed what. An entry is written before its change and confirmed after, so no change goes unrecorded. */
public final class Audit {
    public static final String ERASED = "(deleted)";

    private static final List<String> SHARDS =
            IntStream.range(0, 8).mapToObj(i -> "audit#" + i).toList();
    private static final String MENTIONS = "mentions#";
    private static final String BEFORE = "before.";
    private static final String AFTER = "after.";
    private static final List<String> SUBJECT_FIELDS = List.of("subject", "parent");

    private final Table table;
    private final Time time;
    private final RandomGenerator random;
    private final AtomicLong sequence = new AtomicLong();

    /**
     * A change to a {@code policy}, {@code grant}, {@code subject}, {@code correction} or {@code rule}. An empty side
     * means that the thing did not exist. Subjects are named only in the fields {@code subject} and {@code parent}.
     */
    public record Change(String kind, Map<String, Object> before, Map<String, Object> after) {}

    /** An entry is unconfirmed if its process or the table failed in mid-change: the change may not have been made. */
    public record Entry(String id, long atMillis, String actor, boolean confirmed, Change change) {}

    public Audit(Table table, Time time, RandomGenerator random) {
        this.table = table;
        this.time = time;
        this.random = random;
    }

    /** A reason is one line of text; one that was pasted over several lines is joined up. */
    public static String parseReason(String text) {
        return Texts.plain(text.strip().replaceAll("[\\t\\r\\n]+", " "), 1000);
    }

    /** Makes a change on the record. If it is refused with a {@link Problem}, the entry is withdrawn. */
    public <T> Uni<T> record(String actor, Change change, Supplier<Uni<T>> apply) {
        if (change.before().equals(change.after())) {
            return apply.get();
        }
        long now = time.nowMillis();
        // The sequence keeps one process's entries in order within a millisecond.
        String id = Texts.sortable(now)
                + Long.toString(1_000_000 + sequence.incrementAndGet() % 1_000_000)
                + Ids.draw(random, 6);
        Key key = key(id);
        Update entry = new Update(key).set("at", now).set("actor", actor).set("kind", change.kind());
        change.before().forEach((name, value) -> entry.set(BEFORE + name, value));
        change.after().forEach((name, value) -> entry.set(AFTER + name, value));
        List<Key> mentions = Stream.of(change.before(), change.after())
                .flatMap(side -> SUBJECT_FIELDS.stream().flatMap(name -> Stream.ofNullable(side.get(name))))
                .filter(name -> !name.equals(ERASED))
                .distinct()
                .map(name -> new Key(MENTIONS + name, id))
                .toList();
        return Steps.each(mentions, mention -> table.update(new Update(mention).repeatable()))
                .chain(() -> table.update(entry.repeatable()))
                .chain(() -> Uni.createFrom().<T>deferred(apply::get))
                .onFailure(Problem.class)
                .call(() -> Steps.ifPossible(table.delete(key).call(() -> Steps.each(mentions, table::delete))))
                .call(() -> Steps.ifPossible(
                        table.update(new Update(key).set("confirmed", true).repeatable())));
    }

    /** The newest entries first; only those that name a subject, if one is given. */
    public Uni<Listing<Entry>> list(@Nullable Subject subject, @Nullable String next, int limit) {
        List<String> partitions = subject == null ? SHARDS : List.of(MENTIONS + subject);
        return Steps.all(partitions, partition -> {
                    Range range = Range.of(partition).reversed();
                    return table.query(range, next == null ? null : range.resume(next), limit);
                })
                .chain(pages -> {
                    List<Item> found = pages.stream()
                            .flatMap(page -> page.items().stream())
                            .sorted(Comparator.comparing(
                                            (Item item) -> item.key().sort())
                                    .reversed())
                            .toList();
                    List<Item> newest = found.subList(0, Math.min(limit, found.size()));
                    boolean more = found.size() > limit || pages.stream().anyMatch(page -> page.last() != null);
                    Item last = more && !newest.isEmpty() ? newest.get(newest.size() - 1) : null;
                    return (subject == null ? Steps.just(newest) : entries(newest))
                            .map(items -> new Page(items, last).listing(Audit::read));
                });
    }

    /** Takes a subject's name out of every entry, and with it all that the entries about it say. */
    public Uni<Void> erase(Subject subject) {
        return table.pages(
                Range.of(MENTIONS + subject),
                mentions -> entries(mentions)
                        .call(entries -> Steps.each(entries, entry -> table.update(erased(entry, subject))))
                        .call(() -> Steps.each(mentions, mention -> table.delete(mention.key()))));
    }

    private Uni<List<Item>> entries(List<Item> mentions) {
        return table.getAll(mentions.stream()
                        .map(mention -> key(mention.key().sort()))
                        .toList())
                .map(items -> items.stream().filter(Item::exists).toList());
    }

    private static Update erased(Item entry, Subject subject) {
        Update update = new Update(entry.key()).when(Condition.exists()).repeatable();
        for (String side : List.of(BEFORE, AFTER)) {
            if (subject.name().equals(entry.optionalText(side + "subject"))) {
                entry.namesAfter(side).forEach(name -> update.remove(side + name));
            }
            SUBJECT_FIELDS.stream()
                    .filter(name -> subject.name().equals(entry.optionalText(side + name)))
                    .forEach(name -> update.set(side + name, ERASED));
        }
        return update;
    }

    private static Key key(String id) {
        return new Key(SHARDS.get(Math.floorMod(id.hashCode(), SHARDS.size())), id);
    }

    private static Entry read(Item item) {
        var change = new Change(item.text("kind"), side(item, BEFORE), side(item, AFTER));
        return new Entry(item.key().sort(), item.number("at"), item.text("actor"), item.flag("confirmed"), change);
    }

    private static Map<String, Object> side(Item item, String side) {
        Map<String, Object> fields = new LinkedHashMap<>();
        item.namesAfter(side)
                .forEach(name -> fields.put(name, requireNonNull(item.values().get(side + name))));
        return fields;
    }
}
