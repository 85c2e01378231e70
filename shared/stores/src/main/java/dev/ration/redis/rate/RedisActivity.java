package dev.ration.redis.rate;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ration.flow.Lists;
import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.rate.ActivityStore;
import dev.ration.redis.Commands;
import dev.ration.redis.RedisKeys;
import dev.ration.redis.Script;
import dev.ration.value.Texts;
import io.smallrye.mutiny.Uni;
import io.vertx.redis.client.Response;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** A sorted set in Redis for each ranking and minute. */
public final class RedisActivity implements ActivityStore {
    private static final Script ADD = Script.load("rate/activity.lua");
    private static final Script READ = Script.load("rate/top.lua");
    private static final Script ERASE = Script.load("rate/erase.lua");
    private static final int MINUTES = 60;
    /** A set lasts so long after it was last added to. */
    private static final long KEPT_MILLIS = MINUTES * Time.MINUTE;
    /** Keeps a script short, since Redis serves nobody else meanwhile. */
    private static final int KEYS_AT_ONCE = 10;

    private final Commands redis;
    private final RedisKeys keys;
    private final Time time;

    public RedisActivity(Commands redis, Time time) {
        this.redis = redis;
        this.keys = new RedisKeys(redis);
        this.time = time;
    }

    @Override
    public Uni<Void> add(List<Row> throttled, List<Row> busiest, long sinceMillis) {
        long now = time.nowMillis();
        Script.Call call = ADD.call()
                .key(erased())
                .key(key(Ranking.THROTTLED, now / Time.MINUTE))
                .key(key(Ranking.BUSIEST, now / Time.MINUTE))
                .arg(sinceMillis)
                .arg(TOP)
                .arg(KEPT_MILLIS);
        throttled.forEach(row -> call.arg(2).arg(row.caller()).arg(row.api()).arg(row.count()));
        busiest.forEach(row -> call.arg(3).arg(row.caller()).arg(row.api()).arg(row.count()));
        return redis.run(call).replaceWithVoid();
    }

    @Override
    public Uni<List<Row>> read(Ranking ranking) {
        Map<String, Long> sums = new HashMap<>();
        return Steps.inTurn(Lists.batches(keys(ranking, 0).toList(), KEYS_AT_ONCE), group -> {
                    Script.Call call = READ.call().arg(TOP);
                    group.forEach(call::key);
                    return redis.runRepeatable(call).invoke(rows -> sum(rows, sums));
                })
                .map(nothing -> Lists.map(sums.entrySet(), sum -> {
                    String[] names = sum.getKey().split("\n", 2);
                    return new Row(names[0], names[1], sum.getValue());
                }));
    }

    /** It looks a little beyond the hour at both ends, since clocks differ. */
    @Override
    public Uni<Void> erase(String caller) {
        List<String> all =
                Stream.of(Ranking.values()).flatMap(ranking -> keys(ranking, 2)).toList();
        return Steps.each(Lists.batches(all, KEYS_AT_ONCE), group -> {
            Script.Call call =
                    ERASE.call().key(erased()).arg(caller).arg(time.nowMillis()).arg(KEPT_MILLIS);
            group.forEach(call::key);
            return redis.runRepeatable(call);
        });
    }

    private static void sum(Response rows, Map<String, Long> sums) {
        for (int i = 0; i < rows.size(); i += 2) {
            sums.merge(rows.get(i).toString(UTF_8), rows.get(i + 1).toLong(), Long::sum);
        }
    }

    private Stream<String> keys(Ranking ranking, int spare) {
        long minute = time.nowMillis() / Time.MINUTE;
        return LongStream.rangeClosed(minute - MINUTES + 1 - spare, minute + spare)
                .mapToObj(each -> key(ranking, each));
    }

    private String key(Ranking ranking, long minute) {
        return keys.rateActivity(Texts.keyword(ranking), minute);
    }

    private String erased() {
        return keys.rateActivity("erased", 0);
    }
}
