package dev.ration.redis.spread;

import com.github.benmanes.caffeine.cache.Cache;
import dev.ration.flow.Caches;
import dev.ration.flow.Lists;
import dev.ration.flow.SharedRuns;
import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.quota.Charge;
import dev.ration.quota.fast.Counter;
import dev.ration.redis.Commands;
import dev.ration.redis.RedisKeys;
import dev.ration.redis.Script;
import dev.ration.redis.charge.ChargeBatch.Action;
import dev.ration.redis.charge.ChargeBatch.Reply;
import dev.ration.redis.charge.ChargeBatch.Sign;
import dev.ration.terms.Terms;
import dev.ration.value.Amounts;
import io.smallrye.mutiny.Uni;
import io.vertx.redis.client.Response;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Spreads a busy counter over 16 keys in other slots. Each spends a slice that the main key has set aside, so the
 * limit holds, and trades it for a new one every 100 ms, so the sum that it answers with is at most 200 ms old. The
 * slices come to under 1% of the limit, none is lent within another 1% of it, and all are recalled before a refusal.
 */
final class Spreading {
    private static final int PLACES = 16;
    private static final int SLICES_IN_A_LIMIT = 100 * (PLACES + 1);

    /** With less, a slice is traded more often than it is worth, and the counter stays on its one key. */
    private static final int SMALLEST_SLICE = 32;

    private static final Script LEND = Script.load("counter/layout.lua", "counter/whole.lua", "spread/lend.lua");
    private static final Script SLICE = Script.load("counter/layout.lua", "spread/slice.lua");

    private final Commands redis;
    private final RedisKeys keys;
    private final Time time;
    private final Cache<Counter, Hint> hints = Caches.ofSize(1000);
    private final SharedRuns<String, Void> runs = new SharedRuns<>();
    private final AtomicInteger turn = new AtomicInteger();

    /** What this process believes for a second: that the counter is spread over these keys or, with none, that it is not. */
    private record Hint(List<String> keys, long roof, long atMillis) {
        boolean holds(long nowMillis) {
            return Math.abs(nowMillis - atMillis) < Time.SECOND;
        }
    }

    /** A closed slice. */
    private record Spent(int place, long serial, long amount) {}

    Spreading(Commands redis, RedisKeys keys, Time time) {
        this.redis = redis;
        this.keys = keys;
        this.time = time;
    }

    int nextPlace() {
        return keys.isSingle() ? 0 : Math.floorMod(turn.getAndIncrement(), PLACES);
    }

    /** The step on a spread key, if the part should go to one. A claim must be found again, so it stays on the main key. */
    @Nullable
    Step divert(Action action, Charge charge, Charge.Part part, int place) {
        Counter counter = Counter.of(part.terms());
        Hint hint = hints.getIfPresent(counter);
        if (hint == null
                || hint.keys().isEmpty()
                || !hint.holds(time.nowMillis())
                // Slices lent under a higher limit must first be weighed by the main key.
                || hint.roof() != roof(part.terms())
                || charge.claim() != null
                || part.amount() > slice(part.terms())) {
            return null;
        }
        return new Step(
                action,
                charge,
                keys.spreadBucket(counter, place),
                List.of(part),
                hint.keys().get(place),
                place,
                null);
    }

    /** Learns from a main key's reply that it is busy. */
    void note(Step step, Reply reply) {
        for (int i = 0; i < step.parts().size(); i++) {
            Terms terms = step.parts().get(i).terms();
            if (reply.signs().get(i) == Sign.BUSY && slice(terms) >= SMALLEST_SLICE) {
                Hint hint = hints.getIfPresent(Counter.of(terms));
                if (hint == null || !hint.holds(time.nowMillis())) {
                    List<String> places = IntStream.range(0, PLACES)
                            .mapToObj(place -> keys.spread(Counter.of(terms), place))
                            .toList();
                    hints.put(Counter.of(terms), new Hint(places, roof(terms), time.nowMillis()));
                }
            }
        }
    }

    /** Closes a spread key's slice, reports it to the main key, and opens the next if one is lent. */
    Uni<Void> renew(Terms terms, int place) {
        Counter counter = Counter.of(terms);
        String key = keys.spread(counter, place);
        long size = slice(terms);
        return runs.join(
                key,
                () -> close(counter, place, 0)
                        .chain(spent -> main("lend", counter, size, roof(terms) - PLACES * size, List.of(spent)))
                        .chain(lent -> {
                            if (lent.size() == 0) {
                                stayOnMain(counter);
                                return Steps.done();
                            }
                            Script.Call open = SLICE.call().key(key).arg("open");
                            lent.forEach(figure -> open.arg(figure.toLong()));
                            return redis.run(open).replaceWithVoid();
                        }));
    }

    /** Brings every slice back, so that the main key holds the true sum. */
    Uni<Void> recall(Counter counter) {
        return runs.join(
                keys.counter(counter),
                () -> main("recall", counter, 0, 0, List.of())
                        .invoke(() -> stayOnMain(counter))
                        .chain(out -> Steps.all(
                                Lists.upTo(out.size() / 2),
                                i -> close(
                                        counter,
                                        out.get(2 * i).toInteger(),
                                        out.get(2 * i + 1).toLong())))
                        .chain(spent -> main("recall", counter, 0, 0, spent))
                        .replaceWithVoid());
    }

    private Uni<Spent> close(Counter counter, int place, long serial) {
        return redis.run(SLICE.call()
                        .key(keys.spread(counter, place))
                        .arg("close")
                        .arg(serial))
                .map(held -> held.get(0).toLong() > serial && serial != 0
                        // The key has moved on: the slice was reported already, or lent by a counter since lost.
                        ? new Spent(place, serial, 0)
                        : new Spent(place, held.get(0).toLong(), held.get(1).toLong()));
    }

    private Uni<Response> main(String action, Counter counter, long size, long most, List<Spent> closed) {
        Script.Call call = LEND.call()
                .key(keys.counter(counter))
                .key(keys.changed(keys.bucket(counter.subject())))
                .arg(action)
                .arg(time.nowMillis())
                .arg(size)
                .arg(most);
        closed.forEach(spent -> call.arg(spent.place()).arg(spent.serial()).arg(spent.amount()));
        return redis.run(call);
    }

    private void stayOnMain(Counter counter) {
        hints.put(counter, new Hint(List.of(), 0, time.nowMillis()));
    }

    private static long roof(Terms terms) {
        return terms.isEnforced() ? terms.limit() : Amounts.MAX;
    }

    private static long slice(Terms terms) {
        return roof(terms) / SLICES_IN_A_LIMIT;
    }
}
