package dev.ration.jobs;

import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.problem.Outage;
import io.smallrye.mutiny.Uni;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.function.Supplier;

/** The visits to one shard. A store that is down ends them; an item that is busy or damaged holds up no other. */
final class Visits<T> {
    private static final int MOST_RETRIED = 100;
    private static final System.Logger LOG = System.getLogger(Visits.class.getName());

    private final Shards<T> shards;
    private final Function<T, Uni<?>> visit;
    private final Supplier<Uni<Void>> progress;
    private final BlockingQueue<T> toRetry = new ArrayBlockingQueue<>(MOST_RETRIED);
    private final AtomicLong visited = new AtomicLong();
    private final AtomicLong busy = new AtomicLong();
    private final AtomicLong failed = new AtomicLong();

    /** {@code progress} follows each visit, however it went. */
    Visits(Shards<T> shards, Function<T, Uni<?>> visit, Supplier<Uni<Void>> progress) {
        this.shards = shards;
        this.visit = visit;
        this.progress = progress;
    }

    /** Busy items get one more try at the end, one at a time: some were refused only for the company of another. */
    Uni<Pass> make(int shard, long untilMillis, Time time, long deadlineMillis) {
        // A shard may offer an item twice, as when its set is rebuilt in between.
        return shards.visitDue(
                        shard,
                        untilMillis,
                        deadlineMillis,
                        item -> toRetry.contains(item) ? Steps.just(false) : attempt(item))
                .call(() -> Steps.inTurn(List.copyOf(toRetry), item -> {
                    if (time.nowMillis() >= deadlineMillis) {
                        return Steps.done();
                    }
                    busy.decrementAndGet();
                    return attempt(item);
                }))
                .map(finished -> new Pass(visited.get(), busy.get(), failed.get(), finished));
    }

    private Uni<Boolean> attempt(T item) {
        return Steps.deferred(() -> visit.apply(item).replaceWith(true))
                .invoke(visited::incrementAndGet)
                .onFailure(failure -> !Outage.isDown(failure))
                .recoverWithItem(failure -> {
                    if (Outage.isBusy(failure)) {
                        busy.incrementAndGet();
                        toRetry.offer(item);
                    } else {
                        failed.incrementAndGet();
                        LOG.log(System.Logger.Level.ERROR, "An item of " + shards.name() + " failed", failure);
                    }
                    return false;
                })
                .call(progress::get);
    }
}
