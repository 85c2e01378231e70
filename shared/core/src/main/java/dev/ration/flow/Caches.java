package dev.ration.flow;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.Weigher;

/** Bounded caches. They tidy up on their callers' threads, since a function has no other that is sure to run. */
public final class Caches {
    private Caches() {}

    public static <K, V> Cache<K, V> ofSize(long entries) {
        return Caffeine.newBuilder()
                .executor(Runnable::run)
                .maximumSize(entries)
                .build();
    }

    public static <K, V> Cache<K, V> ofWeight(long most, Weigher<K, V> weigher) {
        return Caffeine.newBuilder()
                .executor(Runnable::run)
                .maximumWeight(most)
                .weigher(weigher)
                .build();
    }
}
