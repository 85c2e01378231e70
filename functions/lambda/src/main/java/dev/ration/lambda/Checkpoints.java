package dev.ration.lambda;

import dev.ration.flow.Steps;
import dev.ration.table.Condition;
import dev.ration.table.Item;
import dev.ration.table.Key;
import dev.ration.table.Table;
import dev.ration.table.Update;
import io.smallrye.mutiny.Uni;
import java.math.BigInteger;

/** For each shard, the sequence number up to which everything has been counted. It only rises, and never lapses. */
final class Checkpoints {
    private static final String POSITION = "position";

    private final Table table;

    Checkpoints(Table table) {
        this.table = table;
    }

    /** Below every sequence number for a shard that is new. */
    Uni<BigInteger> of(String shard) {
        return table.get(key(shard)).map(Checkpoints::position);
    }

    /** Sequence numbers are too long for a condition to compare, so the write is guarded by the value it replaces. */
    Uni<Void> advance(String shard, BigInteger to) {
        return table.get(key(shard)).chain(stored -> {
            if (position(stored).compareTo(to) >= 0) {
                return Steps.done();
            }
            Condition unchanged = stored.exists() ? Condition.is(POSITION, stored.text(POSITION)) : Condition.missing();
            return table.update(new Update(key(shard))
                            .set(POSITION, to.toString())
                            .when(unchanged)
                            .repeatable())
                    .replaceWithVoid();
        });
    }

    private static BigInteger position(Item stored) {
        return stored.exists() ? stored.read(item -> new BigInteger(item.text(POSITION))) : BigInteger.ONE.negate();
    }

    private static Key key(String shard) {
        return Key.alone("shard#" + shard);
    }
}
