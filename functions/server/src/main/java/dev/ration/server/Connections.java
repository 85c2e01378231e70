package dev.ration.server;

import com.sun.management.UnixOperatingSystemMXBean;
import dev.ration.problem.Problem;
import io.netty.channel.Channel;
import io.netty.util.concurrent.EventExecutor;
import io.vertx.core.Context;
import jakarta.inject.Singleton;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Keeps connections within their share of the budget. Only what waits for its caller counts here, so all of it can be
 * taken back: a newcomer is never turned away, and those that have held the most for the longest give way to it.
 */
@Singleton
class Connections {
    static final long TICK_MILLIS = 250;

    private static final long SHARE = Budget.FOR_CONNECTIONS;
    private static final long OBJECTS_BYTES = 4 << 10;
    /** Idle connections of callers with a key are kept so many times as long as others. */
    private static final int FAVOUR = 16;

    private final Budget budget;
    private final long bytesForOne = Math.max(OBJECTS_BYTES, SHARE / (mostFiles() / 2));
    private final Set<Entry> entries = ConcurrentHashMap.newKeySet();
    private final AtomicLong held = new AtomicLong();
    /** The part of {@link #held} that has been asked to give way. */
    private final AtomicLong leaving = new AtomicLong();
    /** Counts ticks, so that a pause of the server is not held against its callers. */
    private final AtomicLong clockMillis = new AtomicLong();

    private final Map<EventExecutor, HeavyReads> heavyReads = new ConcurrentHashMap<>();

    private record Candidate(Entry entry, long bytes, double blame) {}

    /** A connection, of either protocol. Another thread reaches it only by {@link #later} or {@link #nowOrLater}. */
    interface Member {
        Channel channel();

        Context loop();

        default void later(Runnable task) {
            loop().runOnContext(nothing -> task.run());
        }

        default void nowOrLater(Runnable task) {
            if (channel().eventLoop().inEventLoop()) {
                task.run();
            } else {
                later(task);
            }
        }

        default boolean isOpen() {
            return channel().isActive();
        }

        /** Frees what the connection holds, for others. */
        void giveWay();

        void closeIfOverdue();
    }

    Connections(Budget budget) {
        this.budget = budget;
    }

    Entry add(Member connection) {
        var entry = new Entry(connection);
        entries.add(entry);
        return entry;
    }

    /** What a bare connection counts for: so much that they run out of share before the process runs out of files. */
    long bytesForOne() {
        return bytesForOne;
    }

    /** Closing frees memory only on a later turn of the loop, and one turn can read thousands of sockets. */
    boolean isOverdrawn() {
        return held.get() > SHARE + SHARE / 4;
    }

    HeavyReads heavyReads(EventExecutor loop) {
        return heavyReads.computeIfAbsent(loop, HeavyReads::new);
    }

    Problem refusal() {
        return budget.refusal();
    }

    void tick() {
        clockMillis.addAndGet(TICK_MILLIS);
        for (Entry entry : entries) {
            Connection.Phase phase = entry.phase;
            if (phase == Connection.Phase.ANSWER || entry.waitedMillis() > phase.longestMillis) {
                entry.connection.later(entry.connection::closeIfOverdue);
            }
        }
    }

    private boolean isFull() {
        return held.get() - leaving.get() > SHARE;
    }

    /** An eighth is freed at a time, which keeps the sorting rare. */
    private synchronized List<Entry> chooseToGiveWay() {
        List<Entry> chosen = new ArrayList<>();
        if (!isFull()) {
            return chosen;
        }
        List<Candidate> candidates = entries.stream()
                .filter(entry -> entry.bytes > 0 && entry.asked.get() == 0)
                .map(entry -> new Candidate(entry, entry.bytes, entry.blame()))
                .sorted(Comparator.comparingDouble(Candidate::blame).reversed())
                .toList();
        for (Candidate candidate : candidates) {
            if (held.get() - leaving.get() <= SHARE - SHARE / 8) {
                break;
            }
            leaving.addAndGet(candidate.bytes());
            candidate.entry().asked.addAndGet(candidate.bytes());
            chosen.add(candidate.entry());
        }
        return chosen;
    }

    private static long mostFiles() {
        return ManagementFactory.getOperatingSystemMXBean() instanceof UnixOperatingSystemMXBean unix
                        && unix.getMaxFileDescriptorCount() > 1
                ? unix.getMaxFileDescriptorCount()
                : Integer.MAX_VALUE;
    }

    /** What other threads may know of a connection. Only its own loop changes it. */
    final class Entry {
        volatile Connection.Phase phase = Connection.Phase.IDLE;
        volatile long bytes;
        boolean showedAKey;

        private final Member connection;
        private final AtomicLong asked = new AtomicLong();
        private final AtomicLong sinceMillis = new AtomicLong(clockMillis.get());

        private Entry(Member connection) {
            this.connection = connection;
        }

        void enter(Connection.Phase next) {
            sinceMillis.lazySet(clockMillis.get());
            phase = next;
        }

        long waitedMillis() {
            return clockMillis.get() - sinceMillis.get();
        }

        void hold(long now) {
            long more = now - bytes;
            if (more != 0) {
                bytes = now;
                if (held.addAndGet(more) > SHARE && more > 0 && isFull()) {
                    chooseToGiveWay().forEach(other -> other.connection.nowOrLater(other.connection::giveWay));
                }
            }
        }

        /** One that is closing goes on counting as about to leave, until it is removed. */
        void gaveWay() {
            if (connection.isOpen() || bytes == 0) {
                leaving.addAndGet(-asked.getAndSet(0));
            }
        }

        void remove() {
            entries.remove(this);
            hold(0);
            gaveWay();
        }

        /** Bytes times ticks. The first tick may come at once, and size alone decides among the young. */
        private double blame() {
            double ticks = (double) Math.max(0, waitedMillis() - TICK_MILLIS) / TICK_MILLIS;
            boolean favoured = showedAKey && phase == Connection.Phase.IDLE;
            return bytes * ((favoured ? ticks / FAVOUR : ticks) + (double) bytes / BackPressure.SLICE_BYTES);
        }
    }
}
