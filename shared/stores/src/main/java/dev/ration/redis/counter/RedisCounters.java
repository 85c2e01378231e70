package dev.ration.redis.counter;

import com.github.benmanes.caffeine.cache.Cache;
import dev.ration.flow.Caches;
import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.jobs.Shards;
import dev.ration.problem.Outage;
import dev.ration.quota.Charge;
import dev.ration.quota.account.Figures;
import dev.ration.quota.fast.Counter;
import dev.ration.quota.fast.CounterState;
import dev.ration.quota.fast.CounterStore;
import dev.ration.quota.fast.Repairs;
import dev.ration.redis.Commands;
import dev.ration.redis.RedisKeys;
import dev.ration.redis.Script;
import dev.ration.redis.charge.BatchSender;
import dev.ration.redis.charge.ChargeBatch;
import dev.ration.redis.spread.Spread;
import dev.ration.table.Table;
import dev.ration.terms.Chain;
import dev.ration.terms.subject.Subject;
import io.smallrye.mutiny.Uni;
import io.vertx.redis.client.Command;
import io.vertx.redis.client.Response;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;

/** Counters on a single Redis or a cluster. The keys depend on which it is, so the first call finds out. */
public final class RedisCounters implements CounterStore {
    private static final Script STATE = Script.load("counter/layout.lua", "counter/whole.lua", "counter/state.lua");
    private static final int MOST_RECALLS = 4;

    /** The life of a copy that is asked for again after it lapsed. The first has the one in layout.lua. */
    private static final long HOT_COPY_MILLIS = Time.MINUTE;

    /** A flushed counter of a finished window waits for the next flush, which may have something to take back. */
    private static final long SHORTEST_FLUSHED_MILLIS = 3 * Time.MINUTE;

    /** On a single Redis, whose one bucket is 0, a whole charge is one step. */
    private static final BatchSender.Packing<Charge> WHOLE = new BatchSender.Packing<>(
            charge -> charge.demand().subject().name(),
            charge -> 0,
            charge -> charge.parts().size(),
            (charge, batch) -> batch.add(charge));

    private final Commands redis;
    private final RedisKeys keys;
    private final BatchSender<Charge> sender;
    private final Spread spread;
    private final ChangedSets changed;
    private final Repairs repairs;
    private final Time time;

    /** Its size bounds how many copies this process can keep in Redis for longer than a moment. */
    private final Cache<Counter, Boolean> seededLately = Caches.ofSize(2000);

    private volatile boolean keysKnown;

    /** @param claimMillis how long idempotency keys are remembered */
    public RedisCounters(
            Commands redis, Table table, Repairs repairs, Time time, RandomGenerator random, long claimMillis) {
        this.redis = redis;
        this.repairs = repairs;
        this.time = time;
        keys = new RedisKeys(redis);
        sender = new BatchSender<>(redis, keys, time, random, claimMillis, WHOLE);
        spread = new Spread(redis, keys, table, repairs, time, random, claimMillis);
        changed = new ChangedSets(
                redis,
                keys,
                new Relisting(redis, keys, time, random),
                spread,
                table.limits().visitsAtOnce(),
                time);
    }

    @Override
    public Uni<List<Outcome>> charge(List<Charge> charges, Seeder seeder) {
        if (!keysKnown) {
            return with(() -> charge(charges, seeder))
                    .onFailure()
                    .recoverWithItem(failure ->
                            Collections.nCopies(charges.size(), new Outcome(Status.FAILED, List.of(), failure)));
        }
        if (!keys.isSingle() || repairs.isFull() || sender.firstRun(charges) < charges.size()) {
            return spread.charge(charges, seeder);
        }
        return sender.send(charges).chain(replies -> {
            List<Outcome> outcomes = new ArrayList<>(replies.size());
            for (ChargeBatch.Reply reply : replies) {
                Status status = reply.status();
                if (status == null) {
                    return spread.resume(charges, replies, seeder);
                }
                outcomes.add(new Outcome(status, reply.balances(), null));
            }
            return Steps.just(outcomes);
        });
    }

