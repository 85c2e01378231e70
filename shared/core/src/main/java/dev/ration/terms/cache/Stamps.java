package dev.ration.terms.cache;

import dev.ration.flow.Lists;
import dev.ration.flow.SharedRuns;
import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.problem.Problem;
import dev.ration.table.Item;
import dev.ration.table.Key;
import dev.ration.table.Range;
import dev.ration.table.Table;
import dev.ration.table.TableKeys;
import dev.ration.table.Update;
import io.smallrye.mutiny.Uni;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Change counters that let a process revalidate everything it has cached with one small read. A cached value is still
 * good if its stamp has not moved since before it was loaded.
 *
 * <p>A writer announces its change on the stamp before it writes, and raises the stamp after. An announced stamp
 * confirms nothing, so the change is felt in time even if its writer dies. An announcement that nobody takes back
 * counts as a rise after a minute, and the next writer clears it away.
 */
public final class Stamps {
    public static final long ANNOUNCED_FOR_MILLIS = Time.MINUTE;

    /** The value of a stamp that confirms nothing. */
    static final long UNSETTLED = -1;

    /** An announcement is the attribute {@code STAMP@WRITER}, and holds its time. */
    private static final char BY = '@';

    /** More than a lapsed announcement counts for, so that a slow writer still moves the stamp as it takes it back. */
    private static final int RISE = 2;

    /** Keeps a write within the table's limit on expressions. */
    private static final int MOST_CLEARED = 16;

    private final Table table;
    private final Time time;
    private final SharedRuns<Range, Snapshot> reads = new SharedRuns<>();
    private volatile @Nullable Snapshot snapshot;

    record Snapshot(long readAtMillis, Map<String, Long> values) {
        long of(String stamp) {
            return values.getOrDefault(stamp, 0L);
        }

        boolean confirms(String stamp, long value) {
            return value != UNSETTLED && of(stamp) == value;
        }
    }

    public Stamps(Table table, Time time) {
        this.table = table;
        this.time = time;
    }

    /** Runs writes between their announcement and the rise. One that met an outage may yet land, and stays announced. */
    public <T> Uni<T> around(List<String> stamps, String writer, Supplier<Uni<T>> writes) {
        var byItem = stamps.stream().distinct().collect(Collectors.groupingBy(TableKeys::stamp));
        return Steps.all(List.copyOf(byItem.entrySet()), item -> announce(item.getKey(), item.getValue(), writer))
                .chain(rises -> {
                    Supplier<Uni<?>> raise = () -> Steps.ifPossible(Steps.each(rises, table::update));
                    return Steps.deferred(writes::get)
                            .onFailure(Problem.class)
                            .call(raise)
                            .call(raise);
                });
    }

    public Uni<Void> raise(String stamp) {
        return table.update(new Update(TableKeys.stamp(stamp)).add(stamp, RISE).repeatable())
                .replaceWithVoid();
    }

    @Nullable
    Snapshot last() {
        return snapshot;
    }

    /** Reads the stamps, sharing a read that is under way. */
    Uni<Snapshot> refresh() {
        return reads.join(TableKeys.STAMPS, this::read);
    }

    /** Shares only a read that starts after this call. */
    Uni<Snapshot> refreshAnew() {
        return reads.joinNext(TableKeys.STAMPS, this::read);
    }

    private Uni<Snapshot> read() {
        long now = time.nowMillis();
        return table.queryAll(TableKeys.STAMPS)
                .map(items -> new Snapshot(now, values(items, now)))
                .invoke(fresh -> snapshot = fresh);
    }

    /** Gives the write that takes the announcement back. */
    private Uni<Update> announce(Key key, List<String> stamps, String writer) {
        long now = time.nowMillis();
        List<String> own = Lists.map(stamps, stamp -> stamp + BY + writer);
        var announcement = new Update(key).repeatable();
        own.forEach(name -> announcement.set(name, now));
        return table.update(announcement).map(Optional::orElseThrow).map(item -> {
            Stream<String> lapsed = item.values().keySet().stream()
                    .filter(name -> name.indexOf(BY) >= 0 && hasLapsed(item.number(name), now))
                    .limit(MOST_CLEARED);
            var rise = new Update(key).repeatable();
            Stream.concat(own.stream(), lapsed)
                    .collect(Collectors.groupingBy(Stamps::stampOf))
                    .forEach((stamp, names) -> names.forEach(rise.add(stamp, (long) RISE * names.size())::remove));
            return rise;
        });
    }

    private static Map<String, Long> values(List<Item> items, long nowMillis) {
        Map<String, Long> values = new HashMap<>();
        for (Item item : items) {
            for (String name : item.values().keySet()) {
                long number = item.number(name);
                long value = name.indexOf(BY) < 0 ? number : hasLapsed(number, nowMillis) ? 1 : UNSETTLED;
                values.merge(stampOf(name), value, (a, b) -> a == UNSETTLED || b == UNSETTLED ? UNSETTLED : a + b);
            }
        }
        return values;
    }

    private static boolean hasLapsed(long announcedAtMillis, long nowMillis) {
        return nowMillis - announcedAtMillis > ANNOUNCED_FOR_MILLIS;
    }

    private static String stampOf(String attribute) {
        int by = attribute.indexOf(BY);
        return by < 0 ? attribute : attribute.substring(0, by);
    }
}
