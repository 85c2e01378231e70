package dev.ration.redis.charge;

import static java.util.Objects.requireNonNullElseGet;

import dev.ration.flow.Ids;
import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.problem.Outage;
import dev.ration.redis.Batcher;
import dev.ration.redis.Commands;
import dev.ration.redis.RedisKeys;
import dev.ration.redis.Script;
import dev.ration.redis.charge.ChargeBatch.Reply;
import io.smallrye.mutiny.Uni;
import io.vertx.redis.client.Response;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.ToIntFunction;
import java.util.random.RandomGenerator;

/**
 * Gets runs of steps to Redis exactly once. A batch whose reply is lost is sent again; if that fails too, its callers are
 * told that nothing was counted, and a take-back makes that true.
 *
 * <p>Receipts take constant memory: a channel carries one batch at a time and overwrites its receipt with the next.
 * A channel whose batch is in doubt is never used again, so that its receipt is there to be asked.
 *
 * @param <S> a step: a whole charge, or those of its parts that lie in one bucket
 */
public final class BatchSender<S> implements Batcher.Codec<List<S>, List<Reply>> {
    /** A longer run fills a script by itself, and Redis can work on it while the next is prepared. */
    private static final int LONGEST_SHARED_RUN = 8;

    /** Keeps a script short, since Redis serves nobody else meanwhile. */
    private static final int LONGEST_RUN = 250;

    private final Commands redis;
    private final RedisKeys keys;
    private final Time time;
    private final String sender;
    private final long claimMillis;
    private final Packing<S> packing;
    private final Function<List<S>, Uni<List<Reply>>> batcher;
    private final Map<Integer, Deque<String>> idleChannels = new ConcurrentHashMap<>();
    private final AtomicLong sequence = new AtomicLong();

    /** How steps go into a batch. They are grouped, and on a cluster routed, by their {@code key}. */
    public record Packing<S>(
            Function<S, String> key, ToIntFunction<S> bucket, ToIntFunction<S> parts, BiConsumer<S, ChargeBatch> add) {}

    public BatchSender(
            Commands redis, RedisKeys keys, Time time, RandomGenerator random, long claimMillis, Packing<S> packing) {
        this.redis = redis;
        this.keys = keys;
        this.time = time;
        this.sender = Ids.draw(random, 9);
        this.claimMillis = claimMillis;
        this.packing = packing;
        this.batcher = redis.batched(this);
    }

    /** How many of the steps, from the first, one run may have. */
    public int firstRun(List<S> steps) {
        return steps.size() <= LONGEST_SHARED_RUN
                ? steps.size()
                : Script.inCalls(
                                steps.subList(0, Math.min(steps.size(), LONGEST_RUN)),
                                step -> packing.parts.applyAsInt(step) + 1)
                        .get(0)
                        .size();
    }

    /** Runs steps of one bucket, in order. Never fails: each reply holds the failure. */
    public Uni<List<Reply>> send(List<S> run) {
        Uni<List<Reply>> sent = run.size() <= LONGEST_SHARED_RUN
                ? batcher.apply(run)
                : pack(List.of(List.of(run))).send(redis).map(replies -> replies.get(0));
        return sent.onFailure()
                .recoverWithItem(failure -> Collections.nCopies(run.size(), Reply.failed(failure, null)));
    }

    @Override
    public String key(List<S> run) {
        return packing.key.apply(run.get(0));
    }

    /** A key for each part, and one for each step's claim. */
    @Override
    public int arguments(List<S> run) {
        int sum = run.size();
        for (S step : run) {
            sum += packing.parts.applyAsInt(step);
        }
        return sum;
    }

    @Override
    public Batcher.Packed<List<Reply>> pack(List<List<List<S>>> groups) {
        List<List<S>> runs = new ArrayList<>();
        groups.forEach(runs::addAll);
        int parts = 0;
        for (List<S> run : runs) {
            parts += arguments(run) - run.size();
        }
        int bucket = packing.bucket.applyAsInt(runs.get(0).get(0));
        Deque<String> idle = idleChannels.computeIfAbsent(bucket, unused -> new ConcurrentLinkedDeque<>());
        long number = sequence.incrementAndGet();
        String channel = requireNonNullElseGet(idle.poll(), () -> sender + number);
        var batch = new ChargeBatch(keys, bucket, channel, number, parts, time.nowMillis());
        for (List<S> run : runs) {
            batch.beginRun();
            run.forEach(step -> packing.add.accept(step, batch));
        }
        Script.Call call = batch.call(claimMillis);
        Function<Response, List<List<Reply>>> arrived = reply -> {
            idle.push(channel);
            return batch.replies(reply);
        };
        return new Batcher.Packed<>(
                call,
                arrived,
                failure -> Outage.isPassing(failure)
                        ? redis.run(call).map(arrived).onFailure().recoverWithItem(batch::inDoubt)
                        : Steps.fail(failure));
    }
}
