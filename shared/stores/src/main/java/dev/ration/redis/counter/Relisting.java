package dev.ration.redis.counter;

import dev.ration.flow.Ids;
import dev.ration.flow.Lists;
import dev.ration.flow.SharedRuns;
import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.redis.Commands;
import dev.ration.redis.RedisKeys;
import dev.ration.redis.Script;
import io.smallrye.mutiny.Uni;
import io.vertx.redis.client.Response;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;

/**
 * Rebuilds the sets of changed counters that Redis has lost, by one scan of a node for all of its buckets. A set is
 * marked before the scan and declared complete only if that mark is still there, so a second eviction is noticed. The
 * mark keeps the scan's place, so a node with more keys than one run can read is finished by the next.
 */
final class Relisting {
    static final String COMPLETE = "complete";

    private final Commands redis;
    private final RedisKeys keys;
    private final Time time;
    private final RandomGenerator random;
    private final SharedRuns<String, Void> scans = new SharedRuns<>();

    Relisting(Commands redis, RedisKeys keys, Time time, RandomGenerator random) {
        this.redis = redis;
        this.keys = keys;
        this.time = time;
        this.random = random;
    }

    Uni<Void> rebuild(int bucket, long deadlineMillis) {
        String node = node(bucket);
        return scans.join(node, () -> {
            List<Integer> here = IntStream.range(0, keys.buckets())
                    .filter(other -> node(other).equals(node))
                    .boxed()
                    .toList();
            String fresh = Ids.draw(random, 9) + ' ' + node + ' ';
            return Steps.all(here, each -> claim(each, node, fresh + Commands.SCAN_START))
                    .chain(marks -> {
                        Map<String, Map<Integer, String>> byCursor = new TreeMap<>();
                        for (int i = 0; i < here.size(); i++) {
                            String mark = marks.get(i);
                            if (isScanOf(node, mark)) {
                                byCursor.computeIfAbsent(
                                                mark.substring(mark.lastIndexOf(' ') + 1), cursor -> new TreeMap<>())
                                        .put(here.get(i), mark);
                            }
                        }
                        return Steps.inTurn(
                                List.copyOf(byCursor.entrySet()),
                                group -> scan(bucket, group.getKey(), group.getValue(), deadlineMillis)
                                        .chain(next -> advance(
                                                node,
                                                group.getValue(),
                                                next.equals(Commands.SCAN_START) ? COMPLETE : fresh + next)));
                    });
        });
    }

    /** A place in another node's scan means nothing here. */
    private Uni<String> claim(int bucket, String node, String fresh) {
        return mark(bucket, "", fresh)
                .chain(mark ->
                        mark.equals(COMPLETE) || isScanOf(node, mark) ? Steps.just(mark) : mark(bucket, mark, fresh));
    }

    private Uni<String> scan(int bucket, String from, Map<Integer, String> marks, long deadlineMillis) {
        return redis.scan(
                keys.changed(bucket),
                from,
                keys.anyCounter(),
                found -> relist(found, List.copyOf(marks.keySet())),
                () -> time.nowMillis() < deadlineMillis);
    }

    private Uni<Void> relist(List<String> scanned, List<Integer> incomplete) {
        return Steps.each(incomplete, bucket -> {
            List<String> own = Lists.filter(scanned, key -> keys.isCounter(bucket, key));
            return Steps.each(Script.inCalls(own, key -> 1), some -> {
                Script.Call call = call(bucket, "relist").arg(time.nowMillis());
                some.forEach(call::key);
                return redis.runRepeatable(call);
            });
        });
    }

    /** A bucket that has moved meanwhile may have been missed, and keeps its mark. */
    private Uni<Void> advance(String node, Map<Integer, String> marks, String next) {
        return Steps.each(
                List.copyOf(marks.entrySet()),
                old -> node(old.getKey()).equals(node) ? mark(old.getKey(), old.getValue(), next) : Steps.done());
    }

    private Uni<String> mark(int bucket, String expected, String next) {
        return redis.runRepeatable(call(bucket, "mark").arg(expected).arg(next)).map(Response::toString);
    }

    private Script.Call call(int bucket, String action) {
        return ChangedSets.SCRIPT.call().key(keys.changed(bucket)).arg(action);
    }

    private String node(int bucket) {
        return redis.node(keys.changed(bucket));
    }

    private static boolean isScanOf(String node, String mark) {
        return mark.contains(' ' + node + ' ');
    }
}
