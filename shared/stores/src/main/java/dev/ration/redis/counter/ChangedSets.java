package dev.ration.redis.counter;

import static java.util.Objects.requireNonNull;

import dev.ration.flow.Lists;
import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.jobs.Shards;
import dev.ration.quota.fast.Counter;
import dev.ration.redis.Commands;
import dev.ration.redis.RedisKeys;
import dev.ration.redis.Script;
import dev.ration.redis.spread.Spread;
import dev.ration.terms.subject.Subject;
import io.smallrye.mutiny.Uni;
import io.vertx.redis.client.Command;
import io.vertx.redis.client.Response;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;

/**
 * Each bucket's sorted set of the counters that await a flush, by how long they have waited. On a cluster a shard is a
 * bucket. The one set of a single Redis is divided by spans of its scores, as changed.lua describes.
 */
record ChangedSets(Commands redis, RedisKeys keys, Relisting relisting, Spread spread, int visitsAtOnce, Time time)
        implements Shards<Counter> {
    static final Script SCRIPT = Script.load("counter/layout.lua", "spread/notes.lua", "counter/changed.lua");

    private static final int SHARDS_OF_ONE_SET = 16;
    private static final long SHARD_SPAN = 1L << 44;
    private static final int PAGE = 200;
    private static final int DEALT_AT_ONCE = 1000;

    /** The first may be a scan that was already under way when the set was lost. */
    private static final int MOST_REBUILDS = 2;

    /** A counter's time comes from the clock of the process that changed it, which may be a little ahead. */
    private static final long AHEAD_MILLIS = Time.SECOND;

    /** @param sinceMillis when the longest waiting counter changed, or -1 */
    private record Survey(boolean complete, boolean hasNotes, long sinceMillis) {}

    @Override
    public String name() {
        return "flush";
    }

    @Override
    public int count() {
        return keys.isSingle() ? SHARDS_OF_ONE_SET : keys.buckets();
    }

    /** Notes, and a set that may be incomplete, count as due just now. */
    @Override
    public Uni<Long> oldestDueMillis(int shard, long untilMillis) {
        return survey(shard).map(found -> {
            if (found.sinceMillis() >= 0 && found.sinceMillis() - AHEAD_MILLIS <= untilMillis) {
                return Math.min(untilMillis, found.sinceMillis());
            }
            return found.complete() && !found.hasNotes() ? Time.NEVER : untilMillis;
        });
    }

    /** How many counters are listed. */
    Uni<Long> size() {
        return Steps.all(Lists.upTo(keys.buckets()), bucket -> send(bucket, Command.ZCOUNT, "-inf", "(+inf"))
                .map(sizes -> sizes.stream().mapToLong(Response::toLong).sum());
    }

    /** What is listed goes before a rebuild, which may take all the time that is left. */
    @Override
    public Uni<Boolean> visitDue(
            int shard, long untilMillis, long deadlineMillis, Function<Counter, Uni<Boolean>> visit) {
        return survey(shard)
                .call(found -> found.hasNotes() ? spread.resolveNotes(bucket(shard), deadlineMillis) : Steps.done())
                .chain(found -> drainListed(shard, deadlineMillis, visit)
                        .chain(finished -> found.complete() || !finished
                                ? Steps.just(finished)
                                : rebuild(shard, deadlineMillis, MOST_REBUILDS)
                                        .chain(complete -> complete
                                                ? drainListed(shard, deadlineMillis, visit)
                                                : Steps.just(false))));
    }

    /** Deletes the subject's changed counters, and their entries here. */
    Uni<Void> erase(Subject subject) {
        int bucket = keys.bucket(subject);
        String pattern = keys.countersOf(subject);
        Function<Response, Uni<?>> erase = scored -> Steps.each(
                Lists.map(Lists.upTo(scored.size() / 2), i -> scored.get(2 * i).toString()),
                key -> keys.parse(bucket, key).subject().equals(subject),
                key -> redis.send(Command.DEL, key).call(() -> send(bucket, Command.ZREM, key)));
        Function<String, Uni<String>> next =
                cursor -> send(bucket, Command.ZSCAN, cursor, "MATCH", pattern, "COUNT", "5000")
                        .call(page -> erase.apply(page.get(1)))
                        .map(page -> page.get(0).toString());
        return Steps.repeat(Commands.SCAN_START, next, cursor -> !cursor.equals(Commands.SCAN_START))
                .replaceWithVoid();
    }

    private Uni<Survey> survey(int shard) {
        int bucket = bucket(shard);

        return redis.runRepeatable(SCRIPT.call()
                        .key(keys.changed(bucket))
                        .key(keys.begun(bucket))
                        .key(keys.ended(bucket))
                        .arg("survey")
                        .arg(span(shard))
                        .arg(spread.oldestSerial()))
                .map(answer -> new Survey(
                        answer.get(0).toString().equals(Relisting.COMPLETE),
                        answer.get(1).toLong() > 0,
                        answer.get(2).toLong()));
    }

    private Uni<Boolean> rebuild(int shard, long deadlineMillis, int tries) {
        return tries == 0 || time.nowMillis() >= deadlineMillis
                ? Steps.just(false)
                : relisting
                        .rebuild(bucket(shard), deadlineMillis)
                        .chain(() -> survey(shard))
                        .chain(found ->
                                found.complete() ? Steps.just(true) : rebuild(shard, deadlineMillis, tries - 1));
    }

    /**
     * A visit takes its counter off the front, and counters that change meanwhile queue up behind. One that is still at
     * the front afterwards keeps its age, and is passed over.
     */
    @SuppressWarnings("deprecation") // Redis 6.0 has no other form of the command.
    private Uni<Boolean> drainListed(int shard, long deadlineMillis, Function<Counter, Uni<Boolean>> visit) {
        int bucket = bucket(shard);
        String from = Long.toString(span(shard) * SHARD_SPAN);
        String to = "(" + (span(shard) + 1) * SHARD_SPAN;
        var left = new AtomicLong();
        var passed = new AtomicLong();
        var visited = new AtomicReference<>(Set.<String>of());
        Function<Response, List<String>> unvisited = page -> {
            Set<String> last = requireNonNull(visited.get());
            List<String> fresh = page.stream()
                    .map(Response::toString)
                    .filter(key -> !last.contains(key))
                    .toList();
            passed.addAndGet(page.size() - fresh.size());
            visited.set(Set.copyOf(fresh));
            return fresh.subList(0, (int)
                    Math.min(fresh.size(), left.getAndAdd(page.size() == 0 ? -left.get() : -fresh.size())));
        };
        return deal().chain(() -> send(bucket, Command.ZCOUNT, from, to))
                .invoke(size -> left.set(size.toLong()))
                .chain(() -> Steps.repeat(() -> left.get() <= 0 || time.nowMillis() >= deadlineMillis
                        ? Steps.just(false)
                        : send(bucket, Command.ZRANGEBYSCORE, from, to, "LIMIT", passed.toString(), "" + PAGE)
                                .map(unvisited)
                                .call(listed ->
                                        Steps.all(listed, visitsAtOnce, key -> visit.apply(keys.parse(bucket, key))))
                                .replaceWith(true)))
                .map(done -> left.get() <= 0);
    }

    /** Ends, since Redis deals a counter out in less time than it takes to seed and charge one. */
    private Uni<Void> deal() {
        Script.Call call =
                SCRIPT.call().key(keys.changed(0)).arg("deal").arg(count()).arg(DEALT_AT_ONCE);
        return keys.isSingle()
                ? Steps.repeat(() -> redis.runRepeatable(call).map(dealt -> dealt.toInteger() == DEALT_AT_ONCE))
                : Steps.done();
    }

    private int bucket(int shard) {
        return keys.isSingle() ? 0 : shard;
    }

    private int span(int shard) {
        return keys.isSingle() ? shard + 1 : 0;
    }

    private Uni<Response> send(int bucket, Command command, String... arguments) {
        return redis.send(command, keys.changed(bucket), arguments);
    }
}
