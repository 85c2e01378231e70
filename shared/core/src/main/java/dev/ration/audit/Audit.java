package dev.ration.audit;

import static java.util.Objects.requireNonNull;

import dev.ration.flow.Ids;
import dev.ration.flow.Lists;
import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.problem.Problem;
import dev.ration.table.Condition;
import dev.ration.table.Item;
import dev.ration.table.Key;
import dev.ration.table.Listing;
import dev.ration.table.Page;
import dev.ration.table.PageTokens;
import dev.ration.table.Range;
import dev.ration.table.Table;
import dev.ration.table.TableKeys;
import dev.ration.table.Update;
import dev.ration.terms.subject.Subject;
import dev.ration.value.Texts;
import io.smallrye.mutiny.Uni;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Who changed what. An entry is written before its change and confirmed after, so no change goes unrecorded. */
public final class Audit {
    private static final String ERASED = "(deleted)";

    static final String CONFIRMED = "confirmed";

    private static final int ROUNDS = 5;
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
    public record Change(String kind, Map<String, Object> before, Map<String, Object> after) {
        /** A field that says what was changed, and so is the same on both sides. */
        public @Nullable String about(String field) {
            return (String) (after.isEmpty() ? before : after).get(field);
        }

        /** The subject of a change that has one. */
        public Subject subject() {
            return new Subject(requireNonNull(about("subject")));
        }

        boolean isEmpty() {
            return before.equals(after);
        }

        boolean isErased() {
            return ERASED.equals(about("subject"));
        }
    }

    /** An entry is unconfirmed if its process or the table failed in mid-change: the change may not have been made. */
    public record Entry(String id, long atMillis, String actor, boolean confirmed, Change change) {
        /** As {@link #made}, for a kind whose item goes when it is deleted. */
        public boolean madeOrDeleted(Item item) {
            return change.after().isEmpty() ? !item.exists() : made(item);
        }

        /** Whether this entry's change is the last that was made to an item. */
        public boolean made(Item item) {
            return id.equals(item.optionalText(Changes.ENTRY));
        }
    }

    /** {@code toMillis} is not included. */
    public record Filter(@Nullable Subject subject, long fromMillis, long toMillis, Predicate<Entry> keeps) {}

    public Audit(Table table, Time time, RandomGenerator random) {
        this.table = table;
        this.time = time;
        this.random = random;
    }

    /** A reason is one line of text; one that was pasted over several lines is joined up. */
    public static String parseReason(String text) {
        return Texts.plain(text.strip().replaceAll("[\\t\\r\\n]+", " "), 1000);
    }

    /** Makes a correction on the record. Configuration is written through {@link Changes}. */
    public <T> Uni<T> record(String actor, Change change, Supplier<Uni<T>> apply) {
        if (change.isEmpty()) {
            return apply.get();
        }
        Entry entry = entry(actor, change);
        return attempt(entry, writing(entry), apply)
                .call(() -> Steps.ifPossible(table.update(new Update(TableKeys.auditEntry(entry.id()))
                        .set(CONFIRMED, true)
                        .repeatable())));
    }

    Entry entry(String actor, Change change) {
        long now = time.nowMillis();
        // The sequence keeps one process's entries in order within a millisecond.
        String id = Texts.sortable(now)
                + Long.toString(1_000_000 + sequence.incrementAndGet() % 1_000_000)
                + Ids.draw(random, 6);
        return new Entry(id, now, actor, false, change);
    }

    static Update writing(Entry entry) {
        Change change = entry.change();
        Update update = new Update(TableKeys.auditEntry(entry.id()))
                .set("at", entry.atMillis())
                .set("actor", entry.actor())
                .set("kind", change.kind());
        change.before().forEach((name, value) -> update.set(BEFORE + name, value));
        change.after().forEach((name, value) -> update.set(AFTER + name, value));
        return update.repeatable();
    }

    /** Writes an entry and then its change. If that is refused with a {@link Problem}, the entry is withdrawn. */
    <T> Uni<T> attempt(Entry entry, Update writing, Supplier<Uni<T>> apply) {
        return Steps.each(mentions(entry), mention -> table.update(new Update(mention).repeatable()))
                .chain(() -> table.update(writing))
                .chain(() -> Steps.deferred(apply::get))
                .onFailure(Problem.class)
                .call(() -> withdraw(entry));
    }

    Uni<Void> withdraw(Entry entry) {
        return Steps.ifPossible(
                table.delete(TableKeys.auditEntry(entry.id())).call(() -> Steps.each(mentions(entry), table::delete)));
    }

