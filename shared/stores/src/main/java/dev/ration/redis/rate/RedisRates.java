package dev.ration.redis.rate;

import dev.ration.flow.Lists;
import dev.ration.flow.Time;
import dev.ration.rate.Limit;
import dev.ration.rate.Limits;
import dev.ration.rate.Outcome;
import dev.ration.rate.RateChange;
import dev.ration.rate.RateEntry;
import dev.ration.rate.RateStore;
import dev.ration.redis.Batcher;
import dev.ration.redis.Redis;
import dev.ration.redis.RedisKeys;
import dev.ration.redis.Script;
import io.smallrye.mutiny.Uni;
import io.vertx.core.buffer.Buffer;
import io.vertx.redis.client.Command;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/** Rate-limit counts in Redis: one key for each counter and limit, all of one counter in one slot. */
public final class RedisRates implements RateStore {
    private static final Script CHANGE = Script.load("rate/counts.lua", "rate/change.lua");

    private final Redis redis;
    private final RedisKeys keys;
    private final Time time;
    private final Batcher<RateCodec.Call, List<Outcome>> batcher;
    private final AtomicLong calls = new AtomicLong();

    public RedisRates(Redis redis, Time time) {
        this.redis = redis;
        this.keys = new RedisKeys(redis);
        this.time = time;
        this.batcher = new Batcher<>(redis, new RateCodec(keys));
    }

    @Override
    public boolean takesSeveral() {
        return redis.isSingle();
    }

    @Override
    public void take(List<RateEntry> entries, Consumer<List<Outcome>> onOutcomes, Consumer<Throwable> onFailure) {
        String tag = keys.rateTag(entries.get(0).counter());
        batcher.submit(
                new RateCodec.Call(tag, entries, time.nowMillis(), calls.incrementAndGet()), onOutcomes, onFailure);
    }

    @Override
    public Uni<Void> change(RateChange change) {
        long now = time.nowMillis();
        RateEntry entry = change.entry();
        Limits limits = entry.limits();
        String tag = keys.rateTag(entry.counter());
        Script.Call script = CHANGE.call();
        Buffer input = Buffer.buffer().appendDouble((double) now).appendDouble((double) change.slotUntilMillis());
        for (int i = 0; i < limits.finite().size(); i++) {
            Limit limit = limits.finite().get(i);
            script.key(keys.rate(tag, limits.shapes().get(i)));
            input.appendDouble((double) change.difference(i, now))
                    .appendDouble((double) change.atMillis().get(i))
                    .appendBytes(RateCodec.slot(entry, limit));
        }
        script.arg(input.getBytes())
                .arg(RateCodec.packed(limits, Buffer.buffer()).getBytes())
                .arg(RateChange.ONCE_FOR_MILLIS);
        return (change.once() == null
                        ? redis.run(script)
                        : redis.runRepeatable(script.key(keys.rateChange(tag, change.once()))))
                .replaceWithVoid();
    }

    @Override
    public Uni<Void> forget(String counter, Limits limits) {
        String tag = keys.rateTag(counter);
        List<String> all = Lists.map(limits.shapes(), shape -> keys.rate(tag, shape));
        return redis.send(Command.UNLINK, all.get(0), all.stream().skip(1).toArray(String[]::new))
                .replaceWithVoid();
    }
}
