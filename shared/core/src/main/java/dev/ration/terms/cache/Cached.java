package dev.ration.terms.cache;

import com.github.benmanes.caffeine.cache.Cache;
import dev.ration.flow.Caches;
import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.problem.Outage;
import io.smallrye.mutiny.Uni;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A bounded cache of stored configuration. It has no thread: a reader says how current the value must be, and the age
 * is checked then. While the table is down the last known value goes on being served.
 */
public final class Cached<K, V> {
    /** How old a value may be when it lets something through. */
    public static final long TO_ALLOW_MILLIS = 30 * Time.SECOND;

    /** Until every process has a change and has finished what it began without it, with room for clocks that differ. */
    public static final long SPREAD_MILLIS = 2 * TO_ALLOW_MILLIS;

    /** How old a value may be when it refuses something. */
    public static final long TO_REFUSE_MILLIS = 900;

    /** Bounds the harm of a change that was made to the table by hand, or by restoring it. */
    private static final long LONGEST_MILLIS = Time.HOUR;

    private static final int LOADED_AT_ONCE = 8;

    /** When an outdated value counts as loaded: only a reader who takes any age is content with it. */
    private static final long LONG_AGO = 0;

    private final Stamps stamps;
    private final Time time;
    private final Function<K, String> stampOf;
    private final Function<K, Uni<V>> loader;
    private final Cache<K, Slot<V>> slots;
    private volatile long servedStaleAtMillis;

    public record Entry<V>(V value, long loadedAtMillis, String stamp, long stampValue) {}

    private static final class Slot<V> {
        volatile @Nullable Entry<V> entry;
        volatile long failedAtMillis;

        @Nullable
        CompletableFuture<Entry<V>> loading;
    }

    private record Held<K, V>(Cached<K, V> cache, K key) implements Copy {
        @Override
        public String stamp() {
            return cache.stampOf.apply(key);
        }

        @Override
        public void outdate() {
            Slot<V> slot = cache.slots.getIfPresent(key);
            if (slot == null) {
                return;
            }
            synchronized (slot) {
                Entry<V> entry = slot.entry;
                slot.entry =
                        entry == null ? null : new Entry<>(entry.value(), LONG_AGO, entry.stamp(), Stamps.UNSETTLED);
                slot.failedAtMillis = 0;
                // A load that is under way may have read the earlier value.
                slot.loading = null;
            }
        }

        @Override
        public Uni<Void> renew() {
            Entry<V> entry = cache.peek(key, LONG_AGO, cache.time.nowMillis());
            return entry == null || entry.loadedAtMillis() != LONG_AGO
                    ? Steps.done()
                    : cache.load(key, cache.slot(key), true).replaceWithVoid();
        }
    }

    public Cached(Stamps stamps, Time time, long capacity, Function<K, String> stampOf, Function<K, Uni<V>> loader) {
        this.stamps = stamps;
        this.time = time;
        this.stampOf = stampOf;
        this.loader = loader;
        this.slots = Caches.ofSize(capacity);
    }

    /** The value if it is known to have been current at {@code sinceMillis} or later, with no I/O. */
    public @Nullable Entry<V> peek(K key, long sinceMillis, long nowMillis) {
        Slot<V> slot = slots.getIfPresent(key);
        Entry<V> entry = slot == null ? null : slot.entry;
        if (slot == null || entry == null) {
            return null;
        }
        Stamps.Snapshot known = stamps.last();
        boolean current = within(entry.loadedAtMillis(), sinceMillis, nowMillis)
                || (known != null
                        && within(known.readAtMillis(), sinceMillis, nowMillis)
                        && isConfirmed(entry, known, nowMillis))
                || within(slot.failedAtMillis, nowMillis - Time.SECOND, nowMillis);
        return current ? entry : null;
    }

