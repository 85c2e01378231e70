package dev.ration.client;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** What this process still has to tell the service. An entry leaves only once the service has answered for it. */
final class Backlog {
    private static final int MOST = 100_000;

    private final Set<Chain> tabs = new LinkedHashSet<>();
    private final Map<List<String>, LocalUsage> served = new LinkedHashMap<>();
    private final Set<BacklogSender.Call> calls = new LinkedHashSet<>();
    private final Map<String, Integer> entriesBySubject = new HashMap<>();

    /** What one round sends. */
    record Round(List<LocalUsage> served, List<BacklogSender.Call> calls) {}

    synchronized void add(Chain tab) {
        tabs.add(tab);
    }

    /** False if the key is already here. */
    synchronized boolean add(LocalUsage usage) {
        boolean added = served.putIfAbsent(name(usage.demand(), usage.key()), usage) == null;
        if (added) {
            count(usage.demand().subject(), 1);
        }
        return added;
    }

    synchronized void add(BacklogSender.Call call) {
        if (calls.add(call)) {
            count(call.subject(), 1);
        }
    }

    synchronized void remove(LocalUsage usage) {
        usage.settle();
        served.remove(name(usage.demand(), usage.key()));
        count(usage.demand().subject(), -1);
    }

    synchronized void remove(BacklogSender.Call call) {
        calls.remove(call);
        count(call.subject(), -1);
    }

    /** Makes an open tab one of the entries that {@link #concerns} knows of. */
    synchronized void closeTab(Chain tab) {
        if (tabs.remove(tab)) {
            add(tab.closeTab());
        }
    }

    /** The usage that waits under the key that this demand comes with. */
    synchronized @Nullable LocalUsage find(Demand demand, String key) {
        return served.get(name(demand, key));
    }

    synchronized boolean holds(LocalUsage usage) {
        return usage.equals(find(usage.demand(), usage.key()));
    }

    synchronized boolean concerns(String subject) {
        return entriesBySubject.containsKey(subject);
    }

    /** Past this, no new work is taken on. What ends work already allowed still gets in. */
    synchronized boolean isFull() {
        return served.size() + calls.size() >= MOST;
    }

    synchronized int size() {
        return tabs.size() + served.size() + calls.size();
    }

    /** Tabs stay open while the backlog is full, since an open one does not grow. */
    synchronized Round nextRound() {
        if (!isFull()) {
            tabs.forEach(tab -> add(tab.closeTab()));
            tabs.clear();
        }
        return new Round(List.copyOf(served.values()), List.copyOf(calls));
    }

    synchronized void awaitEmpty(long millis) throws InterruptedException {
        long deadline = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(millis);
        while (size() > 0 && deadline - System.nanoTime() > 0) {
            TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
        }
    }

    private void count(String subject, int change) {
        entriesBySubject.merge(subject, change, (had, more) -> had + more == 0 ? null : had + more);
        notifyAll();
    }

    private static List<String> name(Demand demand, String key) {
        return List.of(demand.subject(), key);
    }
}
