package dev.ration.redis.rate;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;

import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.rate.Limit;
import dev.ration.rate.Limits;
import dev.ration.rate.Outcome;
import dev.ration.rate.RateCount;
import dev.ration.rate.RateCounts;
import dev.ration.rate.RateEntry;
import dev.ration.redis.Batcher;
import dev.ration.redis.RedisKeys;
import dev.ration.redis.Script;
import io.vertx.core.buffer.Buffer;
import io.vertx.redis.client.Response;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A batch of calls as rate.lua takes and answers it. They are all under way at once, so one instant judges them. */
record RateCodec(RedisKeys keys) implements Batcher.Codec<RateCodec.Call, List<Outcome>> {
    private static final Script RATE = Script.load("rate/counts.lua", "rate/rate.lua");
    /** A key outlives its use by more than the processes' clocks should ever differ. */
    private static final long SPARE_MILLIS = 10 * Time.SECOND;

    private static final int BYTES_EACH_KEY = 2 * Short.BYTES + 2 * Double.BYTES + 1;
    private static final int BYTES_EACH_SLOT = 100;
    private static final byte SAME_CALL = 0;
    private static final byte NEXT_CALL = 1;
    private static final byte NEXT_PART = 2;

    /** Only its loop touches it once it is submitted. */
    static final class Call {
        final String tag;
        final List<RateEntry> entries;
        final long atMillis;
        final long order;
        /** For each entry, the place of its first key among those of its part. */
        final int[] places;

        List<Outcome> outcomes = List.of();

        Call(String tag, List<RateEntry> entries, long atMillis, long order) {
            this.tag = tag;
            this.entries = entries;
            this.atMillis = atMillis;
            this.order = order;
            this.places = new int[entries.size()];
        }
    }

    @Override
    public String key(Call call) {
        return call.tag;
    }

    @Override
    public int arguments(Call call) {
        int arguments = 1;
        for (RateEntry entry : call.entries) {
            arguments += entry.limits().shapes().size();
        }
        return arguments;
    }

    @Override
    public Batcher.Packed<List<Outcome>> pack(List<List<Call>> groups) {
        boolean apart = BatchParts.areApart(groups);
        List<List<Call>> parts = apart ? groups : BatchParts.inOrder(groups);

        ByteBuffer input = ByteBuffer.allocate(bytes(groups))
                .putDouble((double) now(groups))
                .put((byte) (apart || parts.size() == 1 ? 0 : 1));
        Script.Call script = RATE.call();
        var numbered = new Numbered();
        for (List<Call> part : parts) {
            int known = 0;
            int follows = 0;
            for (Call call : part) {
                for (int e = 0; e < call.entries.size(); e++) {
                    RateEntry entry = call.entries.get(e);
                    List<String> shapes = entry.limits().shapes();
                    if (call.places[e] == known) {
                        String tag = e == 0 ? call.tag : keys.rateTag(entry.counter());
                        for (String shape : shapes) {
                            script.key(keys.rate(tag, shape));
                        }
                        known += shapes.size();
                    }
                    int number = numbered.first(entry.limits());
                    for (int i = 0; i < shapes.size(); i++) {
                        follows = ask(input, entry, i, number, call.places[e]);
                    }
                }
                input.put(follows, NEXT_CALL);
            }
            input.put(follows, NEXT_PART);
        }
        script.arg(Arrays.copyOf(input.array(), input.position())).arg(numbered.limits.getBytes());
        return new Batcher.Packed<>(script, reply -> decode(groups, parts, reply), Steps::fail);
    }

    private List<List<Outcome>> decode(List<List<Call>> groups, List<List<Call>> parts, Response reply) {
        long now = now(groups);
        int base = 0;
        List<RateCounts> byPlace = new ArrayList<>();
        for (List<Call> part : parts) {
            byPlace.clear();
            for (Call call : part) {
                replay(call, byPlace, reply, base, now);
            }
            base += byPlace.size();
        }
        List<List<Outcome>> all = new ArrayList<>(groups.size());
        for (List<Call> group : groups) {
            for (Call call : group) {
                all.add(call.outcomes);
            }
        }
        return all;
    }

