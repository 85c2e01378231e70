package dev.ration.redis.spread;

import dev.ration.quota.Charge;
import dev.ration.redis.RedisKeys;
import dev.ration.redis.charge.BatchSender;
import dev.ration.redis.charge.ChargeBatch.Action;
import dev.ration.redis.charge.ChargeBatch.Note;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The parts of a charge that lie in one bucket, and so pass or fail in one run of charge.lua.
 *
 * @param spreadKey stands in for the one part's counter, and is the one at {@code place}
 * @param note what it leaves behind, if its charge takes other steps too
 */
record Step(
        Action action,
        Charge charge,
        int bucket,
        List<Charge.Part> parts,
        @Nullable String spreadKey,
        int place,
        @Nullable Note note) {
    /** A step on the main keys of parts that share a bucket. */
    static Step of(Action action, Charge charge, List<Charge.Part> parts, RedisKeys keys) {
        return new Step(action, charge, keys.bucket(parts.get(0).terms().subject()), parts, null, 0, null);
    }

    static BatchSender.Packing<Step> packing(RedisKeys keys) {
        return new BatchSender.Packing<>(
                step -> step.spreadKey != null
                        ? step.spreadKey
                        : keys.counter(step.parts.get(0).terms()),
                Step::bucket,
                step -> step.parts.size(),
                (step, batch) -> batch.add(step.action, step.charge, step.parts, step.spreadKey, step.note));
    }

    boolean looks() {
        return action == Action.LOOK;
    }

    Charge.@Nullable Claim claim() {
        return looks() ? null : charge.claim();
    }

    Step onMain(Action as, RedisKeys keys) {
        return of(as, charge, parts, keys);
    }

    Step leaving(Note left) {
        return new Step(action, charge, bucket, parts, spreadKey, place, left);
    }
}
