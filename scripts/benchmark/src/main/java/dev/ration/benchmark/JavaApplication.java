package dev.ration.benchmark;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.ration.client.Decision;
import dev.ration.client.RateDecision;
import dev.ration.client.RationClient;
import io.github.bucket4j.Bucket;
import io.github.bucket4j.BucketConfiguration;
import io.github.bucket4j.distributed.AsyncBucketProxy;
import io.github.bucket4j.distributed.ExpirationAfterWriteStrategy;
import io.github.bucket4j.distributed.proxy.ProxyManager;
import io.github.bucket4j.distributed.proxy.optimization.Optimizations;
import io.github.bucket4j.redis.lettuce.Bucket4jLettuce;
import io.lettuce.core.RedisClient;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.URI;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;

/** The {@link Application} in Java: Ration's client, and Bucket4j on Lettuce with batching and a kept bucket for each key. */
public final class JavaApplication {
    private static final long LIMIT = Long.parseLong(setting("LIMIT"));
    private static final int COUNTED_AT_ONCE = 1000;
    private static final BucketConfiguration BUCKET = BucketConfiguration.builder()
            .addLimit(band -> band.capacity(LIMIT).refillIntervally(LIMIT, Duration.ofDays(30)))
            .build();

    private final RationClient ration = new RationClient(URI.create(setting("RATION_URL")), setting("RATION_KEY"));
    private final ProxyManager<byte[]> proxies;
    private final Map<String, Bucket> buckets = new ConcurrentHashMap<>();
    private final Map<String, AsyncBucketProxy> asyncBuckets = new ConcurrentHashMap<>();
    private final Map<String, String[]> keys = new HashMap<>();

    private JavaApplication(RedisClient redis) {
        proxies = Bucket4jLettuce.casBasedBuilder(redis)
                .expirationAfterWrite(ExpirationAfterWriteStrategy.fixedTimeToLive(Duration.ofDays(1)))
                .build();
    }

    public static void main(String[] arguments) throws IOException {
        try (RedisClient redis = RedisClient.create(setting("REDIS_URL"))) {
            var application = new JavaApplication(redis);
            var orders = new BufferedReader(new InputStreamReader(System.in, UTF_8));
            for (String order = orders.readLine(); order != null; order = orders.readLine()) {
                List<String> words = List.of(order.split(" "));
                System.out.println(words.get(0).equals("run") ? application.run(words) : application.counted(words));
            }
        }
    }

    private String run(List<String> words) {
        String operation = words.get(1);
        boolean quota = operation.equals("check") || operation.equals("consume");
        var callers = new Callers(
                keys((quota ? "project:" : "") + words.get(2), words.get(3)),
                Integer.parseInt(words.get(4)),
                Double.parseDouble(words.get(6)));
        return switch (operation + " " + words.get(5)) {
            case "rate async" ->
                callers.inFlight(key -> ration.rateLimitAsync(key, "search", 1), RateDecision::allowed);
            case "rate threads" ->
                callers.onThreads(
                        "own-caller", key -> ration.rateLimit(key, "search", 1).allowed());
            case "check async" -> callers.inFlight(key -> ration.checkAsync(key, "calls", 1), JavaApplication::counts);
            case "consume async" ->
                callers.inFlight(key -> ration.consumeAsync(key, "calls", 1), JavaApplication::counts);
            case "peer async" -> callers.inFlight(key -> asyncBucket(key).tryConsume(1), allowed -> allowed);
            case "peer threads" ->
                callers.onThreads("peer-caller", key -> bucket(key).tryConsume(1));
            default -> throw new IllegalArgumentException(words.toString());
        };
    }

    private String counted(List<String> words) {
        List<String> all = List.of(keys(words.get(1), words.get(2)));
        long counted = 0;
        for (int from = 0; from < all.size(); from += COUNTED_AT_ONCE) {
            List<CompletableFuture<Long>> left =
                    all.subList(from, Math.min(all.size(), from + COUNTED_AT_ONCE)).stream()
                            .map(key -> asyncBucket(key).getAvailableTokens())
                            .toList();
            counted += left.stream().mapToLong(tokens -> LIMIT - tokens.join()).sum();
        }
        return Long.toString(counted);
    }

    private static boolean counts(Decision decision) {
        return decision instanceof Decision.Allowed allowed && !allowed.degraded();
    }

    private Bucket bucket(String key) {
        Bucket known = buckets.get(key);
        return known != null
                ? known
                : buckets.computeIfAbsent(
                        key,
                        unseen -> proxies.builder()
                                .withOptimization(Optimizations.batching())
                                .build(("bucket4j:" + key).getBytes(UTF_8), () -> BUCKET));
    }

    private AsyncBucketProxy asyncBucket(String key) {
        AsyncBucketProxy known = asyncBuckets.get(key);
        return known != null
                ? known
                : asyncBuckets.computeIfAbsent(
                        key,
                        unseen -> proxies.asAsync()
                                .builder()
                                .withOptimization(Optimizations.batching())
                                .build(
                                        ("bucket4j:" + key).getBytes(UTF_8),
                                        () -> CompletableFuture.completedFuture(BUCKET)));
    }

    private String[] keys(String prefix, String count) {
        return keys.computeIfAbsent(
                prefix + " " + count,
                unseen -> IntStream.range(0, Integer.parseInt(count))
                        .mapToObj(i -> prefix + i)
                        .toArray(String[]::new));
    }

    private static String setting(String name) {
        return requireNonNull(System.getenv(name), name);
    }
}
