package dev.ration.audit;

import static java.util.Objects.requireNonNull;

import dev.ration.flow.Ids;
import dev.ration.flow.Lists;
import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.jobs.Queue;
import dev.ration.problem.Outage;
import dev.ration.problem.Problem;
import dev.ration.table.Condition;
import dev.ration.table.Item;
import dev.ration.table.Key;
import dev.ration.table.Table;
import dev.ration.table.TableKeys;
import dev.ration.table.Update;
import dev.ration.terms.cache.Copy;
import dev.ration.terms.cache.Stamps;
import io.smallrye.mutiny.Uni;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;

/**
 * The one way to write configuration. Whoever crashes or repeats, a change ends audited and felt in every process.
 *
 * <ol>
 *   <li>The change is announced on its stamp, so other processes feel it in time with no further step.
 *   <li>Its audit entry is written, on the expire queue.
 *   <li>One write makes it, and leaves the entry's id on the item.
 *   <li>What follows from it is done, and the entry is confirmed and taken off the queue. Anyone can do this.
 *   <li>The stamp is raised, so that caches can trust it again.
 * </ol>
 */
public final class Changes {
    /** The attribute by which an item names the audit entry of its last change. */
    public static final String ENTRY = "entry";

    /** So many changes share the writes to the stamps. */
    private static final int ANNOUNCED_TOGETHER = 100;

    private static final long FIRST_VISIT_MILLIS = 10 * Time.SECOND;
    private static final String KIND = "finishAs";
    private static final String STAMP = "stamp";

    private final Table table;
    private final Audit audit;
    private final Deletions deletions;
    private final Stamps stamps;
    private final Time time;
    private final RandomGenerator random;
    private final Map<String, Kind> kinds = new ConcurrentHashMap<>();

    /**
     * What it takes to finish a change from its entry alone.
     *
     * @param isMade whether the table holds a change whose writer went away
     * @param follow what must be done after the change; safe to repeat
     */
    public record Kind(
            String name, Function<Audit.Entry, Uni<Boolean>> isMade, Function<Audit.Change, Uni<?>> follow) {}

    /** {@code write} is given the id of the audit entry. It may refuse the change with a {@link Problem}. */
    public record Edit(Kind kind, Audit.Change change, Copy copy, Function<String, Uni<?>> write) {}

    private record Written(Edit edit, Audit.Entry entry) {}

    public Changes(Table table, Audit audit, Stamps stamps, Time time, RandomGenerator random) {
        this.table = table;
        this.audit = audit;
        this.stamps = stamps;
        this.time = time;
        this.random = random;
        this.deletions = new Deletions(table, time, random);
    }

    public Deletions deletions() {
        return deletions;
    }

    /** Makes a kind known at start-up. Its name is stored. */
    public Kind kind(String name, Function<Audit.Entry, Uni<Boolean>> isMade, Function<Audit.Change, Uni<?>> follow) {
        var kind = new Kind(name, isMade, follow);
        kinds.put(name, kind);
        return kind;
    }

    /** Makes changes that do not depend on each other. One that would change nothing is not written. */
    public Uni<Void> make(String actor, List<Edit> edits) {
        return admit(edits).chain(() -> writeAll(actor, edits, this::finish)).chain(() -> renew(copies(edits)));
    }

    /** Makes changes whose writes have no effect until one more write, to {@code copy}'s value, brings all into force. */
    public Uni<Void> makeTogether(String actor, List<Edit> edits, Copy copy, Supplier<Uni<?>> bringIntoForce) {
        List<Written> staged = Collections.synchronizedList(new ArrayList<>());
        return admit(edits)
                .chain(() -> writeAll(actor, edits, written -> Steps.just(staged.add(written))))
                .chain(() -> announce(List.of(copy), bringIntoForce))
                .onFailure(Problem.class)
                .call(() -> Steps.each(staged, written -> audit.withdraw(written.entry())))
                .chain(() -> Steps.each(staged, this::finish))
                .chain(() -> renew(copies(edits)));
    }

    /** For writes that are a part of an audited change, or only prepare one. */
    public Uni<Void> announce(List<Copy> copies, Supplier<Uni<?>> writes) {
        return stamped(copies, () -> writes.get().onTermination().invoke(() -> copies.forEach(Copy::outdate)))
                .chain(() -> renew(copies));
    }

