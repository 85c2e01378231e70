package dev.ration.benchmark;

import dev.ration.testkit.LocalServer;
import dev.ration.testkit.RationServer;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.PoolOptions;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.LongFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Load that wrk cannot make: operations of several calls, each with ids of its own, and at a fixed offered rate. */
final class Driver implements AutoCloseable {
    static final int AT_ONCE = 64;

    /** Stands for 200 or 429: a sliding log is capped, so one key cannot allow all that is offered. */
    private static final int EITHER = 0;

    private final Vertx vertx = Vertx.vertx();
    private final Context loop = vertx.getOrCreateContext();
    private final HttpClient http;
    private long serial;

    /** One call, and the status that it must get. Single quotes in the body stand for double ones. */
    record Call(String path, String body, int status) {
        boolean accepts(int got) {
            return status == EITHER ? got == 200 || got == 429 : got == status;
        }

        static Call get(String path) {
            return new Call(path, "", EITHER);
        }
    }

    record Result(long operations, double seconds, double p50Millis, double p99Millis) {
        double perSecond() {
            return operations / seconds;
        }
    }

    Driver(LocalServer server) {
        var options = new HttpClientOptions().setDefaultHost("127.0.0.1").setDefaultPort(server.port());
        http = vertx.createHttpClient(options, new PoolOptions().setHttp1MaxSize(AT_ONCE));
    }

    /** An operation of several calls, given its serial number. It gives the instant at which its first call was answered. */
    LongFunction<Future<Long>> calling(LongFunction<List<Call>> calls) {
        return number -> {
            List<Call> all = calls.apply(number);
            Future<Long> answered = send(all.get(0)).map(done -> System.nanoTime());
            for (Call next : all.subList(1, all.size())) {
                answered = answered.compose(at -> send(next).map(at));
            }
            return answered;
        };
    }

    /** As fast as it goes, until the time or the count is reached. The first operation has the number {@code first}. */
    Result flatOut(LongFunction<Future<Long>> operation, double seconds, long first, long count) {
        serial = first;
        var run = new Run(operation);
        long end = run.start + (long) (seconds * 1e9);
        return run.await(() -> IntStream.range(0, AT_ONCE)
                .forEach(worker -> run.keepGoing(() -> System.nanoTime() < end && serial - first < count)));
    }

    Result flatOut(LongFunction<Future<Long>> operation, double seconds) {
        return flatOut(operation, seconds, serial, Long.MAX_VALUE);
    }

    /** Latency is counted from the tick on which an operation was due, so a stall delays everything behind it too. */
    Result atRate(LongFunction<Future<Long>> operation, double seconds, double perSecond) {
        var run = new Run(operation);
        long first = serial;
        long count = (long) (seconds * perSecond);
        return run.await(() -> {
            run.open++;
            vertx.setPeriodic(1, timer -> {
                for (long due;
                        serial - first < count
                                && (due = run.start + (long) ((serial - first) * 1e9 / perSecond))
                                        <= System.nanoTime(); ) {
                    run.begin(Math.min(System.nanoTime(), due + 1_000_000), () -> {});
                }
                if (serial - first == count && vertx.cancelTimer(timer)) {
                    run.end();
                }
            });
        });
    }

    Context loop() {
        return loop;
    }

    @Override
    public void close() {
        vertx.close().toCompletionStage().toCompletableFuture().join();
    }

    private Future<Void> send(Call call) {
        return http.request(call.body.isEmpty() ? HttpMethod.GET : HttpMethod.POST, call.path)
                .compose(request -> request.putHeader("Authorization", "Bearer " + RationServer.ADMIN_KEY)
                        .send(call.body.replace('\'', '"'))
                        .compose(response -> response.body()
                                .compose(body -> call.accepts(response.statusCode())
                                        ? Future.succeededFuture()
                                        : Future.failedFuture(call + " got " + response.statusCode() + " " + body))));
    }

    /** All of it happens on one event loop. */
    private final class Run {
        private final LongFunction<Future<Long>> operation;
        private final long start = System.nanoTime();
        private final LongStream.Builder latencies = LongStream.builder();
        private final Promise<Void> done = Promise.promise();
        private int open;

        Run(LongFunction<Future<Long>> operation) {
            this.operation = operation;
        }

        Result await(Runnable starter) {
            loop.runOnContext(nothing -> starter.run());
            done.future().toCompletionStage().toCompletableFuture().join();
            double seconds = (System.nanoTime() - start) / 1e9;
            long[] sorted = latencies.build().sorted().toArray();
            return new Result(
                    sorted.length, seconds, sorted[sorted.length / 2] / 1e6, sorted[sorted.length * 99 / 100] / 1e6);
        }

        void keepGoing(BooleanSupplier more) {
            if (more.getAsBoolean()) {
                begin(System.nanoTime(), () -> keepGoing(more));
            }
        }

        void begin(long dueNanos, Runnable then) {
            open++;
            operation.apply(serial++).onFailure(done::tryFail).onSuccess(answeredAt -> {
                latencies.add(answeredAt - dueNanos);
                then.run();
                end();
            });
        }

        void end() {
            if (--open == 0) {
                done.tryComplete();
            }
        }
    }
}
