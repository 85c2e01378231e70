package dev.ration.lambda;

import dev.ration.flow.Steps;
import dev.ration.table.Condition;
import dev.ration.table.Item;
import dev.ration.table.Table;
import dev.ration.table.TableKeys;
import dev.ration.table.Update;
import io.smallrye.mutiny.Uni;
import java.math.BigInteger;
import java.util.Base64;
import java.util.BitSet;

/** For each shard, the sequence number up to which everything has been counted. It only rises, and never lapses. */
record Checkpoints(Table table) {
    private static final String POSITION = "position";
    private static final String PARTLY_FROM = "partlyFrom";
    private static final String PARTLY = "partly";

    /** A shard's checkpoint as it was read. */
    record Checkpoint(Item stored) {
        /** Below every sequence number for a shard that is new. */
        BigInteger position() {
            return stored.has(POSITION)
                    ? stored.read(item -> new BigInteger(item.text(POSITION)))
                    : BigInteger.ONE.negate();
        }

        /** What {@link #stoppedIn} noted of the fold that starts at a record. */
        BitSet countedFrom(BigInteger first) {
            return first.toString().equals(stored.optionalText(PARTLY_FROM))
                    ? stored.read(item -> BitSet.valueOf(Base64.getDecoder().decode(item.text(PARTLY))))
                    : new BitSet();
        }
    }

    Uni<Checkpoint> of(String shard) {
        return table.get(TableKeys.checkpoint(shard)).map(Checkpoint::new);
    }

    /** Notes which events of an unfinished fold are counted, by their place from its first record on. */
    Uni<?> stoppedIn(String shard, BigInteger first, BitSet counted) {
        return table.update(new Update(TableKeys.checkpoint(shard))
                .set(PARTLY_FROM, first.toString())
                .set(PARTLY, Base64.getEncoder().encodeToString(counted.toByteArray()))
                .repeatable());
    }

    /** Sequence numbers are too long for a condition to compare, so the write is guarded by the value it replaces. */
    Uni<Void> advance(String shard, BigInteger to) {
        return table.get(TableKeys.checkpoint(shard)).chain(stored -> {
            if (new Checkpoint(stored).position().compareTo(to) >= 0) {
                return Steps.done();
            }
            Condition unchanged =
                    stored.has(POSITION) ? Condition.is(POSITION, stored.text(POSITION)) : Condition.absent(POSITION);
            return table.update(new Update(TableKeys.checkpoint(shard))
                            .set(POSITION, to.toString())
                            .when(unchanged)
                            .repeatable())
                    .replaceWithVoid();
        });
    }
}
