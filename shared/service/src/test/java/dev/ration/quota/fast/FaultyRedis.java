package dev.ration.quota.fast;

import dev.ration.flow.Steps;
import dev.ration.problem.Outage;
import dev.ration.redis.Batcher;
import dev.ration.redis.Commands;
import dev.ration.redis.Script;
import io.smallrye.mutiny.Uni;
import io.vertx.redis.client.Command;
import io.vertx.redis.client.Request;
import io.vertx.redis.client.Response;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.function.Function;

/** Stands between one process's counters and Redis, and fails their scripts when a test says so. */
final class FaultyRedis {
    private volatile BiFunction<Script.Call, Uni<Response>, Uni<Response>> fault = (call, real) -> real;
    private volatile Runnable onScan = () -> {};

    /** Holds the next charge of the subject's counter until {@code released}, and tells when it has come. */
    CompletableFuture<Void> holdCharge(String subject, CompletableFuture<Void> released) {
        var reached = new CompletableFuture<Void>();
        fault = (call, real) -> isCharge(call)
                        && call.keys().stream().anyMatch(key -> key.endsWith("#" + subject))
                        && reached.complete(null)
                ? Steps.join(released).chain(() -> real)
                : real;
        return reached;
    }

    /** Charges of the subject's counter reach Redis, but no answer comes back, and no other script gets there. */
    void loseReplies(String subject) {
        fault = (call, real) -> {
            if (!isCharge(call)) {
                return Steps.fail(Outage.lasting("Redis cannot be reached"));
            }
            return call.keys().stream().anyMatch(key -> key.endsWith("#" + subject))
                    ? real.chain(() -> Steps.fail(Outage.passing("Redis did not answer", null)))
                    : real;
        };
    }

    void onScan(Runnable action) {
        onScan = action;
    }

    void mend() {
        fault = (call, real) -> real;
    }

    Commands around(Commands redis) {
        return new Commands() {
            @Override
            public String key(String name) {
                return redis.key(name);
            }

            @Override
            public boolean isSingle() {
                return redis.isSingle();
            }

            @Override
            public String node(String key) {
                return redis.node(key);
            }

            @Override
            public Uni<Response> run(Script.Call call) {
                return Uni.createFrom().deferred(() -> fault.apply(call, redis.run(call)));
            }

            @Override
            public Uni<Response> send(String key, Request request) {
                return redis.send(key, request).invoke(request.command() == Command.SCAN ? onScan : () -> {});
            }

            @Override
            public <C, R> Function<C, Uni<R>> batched(Batcher.Codec<C, R> codec) {
                return call -> codec.pack(List.of(List.of(call))).send(this).map(results -> results.get(0));
            }
        };
    }

    private static boolean isCharge(Script.Call call) {
        return call.keys().size() > 1 && call.keys().get(0).contains("}r1:");
    }
}
