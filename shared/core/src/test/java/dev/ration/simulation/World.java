package dev.ration.simulation;

import dev.ration.flow.Time;
import dev.ration.value.Texts;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.SplittableRandom;
import java.util.function.Supplier;

/** Simulated time: a queue of things that will happen, run one at a time on the caller's thread. */
final class World {
    final SplittableRandom random;

    private final PriorityQueue<Happening> future =
            new PriorityQueue<>(Comparator.comparingLong(Happening::atMillis).thenComparingLong(Happening::order));
    private final boolean tracing;
    private long nowMillis = Texts.instantMillis("2027-03-10T12:00:00Z");
    private long scheduled;

    private record Happening(long atMillis, long order, Runnable action) {}

    World(long seed, boolean tracing) {
        this.random = new SplittableRandom(seed);
        this.tracing = tracing;
    }

    long nowMillis() {
        return nowMillis;
    }

    boolean chance(double probability) {
        return random.nextDouble() < probability;
    }

    <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    void after(long millis, Runnable action) {
        future.add(new Happening(nowMillis + millis, scheduled++, action));
    }

    void runUntilStill() {
        while (!future.isEmpty()) {
            Happening next = future.poll();
            nowMillis = next.atMillis;
            next.action.run();
            if (scheduled > 1_000_000) {
                throw new AssertionError("The system never comes to rest");
            }
        }
    }

    void trace(Supplier<String> line) {
        if (tracing) {
            System.out.println(nowMillis % Time.DAY + " " + line.get());
        }
    }
}