    /** Finishes a change from the expire queue. One that cannot be finished now waits, and holds up no other. */
    public Uni<Void> recover(Key key) {
        return table.get(key).chain(item -> {
            if (!item.has(KIND)) {
                return Steps.done();
            }
            Audit.Entry entry = Audit.read(item);
            Kind kind = requireNonNull(kinds.get(item.text(KIND)));
            long lastVisit = entry.atMillis() + Stamps.ANNOUNCED_FOR_MILLIS;
            return stamps.raise(item.text(STAMP))
                    .chain(() -> entry.change().isErased()
                            ? Steps.just(false)
                            : kind.isMade().apply(entry))
                    .chain(made -> made
                            ? confirm(kind, entry)
                            : time.nowMillis() < lastVisit ? postpone(key, lastVisit) : table.update(leaving(key)))
                    .onFailure(Outage.class)
                    .recoverWithUni(() -> postpone(key, time.nowMillis() + FIRST_VISIT_MILLIS))
                    .replaceWithVoid();
        });
    }

    /** An edit that changes nothing is refused too, since the deletion would take what it vouches for. */
    private Uni<Void> admit(List<Edit> edits) {
        return deletions.admit(Lists.map(edits, Edit::change));
    }

    private Uni<Void> writeAll(String actor, List<Edit> all, Function<Written, Uni<?>> then) {
        List<Edit> edits = new ArrayList<>();
        for (Edit edit : all) {
            if (edit.change().isEmpty()) {
                // Another process may have made the change, and it must be in force here too.
                edit.copy().outdate();
            } else {
                edits.add(edit);
            }
        }
        return Steps.inTurn(Lists.batches(edits, ANNOUNCED_TOGETHER), group -> {
            long announcedAt = time.nowMillis();
            return stamped(
                    copies(group),
                    () -> Steps.each(
                            group, edit -> write(actor, edit, announcedAt).call(then)));
        });
    }

    private Uni<Written> write(String actor, Edit edit, long announcedAtMillis) {
        Audit.Entry entry = audit.entry(actor, edit.change());
        Update intent = Queue.EXPIRE
                .mark(Audit.writing(entry), entry.atMillis() + FIRST_VISIT_MILLIS)
                .set(KIND, edit.kind().name())
                .set(STAMP, edit.copy().stamp());
        return audit.attempt(entry, intent, () -> edit.write().apply(entry.id()).replaceWithVoid())
                .onTermination()
                .invoke(edit.copy()::outdate)
                // A write may have outlasted its announcement, and then needs a rise before its entry leaves the queue.
                .call(() -> time.nowMillis() - announcedAtMillis > Stamps.ANNOUNCED_FOR_MILLIS / 2
                        ? stamps.raise(edit.copy().stamp())
                        : Steps.done())
                .replaceWith(new Written(edit, entry));
    }

    private Uni<Void> finish(Written written) {
        return Steps.ifPossible(confirm(written.edit().kind(), written.entry()));
    }

    private Uni<Optional<Item>> confirm(Kind kind, Audit.Entry entry) {
        return kind.follow()
                .apply(entry.change())
                .chain(() ->
                        table.update(leaving(TableKeys.auditEntry(entry.id())).set(Audit.CONFIRMED, true)));
    }

    private Uni<Optional<Item>> postpone(Key key, long untilMillis) {
        return table.update(Queue.EXPIRE
                .mark(new Update(key), untilMillis)
                .when(Condition.present(KIND))
                .repeatable());
    }

    private Uni<Void> stamped(List<Copy> copies, Supplier<Uni<?>> writes) {
        return stamps.around(
                Lists.map(copies, Copy::stamp),
                Ids.draw(random, 6),
                () -> writes.get().replaceWithVoid());
    }

    private static Update leaving(Key key) {
        return Queue.clear(new Update(key))
                .remove(KIND)
                .remove(STAMP)
                .when(Condition.exists())
                .repeatable();
    }

    /** A request succeeds only once its change is in force in this process. */
    private static Uni<Void> renew(List<Copy> copies) {
        return Steps.each(copies.stream().distinct().toList(), Copy::renew);
    }

    private static List<Copy> copies(List<Edit> edits) {
        return Lists.map(edits, Edit::copy);
    }
}
