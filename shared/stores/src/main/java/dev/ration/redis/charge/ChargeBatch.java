package dev.ration.redis.charge;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ration.flow.Lists;
import dev.ration.flow.Time;
import dev.ration.quota.Charge;
import dev.ration.quota.Standing.Balance;
import dev.ration.quota.fast.CounterStore.Status;
import dev.ration.redis.RedisKeys;
import dev.ration.redis.Script;
import dev.ration.terms.Terms;
import dev.ration.value.Amounts;
import io.vertx.core.buffer.Buffer;
import io.vertx.redis.client.Response;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs of steps, packed for one call of charge.lua. Redis keeps the reply under the batch's receipt key and
 * sequence number, so it takes effect once however often it is sent.
 */
public final class ChargeBatch {
    private static final Script SCRIPT = Script.load(
            "counter/layout.lua", "charge/batch.lua", "charge/totals.lua", "spread/notes.lua", "charge/charge.lua");
    private static final Sign[] SIGNS = Sign.values();
    private static final int FIRST_COUNTER = 3;
    private static final int WRITES_AT = 17;
    private static final int USUAL_PART_BYTES = 48;
    private static final int PART_REPLY_BYTES = 17;

    private final RedisKeys keys;
    private final int bucket;
    private final long sequence;
    private final long nowMillis;
    private final List<String> named = new ArrayList<>();
    private final Map<String, Integer> indexes;
    private final Buffer packed;
    private final List<List<Place>> runs = new ArrayList<>();
    private @Nullable Totals totals;
    private int replyBytes;
    private boolean noted;

    /** What a step does, with its number in charge.lua. */
    public enum Action {
        LOOK(0),
        SPEND(1),
        /** Adds or subtracts whatever the limit. */
        SHIFT(2),
        /** Replaces the count, and answers the one before. */
        SET(3),
        /** Spends, though its claim may be from an earlier window: whatever was left of that charge has been settled. */
        SPEND_SETTLED(4);

        private final int code;

        Action(int code) {
            this.code = code;
        }

        public static Action of(Charge charge) {
            return charge.kind() == Charge.Kind.LOOK ? LOOK : SPEND;
        }
    }

    /** What a part's key asks for, in the order of charge.lua. */
    public enum Sign {
        PLAIN,
        MISSING,
        /** The slices must come back first or, on a spread key, its own must be renewed. */
        RECALL,
        BUSY,
        /** The step's claim is from an earlier window, whose charge must be settled first. */
        EARLIER
    }

    /** What a step leaves behind. The text of a last step is its serial. {@code oldestOpen} is asked as the step leaves. */
    public record Note(Supplier<String> oldestOpen, boolean last, String text) {}

    /**
     * The receipt of a batch whose reply was lost.
     *
     * @param offset where the step's part of the reply starts
     * @param replaces whether the step replaced a count, so that the count before must be read from the reply
     */
    public record Doubt(String receipt, long sequence, int offset, boolean replaces) {}

    /**
     * A step with no status has failed, or must wait until its own signs, or those of a step before it, are seen to.
     *
     * @param doubt after a failure, if the step may have run
     */
    public record Reply(
            @Nullable Status status,
            List<Balance> balances,
            List<Sign> signs,
            @Nullable Throwable failure,
            @Nullable Doubt doubt) {
        public static Reply failed(Throwable failure, @Nullable Doubt doubt) {
            return new Reply(null, List.of(), List.of(), failure, doubt);
        }

        /** Whether the step left something behind, a count or a hold on a claim. */
        public boolean took() {
            return status == Status.GRANTED || status == Status.REPEATED;
        }
    }

    /** A step's place in the reply. */
    private record Place(int offset, int parts, boolean replaces) {}

    /** @param parts how many all of its steps will have */
    ChargeBatch(RedisKeys keys, int bucket, String channel, long sequence, int parts, long nowMillis) {
        this.keys = keys;
        this.bucket = bucket;
        this.sequence = sequence;
        this.nowMillis = nowMillis;
        totals = keys.isSingle() && parts <= Totals.MOST_PARTS ? new Totals(parts) : null;
        indexes = new HashMap<>(2 * parts);
        named.add(keys.receipt(bucket, channel));
        named.add(keys.changed(bucket));
        packed = Buffer.buffer(WRITES_AT + USUAL_PART_BYTES * parts)
                .appendDouble((double) sequence)
                .appendDouble((double) nowMillis);
        flag(!keys.isSingle());
        flag(false);
    }

    /** What follows a step that must wait, in the same run, waits too. */
    void beginRun() {
        runs.add(new ArrayList<>(1));
    }

    /** A whole charge, in one step. */
    public void add(Charge charge) {
        add(Action.of(charge), charge, charge.parts(), null, null);
    }

