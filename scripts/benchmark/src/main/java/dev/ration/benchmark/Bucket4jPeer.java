package dev.ration.benchmark;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.bucket4j.BucketConfiguration;
import io.github.bucket4j.distributed.AsyncBucketProxy;
import io.github.bucket4j.distributed.ExpirationAfterWriteStrategy;
import io.github.bucket4j.distributed.proxy.AsyncProxyManager;
import io.github.bucket4j.distributed.proxy.optimization.Optimization;
import io.github.bucket4j.distributed.proxy.optimization.Optimizations;
import io.github.bucket4j.redis.lettuce.Bucket4jLettuce;
import io.lettuce.core.RedisClient;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.http.HttpServerRequest;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/**
 * Bucket4j on Lettuce behind bare Vert.x. It answers {@code GET /rateLimit/{user}/{api}}; the API {@code exact} has a
 * limit of 1,000 and any other has one out of reach.
 */
public final class Bucket4jPeer {
    private static final BucketConfiguration EXACT = bucketOf(1000);
    private static final BucketConfiguration ROOMY = bucketOf(1_000_000_000);

    private final Vertx vertx = Vertx.vertx(new VertxOptions().setPreferNativeTransport(true));
    private final Map<String, AsyncBucketProxy> buckets = new HashMap<>();
    private final AsyncProxyManager<byte[]> proxies;
    private final String setUp;

    private Bucket4jPeer(String redisUrl, String setUp) {
        this.setUp = setUp;
        proxies = Bucket4jLettuce.casBasedBuilder(RedisClient.create(redisUrl))
                .expirationAfterWrite(ExpirationAfterWriteStrategy.fixedTimeToLive(Duration.ofDays(1)))
                .build()
                .asAsync();
    }

    /** The port, Redis's URL, and {@code plain}, {@code batching}, or {@code idle} to answer without deciding. */
    public static void main(String[] arguments) {
        var peer = new Bucket4jPeer(arguments[1], arguments[2]);
        peer.vertx
                .createHttpServer(new HttpServerOptions().setHttp2ClearTextEnabled(false))
                .requestHandler(peer.setUp.equals("idle") ? request -> answer(request, true, 0) : peer::decide)
                .listen(Integer.parseInt(arguments[0]), "127.0.0.1");
    }

    private void decide(HttpServerRequest request) {
        AsyncBucketProxy bucket = buckets.computeIfAbsent(request.path(), this::bucket);
        Future.fromCompletionStage(bucket.tryConsumeAndReturnRemaining(1), vertx.getOrCreateContext())
                .onSuccess(probe -> answer(request, probe.isConsumed(), probe.getRemainingTokens()))
                .onFailure(failure -> request.response().setStatusCode(500).end());
    }

    private AsyncBucketProxy bucket(String path) {
        return proxies.builder()
                .withOptimization(setUp.equals("batching") ? Optimizations.batching() : Optimization.NONE_OPTIMIZED)
                .build(
                        (setUp + path).getBytes(UTF_8),
                        () -> CompletableFuture.completedFuture(path.endsWith("/exact") ? EXACT : ROOMY));
    }

    private static void answer(HttpServerRequest request, boolean allowed, long remaining) {
        request.response()
                .setStatusCode(allowed ? 200 : 429)
                .putHeader("Content-Type", "application/json")
                .end("{\"allowed\":" + allowed + ",\"remaining\":" + remaining + "}");
    }

    private static BucketConfiguration bucketOf(long limit) {
        return BucketConfiguration.builder()
                .addLimit(band -> band.capacity(limit).refillIntervally(limit, Duration.ofDays(1)))
                .build();
    }
}