    /** The newest entries first; only those that name a subject, if one is given. */
    public Uni<Listing<Entry>> list(@Nullable Subject subject, @Nullable String next, int limit) {
        return page(subject, range -> range, next, limit);
    }

    /** As {@link #list}, between two instants. It examines a few thousand entries at most, so a page may be short. */
    public Uni<Listing<Entry>> find(Filter filter, @Nullable String next, int limit) {
        return find(filter, next, limit, List.of(), 1);
    }

    private Uni<Listing<Entry>> find(Filter filter, @Nullable String next, int limit, List<Entry> before, int round) {
        return page(
                        filter.subject(),
                        range -> TableKeys.entriesDuring(range, filter.fromMillis(), filter.toMillis()),
                        next,
                        round == 1 ? limit : Table.PAGE)
                .chain(page -> {
                    List<Entry> found = Stream.concat(
                                    before.stream(), page.entries().stream().filter(filter.keeps()))
                            .toList();
                    if (found.size() > limit) {
                        return Steps.just(new Listing<>(
                                found.subList(0, limit),
                                PageTokens.encode(found.get(limit - 1).id())));
                    }
                    return found.size() == limit || page.next() == null || round == ROUNDS
                            ? Steps.just(new Listing<>(found, page.next()))
                            : find(filter, page.next(), limit, found, round + 1);
                });
    }

    private Uni<Listing<Entry>> page(
            @Nullable Subject subject, UnaryOperator<Range> narrowed, @Nullable String next, int limit) {
        List<Range> ranges = subject == null ? TableKeys.AUDIT : List.of(TableKeys.mentions(subject.name()));
        return Steps.all(ranges, oldestFirst -> {
                    Range range = narrowed.apply(oldestFirst).reversed();
                    return table.query(range, next == null ? null : range.resume(next), limit);
                })
                .chain(pages -> {
                    List<Item> found = pages.stream()
                            .flatMap(page -> page.items().stream())
                            .sorted(Comparator.comparing((Item item) -> TableKeys.nameOf(item.key()))
                                    .reversed())
                            .toList();
                    List<Item> newest = found.subList(0, Math.min(limit, found.size()));
                    boolean more = found.size() > limit || pages.stream().anyMatch(page -> page.last() != null);
                    Item last = more && !newest.isEmpty() ? newest.get(newest.size() - 1) : null;
                    return (subject == null ? Steps.just(newest) : entries(newest))
                            .map(items -> new Page(items, last).listing(Audit::read));
                });
    }

    /**
     * Takes a subject's name out of every entry, and with it all that the entries about it say. The entry of the
     * deletion itself goes last, since until then it says whom to go on deleting.
     */
    public Uni<Void> erase(Subject subject, String deletionId) {
        Key own = TableKeys.mention(subject.name(), deletionId);
        return table.pages(TableKeys.mentions(subject.name()), page -> {
                    List<Item> mentions = Lists.filter(page, item -> !item.key().equals(own));
                    return entries(mentions)
                            .call(entries -> Steps.each(entries, entry -> table.update(erased(entry, subject))))
                            .call(() -> Steps.each(mentions, mention -> table.delete(mention.key())));
                })
                .chain(() -> table.delete(own))
                .chain(() -> table.get(TableKeys.auditEntry(deletionId)))
                .chain(entry -> table.update(erased(entry, subject).set(CONFIRMED, true)))
                .replaceWithVoid();
    }

    private static List<Key> mentions(Entry entry) {
        return Stream.of(entry.change().before(), entry.change().after())
                .flatMap(Audit::subjects)
                .distinct()
                .map(name -> TableKeys.mention(name, entry.id()))
                .toList();
    }

    /** The subjects that one side of a change names. */
    static Stream<String> subjects(Map<String, Object> side) {
        return SUBJECT_FIELDS.stream()
                .flatMap(name -> Stream.ofNullable(side.get(name)))
                .map(Object::toString);
    }

    private Uni<List<Item>> entries(List<Item> mentions) {
        return table.getAll(mentions, mention -> TableKeys.auditEntry(TableKeys.nameOf(mention.key())))
                .map(items -> Lists.filter(items, Item::exists));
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

    static Entry read(Item item) {
        var change = new Change(item.text("kind"), side(item, BEFORE), side(item, AFTER));
        return new Entry(
                TableKeys.nameOf(item.key()), item.number("at"), item.text("actor"), item.flag(CONFIRMED), change);
    }

    private static Map<String, Object> side(Item item, String side) {
        Map<String, Object> fields = new LinkedHashMap<>();
        item.namesAfter(side)
                .forEach(name -> fields.put(name, requireNonNull(item.values().get(side + name))));
        return fields;
    }
}