    @Override
    public Uni<Optional<String>> claimed(Subject subject, Charge.Claim claim, long millis) {
        return with(() -> {
                    String key = keys.claim(keys.bucket(subject), claim);
                    // After its content, a claim holds how many steps rest on it.
                    return (millis > 0
                                    ? redis.send(
                                            Command.SET, key, claim.content() + 1, "NX", "PX", Long.toString(millis))
                                    : Steps.done())
                            .chain(() -> redis.send(Command.GET, key));
                })
                .map(found -> Optional.ofNullable(found)
                        .map(held ->
                                held.toString().substring(0, claim.content().length())));
    }

    @Override
    public Uni<Long> correct(Chain chain, long used, Seeder seeder) {
        return with(() -> spread.correct(chain, used, seeder));
    }

    @Override
    public Uni<Optional<CounterState>> read(Counter counter) {
        return with(() -> trueSum(counter, () -> call(counter, "read"), MOST_RECALLS));
    }

    @Override
    public Uni<CounterState> adopt(Counter counter, CounterState booked, long readAtMillis) {
        long life = seededLately.asMap().put(counter, true) == null ? 0 : HOT_COPY_MILLIS;
        return with(() -> trueSum(
                        counter, () -> call(counter, "adopt", life, booked).arg(readAtMillis), MOST_RECALLS))
                .map(Optional::orElseThrow);
    }

    @Override
    public Uni<Boolean> flushed(Counter counter, CounterState booked) {
        long life = Math.max(SHORTEST_FLUSHED_MILLIS, Math.min(Time.DAY, booked.endMillis() - time.nowMillis()));
        return with(() -> redis.runRepeatable(call(counter, "flushed", life, booked)))
                .map(answer -> answer.size() > 0);
    }

    @Override
    public Uni<Shards<Counter>> changed() {
        return with(() -> Steps.just(changed));
    }

    @Override
    public Uni<Long> changedCount() {
        return with(() -> changed.size());
    }

    @Override
    public Uni<Void> takeBack(long deadlineMillis) {
        return with(() -> spread.finishTakeBacks(deadlineMillis));
    }

    @Override
    public Uni<Void> erase(Subject subject, List<Counter> counters) {
        return with(() -> redis.send(Command.SET, keys.erased(subject), Long.toString(time.nowMillis()), "EX", "60")
                .chain(() -> changed.erase(subject))
                .chain(() -> Steps.each(counters, counter -> redis.send(Command.DEL, keys.counter(counter)))));
    }

    @Override
    public Uni<Boolean> wasErased(Subject subject) {
        return with(() -> redis.send(Command.EXISTS, keys.erased(subject))).map(found -> found.toInteger() > 0);
    }

    private Uni<Optional<CounterState>> trueSum(Counter counter, Supplier<Script.Call> call, int recalls) {
        return redis.runRepeatable(call.get()).chain(answer -> {
            long[] figures = answer.stream().mapToLong(Response::toLong).toArray();
            if (figures.length == 0) {
                return Steps.nothing();
            }
            if (figures[0] == 0) {
                var count = new Figures.Count(figures[1], figures[2], figures[3]);
                Long booked = figures.length > 8 ? Long.valueOf(figures[8]) : null;
                return Steps.just(
                        Optional.of(new CounterState(count, figures[4], booked, figures[5], figures[6], figures[7])));
            }
            return recalls == 0
                    ? Steps.fail(Outage.lasting("Redis is too slow to add up a busy counter"))
                    : spread.recall(counter).chain(() -> trueSum(counter, call, recalls - 1));
        });
    }

    private Script.Call call(Counter counter, String action) {

        return STATE.call()
                .key(keys.counter(counter))
                .key(keys.changed(keys.bucket(counter.subject())))
                .key(keys.erased(counter.subject()))
                .arg(action)
                .arg(time.nowMillis() + 1);
    }

    private Script.Call call(Counter counter, String action, long lifeMillis, CounterState booked) {
        return call(counter, action)
                .arg(lifeMillis)
                .arg(booked.count().generation())
                .arg(booked.count().amount())
                .arg(booked.count().undone())
                .arg(booked.apart())
                .arg(booked.graceEndsAtMillis())
                .arg(booked.version())
                .arg(booked.endMillis());
    }

    private <T> Uni<T> with(Supplier<Uni<T>> work) {
        return keysKnown
                ? work.get()
                : redis.send(Command.EXISTS, keys.probe())
                        .invoke(() -> keysKnown = true)
                        .chain(work::get);
    }
}
