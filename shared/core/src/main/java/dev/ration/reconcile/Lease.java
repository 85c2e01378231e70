package dev.ration.reconcile;

import dev.ration.flow.Time;
import dev.ration.table.Condition;
import dev.ration.table.Item;
import dev.ration.table.Key;
import dev.ration.table.Table;
import dev.ration.table.Update;
import io.smallrye.mutiny.Uni;
import java.util.Optional;

/**
 * Keeps overlapping runs from doing each other's work. Nothing rests on it but economy: a process that has lost its
 * lease can still only make a correction that was decided, under that correction's id.
 */
final class Lease {
    /** Longer than any step. */
    static final long MILLIS = 3 * Time.MINUTE;

    private static final String HOLDER = "holder";
    private static final String UNTIL = "heldUntil";

    private final Table table;
    private final Time time;
    private final String holder;
    private volatile Item stored;

    private Lease(Table table, Time time, String holder, Item stored) {
        this.table = table;
        this.time = time;
        this.holder = holder;
        this.stored = stored;
    }

    static Uni<Optional<Lease>> take(Table table, Time time, Key key, String holder) {
        long now = time.nowMillis();
        Update take = new Update(key)
                .set(HOLDER, holder)
                .set(UNTIL, now + MILLIS)
                .when(Condition.any(Condition.atMost(UNTIL, now), Condition.is(HOLDER, holder)))
                .repeatable();
        return table.update(take).map(taken -> taken.map(item -> new Lease(table, time, holder, item)));
    }

    /** The run as it was last saved. */
    Item stored() {
        return stored;
    }

    /** Saves the run and renews the lease. False if another process has taken it over. */
    Uni<Boolean> save(Progress run) {
        return write(run.writeTo(stored).set(UNTIL, time.nowMillis() + MILLIS));
    }

    Uni<Boolean> release() {
        return write(new Update(stored.key()).remove(UNTIL));
    }

    private Uni<Boolean> write(Update update) {
        return table.update(update.when(Condition.is(HOLDER, holder)).repeatable())
                .invoke(saved -> saved.ifPresent(item -> stored = item))
                .map(Optional::isPresent);
    }
}
