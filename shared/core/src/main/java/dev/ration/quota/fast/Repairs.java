package dev.ration.quota.fast;

import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.problem.Outage;
import io.smallrye.mutiny.Uni;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;

/**
 * What this process must put right once Redis is back. There is no thread: requests and the flush job work it off.
 * A repair is safe to repeat, and one that is dropped, or lost with its process, is done by a later flush instead.
 */
public final class Repairs {
    private static final int MOST = 10_000;
    private static final int AT_ONCE = 64;
    private static final System.Logger LOG = System.getLogger(Repairs.class.getName());

    private final Map<Object, Supplier<Uni<?>>> waiting = new LinkedHashMap<>();
    private final AtomicBoolean working = new AtomicBoolean();
    private final Set<Object> kept = ConcurrentHashMap.newKeySet();
    private volatile boolean empty = true;

    /** One repair waits for each key. Past the bound, the newest are dropped. */
    public synchronized void add(Object key, Supplier<Uni<?>> repair) {
        if (waiting.size() < MOST || kept.contains(key)) {
            waiting.putIfAbsent(key, repair);
            empty = false;
        }
    }

    /** For a repair that is on record nowhere else. It is never dropped, so its maker must heed {@link #isFull}. */
    public void keep(Object key, Supplier<Uni<?>> repair) {
        kept.add(key);
        add(key, repair);
    }

    public boolean isFull() {
        return !empty && kept.size() >= MOST;
    }

    public boolean isEmpty() {
        return empty;
    }

    /** Does a few, unless another caller is at it. One goes ahead alone, so that an outage costs one failed call. */
    public Uni<Void> doSome() {
        return Steps.deferred(() -> working.compareAndSet(false, true)
                ? attempt(1)
                        .chain(done -> done ? attempt(AT_ONCE) : Steps.just(false))
                        .eventually(() -> working.set(false))
                        .replaceWithVoid()
                : Steps.done());
    }

    /** Goes on until none is left, one fails, or the deadline passes. */
    Uni<Void> doAll(Time time, long deadlineMillis) {
        return Steps.repeat(() -> empty || time.nowMillis() >= deadlineMillis ? Steps.just(false) : attempt(AT_ONCE));
    }

    private Uni<Boolean> attempt(int most) {
        return Steps.all(take(most), this::attempt).map(done -> !done.contains(false));
    }

    private Uni<Boolean> attempt(Map.Entry<Object, Supplier<Uni<?>>> repair) {
        return Steps.deferred(() -> repair.getValue().get().replaceWith(true))
                .invoke(() -> kept.remove(repair.getKey()))
                .onFailure()
                .recoverWithItem(failure -> {
                    if (failure instanceof Outage) {
                        add(repair.getKey(), repair.getValue());
                    } else {
                        kept.remove(repair.getKey());
                        LOG.log(System.Logger.Level.ERROR, "A counter could not be put right", failure);
                    }
                    return false;
                });
    }

    private synchronized List<Map.Entry<Object, Supplier<Uni<?>>>> take(int most) {
        var taken = waiting.entrySet().stream()
                .limit(most)
                .map(repair -> Map.entry(repair.getKey(), repair.getValue()))
                .toList();
        taken.forEach(repair -> waiting.remove(repair.getKey()));
        empty = waiting.isEmpty();
        return taken;
    }
}