    public Uni<Entry<V>> get(K key, long sinceMillis) {
        Entry<V> known = peek(key, sinceMillis, time.nowMillis());
        if (known != null) {
            return Steps.just(known);
        }
        Slot<V> slot = slot(key);
        Stamps.Snapshot last = stamps.last();
        Uni<?> revalidated =
                last == null || (slot.entry != null && !within(last.readAtMillis(), sinceMillis, time.nowMillis()))
                        ? stamps.refresh()
                        : Steps.done();
        return revalidated
                .chain(() -> {
                    Entry<V> confirmed = peek(key, sinceMillis, time.nowMillis());
                    return confirmed != null ? Steps.just(confirmed) : loadSince(key, slot, sinceMillis);
                })
                .onFailure(Outage.class)
                .recoverWithUni(outage -> {
                    Entry<V> stale = slot.entry;
                    slot.failedAtMillis = stale == null ? 0 : time.nowMillis();
                    servedStaleAtMillis = stale == null ? servedStaleAtMillis : time.nowMillis();
                    return stale == null ? Steps.fail(outage) : Steps.just(stale);
                });
    }

    /** Whether a value that was given in the last seconds may have been older than was asked. */
    public boolean servedStaleLately() {
        return within(servedStaleAtMillis, time.nowMillis() - 10 * Time.SECOND, time.nowMillis());
    }

    /** The value as it is stored now. */
    public Uni<Entry<V>> reload(K key) {
        return load(key, slot(key), false);
    }

    /** The values as they are stored now, reading only those whose stamps do not confirm them. */
    public Uni<List<V>> current(List<K> keys) {
        return stamps.refreshAnew()
                .chain(known -> Steps.all(keys, LOADED_AT_ONCE, key -> {
                    Entry<V> entry = slot(key).entry;
                    return (entry != null && isConfirmed(entry, known, time.nowMillis())
                                    ? Steps.just(entry)
                                    : reload(key))
                            .map(Entry::value);
                }));
    }

    public Copy copy(K key) {
        return new Held<>(this, key);
    }

    /** For a write that announces itself in another way: it is in force here at once, and elsewhere when a reader looks. */
    public Uni<Void> changed(K key) {
        copy(key).outdate();
        return stamps.raise(stampOf.apply(key));
    }

    private Slot<V> slot(K key) {
        return slots.get(key, unused -> new Slot<>());
    }

    /** A load that was under way may have begun too long ago. The one after it cannot have. */
    private Uni<Entry<V>> loadSince(K key, Slot<V> slot, long sinceMillis) {
        return load(key, slot, true)
                .chain(entry -> entry.loadedAtMillis() >= sinceMillis ? Steps.just(entry) : load(key, slot, true));
    }

    private Uni<Entry<V>> load(K key, Slot<V> slot, boolean share) {
        var load = new CompletableFuture<Entry<V>>();
        synchronized (slot) {
            if (share && slot.loading != null) {
                return Steps.join(slot.loading);
            }
            slot.loading = load;
        }
        long now = time.nowMillis();
        String stamp = stampOf.apply(key);
        Stamps.Snapshot before = stamps.last();
        loader.apply(key)
                .map(value -> new Entry<>(value, now, stamp, before == null ? Stamps.UNSETTLED : before.of(stamp)))
                .onItemOrFailure()
                .invoke((entry, failure) -> finish(slot, load, entry))
                .subscribe()
                .with(load::complete, load::completeExceptionally);
        return Steps.join(load);
    }

    /** Only the latest load may fill the slot: an earlier one may have read an earlier value. */
    @SuppressWarnings("ReferenceEquality")
    private void finish(Slot<V> slot, CompletableFuture<Entry<V>> load, @Nullable Entry<V> entry) {
        synchronized (slot) {
            if (slot.loading == load) {
                slot.loading = null;
                slot.entry = entry == null ? slot.entry : entry;
            }
        }
    }

    private static boolean isConfirmed(Entry<?> entry, Stamps.Snapshot known, long nowMillis) {
        return within(entry.loadedAtMillis(), nowMillis - LONGEST_MILLIS, nowMillis)
                && known.confirms(entry.stamp(), entry.stampValue());
    }

    /** An instant well ahead of now means that the clock was set back, and proves nothing. */
    private static boolean within(long atMillis, long sinceMillis, long nowMillis) {
        return atMillis >= sinceMillis && atMillis <= nowMillis + Time.SECOND;
    }
}
