package dev.ration.redis.spread;

import dev.ration.flow.Time;
import dev.ration.quota.Charge;
import dev.ration.quota.fast.Counter;
import dev.ration.quota.fast.CounterStore.Outcome;
import dev.ration.quota.fast.CounterStore.Seeder;
import dev.ration.quota.fast.Repairs;
import dev.ration.redis.Commands;
import dev.ration.redis.RedisKeys;
import dev.ration.redis.charge.BatchSender;
import dev.ration.redis.charge.ChargeBatch.Reply;
import dev.ration.table.Table;
import dev.ration.terms.Chain;
import io.smallrye.mutiny.Uni;
import java.util.List;
import java.util.random.RandomGenerator;

/** The one way into this package, for whatever a single run of the script does not settle. */
public final class Spread {
    private final RedisKeys keys;
    private final Time time;
    private final Spreading spreading;
    private final TakeBacks takeBacks;
    private final Notes notes;
    private final Rounds rounds;

    public Spread(
            Commands redis,
            RedisKeys keys,
            Table table,
            Repairs repairs,
            Time time,
            RandomGenerator random,
            long claimMillis) {
        this.keys = keys;
        this.time = time;
        spreading = new Spreading(redis, keys, time);
        takeBacks = new TakeBacks(redis, keys, table, repairs, time);
        notes = new Notes(redis, keys, takeBacks, time);
        var sender = new BatchSender<>(redis, keys, time, random, claimMillis, Step.packing(keys));
        rounds = new Rounds(keys, sender, spreading, takeBacks, notes, new Serials(time, random));
    }

    public Uni<List<Outcome>> charge(List<Charge> charges, Seeder seeder) {
        return rounds.charge(charges, seeder);
    }

    /** Goes on from a run that failed, or left steps undecided. */
    public Uni<List<Outcome>> resume(List<Charge> charges, List<Reply> replies, Seeder seeder) {
        return rounds.resume(charges, replies, seeder);
    }

    /** Take-backs go first: one that came later would come off the corrected count. */
    public Uni<Long> correct(Chain chain, long used, Seeder seeder) {
        String key = keys.counter(chain.own());
        return takeBacks
                .settleRecorded(key)
                .chain(() -> notes.resolveOn(keys.bucket(chain.own().subject()), key))
                .chain(() -> rounds.correct(chain, used, seeder));
    }

    public Uni<Void> recall(Counter counter) {
        return spreading.recall(counter);
    }

    public Uni<Void> finishTakeBacks(long deadlineMillis) {
        return takeBacks.finishRecorded(deadlineMillis);
    }

    public Uni<Void> resolveNotes(int bucket, long deadlineMillis) {
        return notes.resolveAll(bucket, deadlineMillis);
    }

    /** Redis may forget earlier charges. It is an hour more than a take-back lives, for clocks that differ. */
    public String oldestSerial() {
        return Serials.start(time.nowMillis() - TakeBacks.LIFE_MILLIS - Time.HOUR);
    }
}
