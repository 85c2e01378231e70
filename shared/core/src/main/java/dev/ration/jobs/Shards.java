package dev.ration.jobs;

import dev.ration.flow.Lists;
import dev.ration.flow.Steps;
import io.smallrye.mutiny.Uni;
import java.util.Collections;
import java.util.function.Function;

/** A job's waiting items, in parts that can be worked on apart. */
public interface Shards<T> {
    /** Names their leases, so it is the same in every process. */
    String name();

    int count();

    /** Since when the oldest item that is due by then has been due, or {@code Time.NEVER} if there is none. */
    Uni<Long> oldestDueMillis(int shard, long untilMillis);

    /**
     * Visits the items that are due by then, the oldest first. False if the deadline cut it short. A visit answers
     * whether it dealt with its item.
     */
    Uni<Boolean> visitDue(int shard, long untilMillis, long deadlineMillis, Function<T, Uni<Boolean>> visit);

    /** The oldest of all shards. */
    default Uni<Long> oldestDueMillis(long untilMillis) {
        return Steps.all(Lists.upTo(count()), 8, shard -> oldestDueMillis(shard, untilMillis))
                .map(Collections::min);
    }
}
