package dev.ration.redis;

import dev.ration.flow.Steps;
import io.smallrye.mutiny.Uni;
import io.vertx.redis.client.Command;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Deletes one table's counters from every node, with their claims and lists. Nothing may be counting meanwhile. */
public final class CounterRemoval {

    private CounterRemoval() {}

    public static Uni<Void> removeAll(Commands redis) {
        var keys = new RedisKeys(redis);
        Function<List<String>, Uni<?>> unlink = found -> Steps.each(found, key -> redis.send(Command.UNLINK, key));
        return unlink.apply(List.of(keys.probe())).chain(() -> {
            Map<String, String> aKeyByNode = new HashMap<>();
            for (int bucket = 0; bucket < keys.buckets(); bucket++) {
                aKeyByNode.put(redis.node(keys.changed(bucket)), keys.changed(bucket));
            }
            return Steps.each(
                    List.copyOf(aKeyByNode.values()),
                    key -> redis.scan(key, Commands.SCAN_START, keys.anyInABucket(), unlink, () -> true));
        });
    }
}
