package dev.ration.jobs;

import static java.util.Objects.requireNonNull;

import dev.ration.flow.Lists;
import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.problem.Outage;
import dev.ration.table.Table;
import io.smallrye.mutiny.Uni;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;

/**
 * Divides shards among the runs of a job, wherever they are. Each run is a worker: it goes through the shards in an
 * order of its own, and leases those that have something due, a few at a time. Then it waits for the shards that others
 * hold, and takes over any whose lease runs out. So a pass that finishes has left nothing that was due when it began.
 */
public final class Workers {
    private static final int SHARDS_AT_ONCE = 4;
    private static final long FIRST_WAIT_MILLIS = 100;
    private static final long LONGEST_WAIT_MILLIS = Time.SECOND;

    private final ShardLeases leases;
    private final Time time;
    private final RandomGenerator random;

    public Workers(Table table, Time time, RandomGenerator random) {
        this.leases = new ShardLeases(table, time, random);
        this.time = time;
        this.random = random;
    }

    /** Visits what is due, until the run's deadline. A store's outage fails the pass once every shard has been tried. */
    public <T> Uni<Pass> drain(Shards<T> shards, Job.Run run, Function<T, Uni<?>> visit) {
        return Steps.deferred(() -> new Worker<>(shards, run, visit).start());
    }

    private final class Worker<T> {
        private final Shards<T> shards;
        private final Job.Run run;
        private final Function<T, Uni<?>> visit;
        private final long untilMillis = time.nowMillis();
        private final Set<Integer> open = ConcurrentHashMap.newKeySet();
        private final Set<Integer> leased = ConcurrentHashMap.newKeySet();
        private final AtomicInteger notReached = new AtomicInteger();
        private final AtomicReference<Pass> pass = new AtomicReference<>(Pass.NOTHING);
        private final AtomicReference<Throwable> outage = new AtomicReference<>();
        private volatile long waitMillis = FIRST_WAIT_MILLIS;

        Worker(Shards<T> shards, Job.Run run, Function<T, Uni<?>> visit) {
            this.shards = shards;
            this.run = run;
            this.visit = visit;
            IntStream.range(0, shards.count()).forEach(open::add);
        }

        Uni<Pass> start() {
            return leases.holders(shards)
                    .chain(held -> tryOpen(held, held))
                    .chain(() -> outage.get() != null ? Steps.done() : waitForOthers())
                    .chain(() -> {
                        Throwable failure = outage.get();
                        return failure != null
                                ? Steps.fail(failure)
                                : Steps.just(requireNonNull(pass.get()).finishedIf(open.isEmpty()));
                    });
        }

        /** A shard that looked empty counts too if it is held: a send is still under way after its marker has moved. */
        private Uni<Void> waitForOthers() {
            return leases.holders(shards).chain(awaited -> {
                awaited.keySet().stream()
                        .filter(shard -> shard < shards.count() && !leased.contains(shard))
                        .forEach(open::add);
                return Steps.repeat(() -> open.isEmpty() || isLate() || outage.get() != null
                        ? Steps.just(false)
                        : pause().chain(() -> leases.holders(shards))
                                .chain(held -> tryOpen(held, awaited))
                                .replaceWith(true));
            });
        }

        /** A holder who came after the awaited one has only newer items, unless the shard itself says otherwise. */
        private Uni<Void> tryOpen(Map<Integer, String> held, Map<Integer, String> awaited) {
            List<Integer> order = shuffled(Lists.filter(
                    open, shard -> !held.containsKey(shard) || !held.get(shard).equals(awaited.get(shard))));
            notReached.set(order.size());
            return Steps.all(order, SHARDS_AT_ONCE, shard -> {
                        notReached.decrementAndGet();
                        return isLate() ? Steps.done() : tryShard(shard, held.containsKey(shard));
                    })
                    .replaceWithVoid();
        }

        /** Looking costs a tenth of leasing, and is all that an idle run does. */
        private Uni<Void> tryShard(int shard, boolean held) {
            return shards.oldestDueMillis(shard, untilMillis)
                    .chain(oldest -> oldest == Time.NEVER ? Steps.just(true) : held ? Steps.just(false) : work(shard))
                    .onFailure(Outage.class)
                    .recoverWithItem(failure -> {
                        if (Outage.isDown(failure)) {
                            outage.compareAndSet(null, failure);
                        }
                        return add(shard, new Pass(0, 1, 0, false));
                    })
                    .invoke(settled -> open.removeAll(settled ? List.of(shard) : List.of()))
                    .replaceWithVoid();
        }

        /** False if another holds the shard. */
        private Uni<Boolean> work(int shard) {
            return leases.holding(
                            shards,
                            shard,
                            renewal -> new Visits<>(
                                            shards, visit, () -> renewal.get().invoke(this::callIfBehind))
                                    .make(shard, untilMillis, time, run.deadlineMillis()))
                    .map(made -> made.isPresent() && add(shard, made.get()));
        }

        private boolean add(int shard, Pass more) {
            leased.add(shard);
            pass.accumulateAndGet(more, Pass::and);
            return true;
        }

        private void callIfBehind() {
            if (notReached.get() > 0) {
                run.behind().run();
            }
        }

        private Uni<Void> pause() {
            long millis = waitMillis;
            waitMillis = Math.min(2 * millis, LONGEST_WAIT_MILLIS);
            return time.pause(millis);
        }

        private boolean isLate() {
            return time.nowMillis() >= run.deadlineMillis();
        }
    }

    private List<Integer> shuffled(Collection<Integer> shards) {
        List<Integer> order = new ArrayList<>(shards);
        Collections.shuffle(order, new Random(random.nextLong()));
        return order;
    }
}
