package dev.ration.flow;

import io.smallrye.mutiny.Uni;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/** Lets callers who want the same work done share it, so that at most one run for each key is under way. */
public final class SharedRuns<K, V> {
    private final Map<K, CompletableFuture<V>> running = new ConcurrentHashMap<>();

    /** Joins the run that is under way, or starts one. */
    public Uni<V> join(K key, Supplier<Uni<V>> work) {
        var mine = new CompletableFuture<V>();
        CompletableFuture<V> theirs = running.putIfAbsent(key, mine);
        if (theirs != null) {
            return Steps.join(theirs);
        }
        Steps.deferred(work::get)
                .onTermination()
                .invoke(() -> running.remove(key))
                .subscribe()
                .with(mine::complete, mine::completeExceptionally);
        return Steps.join(mine);
    }

    /** Shares only a run that starts after this call, as a read that must see every earlier write does. */
    public Uni<V> joinNext(K key, Supplier<Uni<V>> work) {
        CompletableFuture<V> earlier = running.get(key);
        return earlier == null ? join(key, work) : Steps.join(earlier).chain(() -> join(key, work));
    }
}
