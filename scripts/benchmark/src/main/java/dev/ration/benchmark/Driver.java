package dev.ration.benchmark;

import dev.ration.client.RationClient;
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
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.BooleanSupplier;
import java.util.function.LongFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Load that wrk cannot make: operations of several calls, each with ids of its own, and at a fixed offered rate. */
final class Driver implements AutoCloseable {
    static final int AT_ONCE = 64;

    private final Vertx vertx = Vertx.vertx();
    private final Context loop = vertx.getOrCreateContext();
    private final HttpClient http;
    private final ExecutorService threads = Executors.newFixedThreadPool(AT_ONCE);
    private long serial;

    record Result(long operations, double seconds, double p50Millis, double p99Millis) {
        double perSecond() {
            return operations / seconds;
        }
    }

    Driver(LocalServer server) {
        var options = new HttpClientOptions().setDefaultHost("127.0.0.1").setDefaultPort(server.port());
        http = vertx.createHttpClient(options, new PoolOptions().setHttp1MaxSize(AT_ONCE));
    }

    /** Operations made over HTTP, by their serial number. Each gives the instant at which its first call was answered. */
    LongFunction<Future<Long>> calling(LongFunction<Work> workload) {
        return number -> {
            List<Call> all = workload.apply(number).calls();
            Future<Long> answered = send(all.get(0)).map(done -> System.nanoTime());
            for (Call next : all.subList(1, all.size())) {
                answered = answered.compose(at -> send(next).map(at));
            }
            return answered;
        };
    }

    /** The same through the Java client, which takes a thread for each. */
    LongFunction<Future<Long>> calling(LongFunction<Work> workload, RationClient client) {
        return number -> Future.fromCompletionStage(
                CompletableFuture.supplyAsync(
                        () -> workload.apply(number).throughClient().applyAsLong(client), threads),
                loop);
    }

    /** As fast as it goes. Serial numbers go on from run to run, so that no id is used twice. */
    Result flatOut(LongFunction<Future<Long>> operation, double seconds) {
        long end = System.nanoTime() + (long) (seconds * 1e9);
        return flatOut(operation, () -> System.nanoTime() < end);
    }

    /** Once for each number below a count. */
    Result times(long count, LongFunction<Future<Long>> operation) {
        long first = serial;
        return flatOut(number -> operation.apply(number - first), () -> serial - first < count);
    }

    /** Latency is counted from the tick on which an operation was due, so a stall delays everything behind it too. */
    Result atRate(LongFunction<Future<Long>> operation, double seconds, double perSecond) {
        var run = new Run(operation);
        long first = serial;
        long count = (long) Math.ceil(seconds * perSecond);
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

    @Override
    public void close() {
        threads.shutdownNow();
        vertx.close().toCompletionStage().toCompletableFuture().join();
    }

    private Result flatOut(LongFunction<Future<Long>> operation, BooleanSupplier more) {
        var run = new Run(operation);
        return run.await(() -> IntStream.range(0, AT_ONCE).forEach(worker -> run.keepGoing(more)));
    }

    private Future<?> send(Call call) {
        return http.request(HttpMethod.valueOf(call.method()), call.path())
                .compose(request -> request.putHeader("Authorization", "Bearer " + RationServer.ADMIN_KEY)
                        .send(call.body())
                        .compose(response -> response.body().map(body -> {
                            call.mustAccept(response.statusCode(), body::toString);
                            return body;
                        })));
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
