package dev.ration.admin;

import dev.ration.flow.Lists;
import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.jobs.Job;
import dev.ration.jobs.Pass;
import dev.ration.jobs.Shards;
import dev.ration.jobs.Workers;
import dev.ration.table.Key;
import dev.ration.table.TableKeys;
import io.smallrye.mutiny.Uni;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/** The walks that one run found due. They stay due until they end, so every run finds them, and they too are leased. */
final class DueWalks implements Shards<Key> {
    private static final int SHARDS = 64;

    /** A lease is renewed between visits. */
    private static final long VISIT_MILLIS = 4 * Time.SECOND;

    private final Set<Key> unfinished = ConcurrentHashMap.newKeySet();
    private final Reviews reviews;
    private final Time time;

    DueWalks(Reviews reviews, Time time) {
        this.reviews = reviews;
        this.time = time;
    }

    boolean add(Key walk) {
        return unfinished.add(walk);
    }

    /** Each was counted as visited when it was found. */
    Uni<Pass> walk(Workers workers, Job.Run run) {
        return unfinished.isEmpty()
                ? Steps.just(Pass.NOTHING)
                : workers.drain(
                                this,
                                run,
                                walk -> reviews.visitWalk(
                                                walk, Math.min(run.deadlineMillis(), time.nowMillis() + VISIT_MILLIS))
                                        .invoke(ended -> unfinished.removeAll(ended ? List.of(walk) : List.of())))
                        .map(pass -> new Pass(0, pass.busy(), pass.failed(), unfinished.isEmpty()));
    }

    @Override
    public String name() {
        return "sweep";
    }

    @Override
    public int count() {
        return SHARDS;
    }

    @Override
    public Uni<Long> oldestDueMillis(int shard, long untilMillis) {
        return Steps.just(in(shard).isEmpty() ? Time.NEVER : untilMillis);
    }

    @Override
    public Uni<Boolean> visitDue(int shard, long untilMillis, long deadlineMillis, Function<Key, Uni<Boolean>> visit) {
        return Steps.inTurn(
                        in(shard),
                        walk -> Steps.repeat(() -> unfinished.contains(walk) && time.nowMillis() < deadlineMillis
                                ? visit.apply(walk)
                                : Steps.just(false)))
                .map(done -> in(shard).isEmpty());
    }

    private List<Key> in(int shard) {
        return Lists.filter(unfinished, walk -> TableKeys.shardOf(walk, SHARDS) == shard);
    }
}