    /** One step of a charge. A {@code spreadKey} stands in for its one part's counter. */
    public void add(
            Action action, Charge charge, List<Charge.Part> parts, @Nullable String spreadKey, @Nullable Note note) {
        List<Place> run = runs.get(runs.size() - 1);
        boolean looks = action == Action.LOOK;
        Charge.Claim claim = looks ? null : charge.claim();
        if (!looks) {
            packed.setByte(WRITES_AT, (byte) 1);
            totals = action == Action.SPEND && claim == null ? totals : null;
        }
        packed.appendByte((byte) action.code);
        flag(run.isEmpty());
        flag(charge.isReread());
        packed.appendByte((byte) (note == null ? 0 : note.last() ? 2 : 1)).appendByte((byte) parts.size());
        packed.appendInt(claim == null ? 0 : index(keys.claim(bucket, claim)));
        if (note != null) {
            byte[] text = note.text().getBytes(UTF_8);
            packed.appendString(note.oldestOpen().get()).appendInt(text.length).appendBytes(text);
            noted = true;
        }
        if (claim != null) {
            packed.appendString(claim.content());
        }
        boolean bounded = charge.kind() != Charge.Kind.RECORD;
        for (Charge.Part part : parts) {
            Terms terms = part.terms();
            int index = index(spreadKey != null ? spreadKey : keys.counter(terms));
            long limit = bounded ? terms.bound(nowMillis, nowMillis) : Amounts.MAX;
            if (totals != null) {
                totals.add(index - FIRST_COUNTER, looks ? 0 : part.amount(), limit);
            }
            packed.appendInt(index).appendDouble((double) part.amount()).appendDouble((double) limit);
            // The bound once grace has ended, then before it starts and while it runs. Only Redis knows the clock.
            packed.appendDouble((double) (bounded ? terms.bound(0, nowMillis) : Amounts.MAX));
            packed.appendDouble((double) (bounded ? terms.bound(Time.NEVER, nowMillis) : Amounts.MAX));
            flag(charge.isGraceKnown());
        }
        run.add(new Place(replyBytes, parts.size(), action == Action.SET));
        replyBytes += 1 + PART_REPLY_BYTES * parts.size();
    }

    Script.Call call(long claimMillis) {
        Script.Call call = SCRIPT.call();
        named.forEach(call::key);
        if (noted) {
            call.key(keys.begun(bucket)).key(keys.ended(bucket));
        }
        return call.arg(packed.getBytes())
                .arg(nowMillis)
                .arg(claimMillis)
                .arg(totals == null ? new byte[0] : totals.packed());
    }

    /** The replies, run by run. */
    List<List<Reply>> replies(Response response) {
        ByteBuffer in = ByteBuffer.wrap(response.toBytes());
        Totals answered = Totals.isAnswer(in) ? totals : null;
        return byRun(place -> answered != null ? answered.nextReply(place.parts, in) : unpack(place.parts, in));
    }

    /** The replies of a batch that may have run. Each says where its receipt tells what became of the step. */
    List<List<Reply>> inDoubt(Throwable failure) {
        return byRun(place -> Reply.failed(failure, new Doubt(named.get(0), sequence, place.offset, place.replaces)));
    }

    /** The count that the step replaced, or 0, if a receipt's reply shows that it left something behind. */
    public static OptionalLong took(byte[] reply, Doubt doubt) {
        ByteBuffer in = ByteBuffer.wrap(reply);
        if (Totals.isAnswer(in)) {
            return OptionalLong.of(0);
        }
        return reply.length == 0 || !unpack(0, in.position(doubt.offset())).took()
                ? OptionalLong.empty()
                : OptionalLong.of(doubt.replaces() ? (long) in.getDouble() : 0);
    }

    private List<List<Reply>> byRun(Function<Place, Reply> reply) {
        return Lists.map(runs, run -> Lists.map(run, reply));
    }

    private void flag(boolean set) {
        packed.appendByte((byte) (set ? 1 : 0));
    }

    /** The key's index in Lua's KEYS. */
    private int index(String key) {
        Integer known = indexes.putIfAbsent(key, named.size() + 1);
        if (known != null) {
            return known;
        }
        named.add(key);
        return named.size();
    }

    private static Reply unpack(int parts, ByteBuffer in) {
        Status status = switch (in.get()) {
            case 'g' -> Status.GRANTED;
            case 'r' -> Status.REPEATED;
            case 'x' -> Status.REFUSED;
            case 'e' -> Status.ERASED;
            case 'u' -> Status.REUSED;
            case 't' -> Status.FAILED;
            default -> null;
        };
        List<Balance> balances = new ArrayList<>(parts);
        List<Sign> signs = new ArrayList<>(parts);
        for (int i = 0; i < parts; i++) {
            balances.add(new Balance(Math.max(0, (long) in.getDouble()), 0, (long) in.getDouble()));
            signs.add(SIGNS[in.get()]);
        }
        return new Reply(status, balances, signs, null, null);
    }
}
