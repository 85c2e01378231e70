package dev.ration.admin;

import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.jobs.Queue;
import dev.ration.table.Condition;
import dev.ration.table.Item;
import dev.ration.table.Key;
import dev.ration.table.Page;
import dev.ration.table.Range;
import dev.ration.table.Table;
import dev.ration.table.Update;
import io.smallrye.mutiny.Uni;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A walk over many items that waits on the expire queue, and saves its place after each page. Its parts form a ring. A
 * request that comes while it is under way sends it once more round from where it is, so that however often requests
 * come, every item has its turn.
 */
record Walk(Table table, Time time, Key key) {
    private static final int PAGE = 200;
    private static final String REQUEST = "request";
    private static final String SINCE = "since";
    private static final String SERVED = "served";
    private static final String PART = "part";
    private static final String LEFT = "left";
    private static final String AFTER_PARTITION = "afterPartition";
    private static final String AFTER_SORT = "afterSort";

    /** Reads the page of a part that follows an item. */
    interface Part {
        Uni<Page> read(@Nullable Item after);
    }

    record Route(List<Part> parts, Function<List<Item>, Uni<?>> visit) {}

    /** @param left how many parts must still be read to their end */
    private record Place(int part, @Nullable Item after, long left) {}

    /** A saved place that the range has moved away from counts for nothing. */
    static Part part(Table table, Range range) {
        return after -> table.query(range, after != null && range.holds(after.key()) ? after : null, PAGE);
    }

    Uni<Void> request(long atMillis) {
        return table.update(Queue.EXPIRE
                        .mark(new Update(key), atMillis)
                        .add(REQUEST, 1)
                        .setIfAbsent(SINCE, atMillis)
                        .repeatable())
                .replaceWithVoid();
    }

    /**
     * Walks until the deadline, and gives whether it reached the end.
     *
     * @param route is asked before each page, and told whether there is a new request, which no cache may be older than
     */
    Uni<Boolean> walk(long deadlineMillis, Function<Boolean, Uni<Route>> route) {
        var finished = new AtomicBoolean();
        return Steps.repeat(() -> table.get(key).chain(saved -> {
                    finished.set(!saved.exists());
                    boolean anew = saved.number(REQUEST) != saved.number(SERVED);
                    return !saved.exists() || time.nowMillis() >= deadlineMillis
                            ? Steps.just(false)
                            : route.apply(anew)
                                    .chain(found -> advance(found, place(saved, anew, found)))
                                    .chain(place -> save(saved, place))
                                    .replaceWith(true);
                }))
                .map(done -> finished.get());
    }

    private static Place place(Item saved, boolean anew, Route route) {
        Key last = saved.savedKey(AFTER_PARTITION, AFTER_SORT);
        Item after = last == null ? null : Item.missing(last);
        long round = route.parts().size() + (after == null ? 0L : 1L);
        return new Place((int) saved.number(PART), after, anew ? round : saved.number(LEFT));
    }

    /** Visits one page, passing over parts that are empty. */
    private static Uni<Place> advance(Route route, Place place) {
        if (place.left == 0 || route.parts().isEmpty()) {
            return Steps.just(new Place(0, null, 0));
        }
        return route.parts().get(place.part).read(place.after).chain(page -> {
            Place next = page.last() != null
                    ? new Place(place.part, page.last(), place.left)
                    : new Place((place.part + 1) % route.parts().size(), null, place.left - 1);
            return page.items().isEmpty() && page.last() == null
                    ? advance(route, next)
                    : route.visit().apply(page.items()).replaceWith(next);
        });
    }

    /** {@code SINCE} keeps a slow worker off a later walk of the same name. */
    private Uni<?> save(Item saved, Place place) {
        Condition same = Condition.all(Condition.exists(), Condition.is(SINCE, saved.number(SINCE)));
        Key after = place.after == null ? null : place.after.key();
        Update update = new Update(key)
                .set(SERVED, saved.number(REQUEST))
                .set(PART, place.part)
                .set(LEFT, place.left)
                .saveKey(AFTER_PARTITION, AFTER_SORT, after)
                .when(same)
                .repeatable();
        return place.left == 0
                ? table.delete(key, Condition.all(same, Condition.is(REQUEST, saved.number(REQUEST))))
                : table.update(update);
    }
}
