package dev.ration.jobs;

import dev.ration.flow.Ids;
import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.table.Key;
import dev.ration.table.Table;
import dev.ration.table.TableKeys;
import dev.ration.table.Update;
import io.smallrye.mutiny.Uni;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;

/** The leases on shards. An item exists only while its shard is worked on, so one small read finds who holds what. */
final class ShardLeases {
    /** Outlasts the slowest visit, which is a send that is never answered. */
    static final long MILLIS = 20 * Time.SECOND;

    private static final long RENEW_MILLIS = 4 * Time.SECOND;

    private final Table table;
    private final Time time;
    private final RandomGenerator random;

    /** The holder of each lease that an outage kept this process from giving back. It need not wait for those. */
    private final Map<Key, String> abandoned = new ConcurrentHashMap<>();

    ShardLeases(Table table, Time time, RandomGenerator random) {
        this.table = table;
        this.time = time;
        this.random = random;
    }

    /** The holder of each shard that is held. A holder's name is drawn for one turn on one shard. */
    Uni<Map<Integer, String>> holders(Shards<?> shards) {
        return table.queryAll(TableKeys.leases(shards.name())).map(items -> {
            Map<Integer, String> holders = new HashMap<>();
            items.forEach(item -> {
                String holder = Lease.holder(item, time.nowMillis());
                if (holder != null && !holder.equals(abandoned.get(item.key()))) {
                    holders.put(Integer.valueOf(TableKeys.nameOf(item.key())), holder);
                }
            });
            return holders;
        });
    }

    /**
     * Does the work under the shard's lease, or gives nothing if another holds it. The work is given a step to take
     * whenever it makes progress, which renews the lease in time: a worker that hangs loses it like one that is dead.
     */
    <T> Uni<Optional<T>> holding(Shards<?> shards, int shard, Function<Supplier<Uni<Void>>, Uni<T>> work) {
        Key key = TableKeys.lease(shards.name(), shard);
        String holder = Objects.requireNonNullElseGet(abandoned.remove(key), () -> Ids.draw(random, 9));
        return Lease.take(table, time, key, holder, MILLIS)
                .onFailure()
                .invoke(() -> abandoned.put(key, holder))
                .chain(taken -> taken.isEmpty()
                        ? Steps.nothing()
                        : Steps.deferred(() -> work.apply(renewal(taken.get())))
                                .eventually(() -> Steps.ifPossible(
                                        taken.get().delete().onFailure().invoke(() -> abandoned.put(key, holder))))
                                .map(Optional::of));
    }

    private Supplier<Uni<Void>> renewal(Lease lease) {
        var renewedAt = new AtomicLong(time.nowMillis());
        return () -> {
            long last = renewedAt.get();
            long now = time.nowMillis();
            return now - last >= RENEW_MILLIS && renewedAt.compareAndSet(last, now)
                    ? Steps.ifPossible(lease.save(new Update(lease.stored().key())))
                    : Steps.done();
        };
    }
}