    static Buffer packed(Limits limits, Buffer into) {
        for (Limit limit : limits.finite()) {
            into.appendDouble(number(limit.algorithm()))
                    .appendDouble((double) limit.limit())
                    .appendDouble((double) limit.burst())
                    .appendDouble((double) limit.perMillis())
                    .appendDouble((double) limit.mostUsed())
                    .appendDouble((double) limits.ceiling(limit))
                    .appendDouble(limit.counts() == Limit.Counts.COST ? 1 : 0)
                    .appendString(limit.memoryMillis() + SPARE_MILLIS + "\0");
        }
        return into;
    }

    /** The name of the slot that an entry holds of a concurrency limit, as a text that ends in 0. */
    static byte[] slot(RateEntry entry, Limit limit) {
        RateEntry.Slot slot = entry.slot();
        return (slot == null ? "\0" : entry.units(limit) + ":" + slot.holder() + "\0").getBytes(US_ASCII);
    }

    /** Gives the position of the byte that says what follows. */
    private static int ask(ByteBuffer input, RateEntry entry, int index, int firstNumber, int firstPlace) {
        Limit limit = entry.limits().finite().get(index);
        long units = entry.units(limit);
        input.putShort((short) (firstNumber + index + 1))
                .putShort((short) (firstPlace + index + 1))
                .putDouble((double) (entry.mode() == RateEntry.Mode.FORCED ? RateEntry.NO_ROOM : entry.need(limit)))
                .putDouble((double) units);
        int follows = input.position();
        input.put(SAME_CALL);
        if (units > 0 && limit.isConcurrency()) {
            input.putDouble((double) requireNonNull(entry.slot()).untilMillis()).put(slot(entry, limit));
        }
        return follows;
    }

    private static void replay(Call call, List<RateCounts> byPlace, Response reply, int base, long nowMillis) {
        RateCounts[] counts = new RateCounts[call.entries.size()];
        boolean passes = true;
        for (int e = 0; e < counts.length; e++) {
            RateEntry entry = call.entries.get(e);
            List<Limit> finite = entry.limits().finite();
            int first = base + call.places[e];
            if (finite.isEmpty() || call.places[e] == byPlace.size()) {
                counts[e] = new RateCounts(
                        entry.limits(), i -> RateCount.of(finite.get(i), numbers(reply.get(first + i))), nowMillis);
                for (int i = 0; i < finite.size(); i++) {
                    byPlace.add(counts[e]);
                }
            } else {
                counts[e] = byPlace.get(call.places[e]);
            }
            passes &= counts[e].admits(entry);
        }
        call.outcomes = new ArrayList<>(counts.length);
        for (int e = 0; e < counts.length; e++) {
            call.outcomes.add(counts[e].take(call.entries.get(e), passes));
        }
    }

    private static int bytes(List<List<Call>> groups) {
        int bytes = Double.BYTES + 1;
        for (List<Call> group : groups) {
            for (Call call : group) {
                for (RateEntry entry : call.entries) {
                    bytes += entry.limits().shapes().size()
                            * (BYTES_EACH_KEY + (entry.slot() == null ? 0 : BYTES_EACH_SLOT));
                }
            }
        }
        return bytes;
    }

    private static long now(List<List<Call>> groups) {
        long latest = 0;
        for (List<Call> group : groups) {
            latest = Math.max(latest, group.get(group.size() - 1).atMillis);
        }
        return latest;
    }

    private static int number(Limit.Algorithm algorithm) {
        return switch (algorithm) {
            case FIXED_WINDOW -> 0;
            case SLIDING_LOG -> 1;
            case SLIDING_WINDOW -> 2;
            case TOKEN_BUCKET -> 3;
            case CONCURRENCY -> 4;
        };
    }

    private static long[] numbers(@Nullable Response stored) {
        if (stored == null) {
            return new long[0];
        }
        Buffer packed = stored.toBuffer();
        long[] numbers = new long[packed.length() / Double.BYTES];
        for (int i = 0; i < numbers.length; i++) {
            numbers[i] = (long) packed.getDouble(i * Double.BYTES);
        }
        return numbers;
    }

    /** The limits of a batch, each sent once. */
    private static final class Numbered {
        final Buffer limits = Buffer.buffer();
        private final IdentityHashMap<Limits, Integer> firsts = new IdentityHashMap<>(4);
        private int count;

        int first(Limits wanted) {
            Integer first = firsts.get(wanted);
            if (first == null) {
                first = count;
                firsts.put(wanted, first);
                packed(wanted, limits);
                count += wanted.finite().size();
            }
            return first;
        }
    }
}
