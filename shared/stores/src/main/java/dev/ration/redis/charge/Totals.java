package dev.ration.redis.charge;

import dev.ration.quota.Demand;
import dev.ration.quota.Standing.Balance;
import dev.ration.quota.fast.CounterStore;
import dev.ration.terms.subject.Profile;
import dev.ration.value.Amounts;
import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.List;

/**
 * A batch's steps added up by counter, for totals.lua. If every total fits, Redis does one small update for each
 * counter and answers where they stood before, and the steps' own replies are worked out here. With the general script
 * alone, the benchmark's consume-array row is 30% slower and takes 50% more of Redis's CPU.
 */
final class Totals {
    /** Lua can hand a function only so many values. */
    static final int MOST_PARTS = 2000;

    private static final int COUNTER_BYTES = 2 * Double.BYTES;
    private static final List<ChargeBatch.Sign> PLAIN =
            Collections.nCopies(Demand.MOST_LINES * Profile.DEEPEST, ChargeBatch.Sign.PLAIN);

    private final int[] counterOfPart;
    /** For each part, the total of its counter so far. */
    private final long[] running;

    private final long[] totals;
    private final long[] limits;
    private int parts;
    private int counters;
    private int answered;

    Totals(int parts) {
        counterOfPart = new int[parts];
        running = new long[parts];
        totals = new long[parts];
        limits = new long[parts];
    }

    static boolean isAnswer(ByteBuffer reply) {
        return reply.limit() > 0 && reply.get(0) == 'f';
    }

    /** Counters are numbered from 0, in the order in which they first appear. */
    void add(int counter, long amount, long limit) {
        totals[counter] = Math.min(Amounts.MAX + 1, totals[counter] + amount);
        running[parts] = totals[counter];
        counterOfPart[parts++] = counter;
        limits[counter] = counter == counters ? limit : Math.min(limits[counter], limit);
        counters = Math.max(counters, counter + 1);
    }

    byte[] packed() {
        ByteBuffer out = ByteBuffer.allocate(COUNTER_BYTES * counters);
        for (int i = 0; i < counters; i++) {
            out.putDouble((double) totals[i]).putDouble((double) limits[i]);
        }
        return out.array();
    }

    /** Gives each step's reply, when called for all of them in order. A look is granted: its caller judges it. */
    ChargeBatch.Reply nextReply(int itsParts, ByteBuffer before) {
        Balance[] balances = new Balance[itsParts];
        for (int i = 0; i < itsParts; i++) {
            int at = 1 + COUNTER_BYTES * counterOfPart[answered];
            long used = (long) before.getDouble(at) + running[answered++];
            balances[i] = new Balance(used, 0, (long) before.getDouble(at + Double.BYTES));
        }
        return new ChargeBatch.Reply(CounterStore.Status.GRANTED, List.of(balances), PLAIN, null, null);
    }
}
