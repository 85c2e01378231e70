package dev.ration.redis;

import dev.ration.flow.Time;
import dev.ration.metrics.Metrics;
import dev.ration.problem.Outage;
import io.netty.channel.EventLoop;
import io.smallrye.mutiny.Uni;
import io.smallrye.mutiny.subscription.UniEmitter;
import io.vertx.core.AsyncResult;
import io.vertx.core.Handler;
import io.vertx.core.Vertx;
import io.vertx.core.impl.ContextInternal;
import io.vertx.core.impl.VertxInternal;
import io.vertx.redis.client.Request;
import io.vertx.redis.client.Response;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * A single Redis or a cluster, connected to on first use, with one connection from each event loop to each node. Any
 * thread may call, and answers arrive on an event loop.
 */
public final class Redis implements Commands, AutoCloseable {
    private final VertxInternal vertx;
    private final @Nullable RedisAddress address;
    private final Topology topology;
    private final String prefix;
    private final long timeoutMillis;
    private final Time time;
    private final LongConsumer errors;
    private final EventLoop home;
    private final Map<EventLoop, Loop> loops = new ConcurrentHashMap<>();

    /** With no address, every call is an outage. */
    public Redis(Vertx vertx, @Nullable RedisAddress address, String namespace, long timeoutMillis, Metrics metrics) {
        this(vertx, address, namespace, timeoutMillis, metrics, Time.system());
    }

    /** @param time tells how long a connection has been idle */
    Redis(
            Vertx vertx,
            @Nullable RedisAddress address,
            String namespace,
            long timeoutMillis,
            Metrics metrics,
            Time time) {
        this.time = time;
        this.vertx = (VertxInternal) vertx;
        this.address = address;
        this.topology = new Topology(address == null ? "" : address.seed());
        this.prefix = namespace + ":";
        this.timeoutMillis = timeoutMillis;
        this.errors = metrics.counter("store_errors", "store", "redis");
        this.home = this.vertx.getEventLoopGroup().next();
    }

    @Override
    public String key(String name) {
        return prefix + name;
    }

    @Override
    public boolean isSingle() {
        return topology.isSingle();
    }

    public static int slot(String key) {
        return Topology.slot(key);
    }

    @Override
    public String node(String key) {
        return topology.owner(key).address();
    }

    @Override
    public <C, R> Function<C, Uni<R>> batched(Batcher.Codec<C, R> codec) {
        return new Batcher<>(this, codec)::submit;
    }

    @Override
    public Uni<Response> run(Script.Call call) {
        return Uni.createFrom().emitter(out -> whenKnown(out, loop -> loop.run(call, into(out))));
    }

    @Override
    public Uni<Response> send(String key, Request request) {
        return Uni.createFrom().emitter(out -> whenKnown(out, loop -> loop.send(key, request, into(out))));
    }

    @Override
    public void close() {
        loops.values().forEach(loop -> loop.later(loop::close));
    }

    /**
     * Runs a task at once if this thread is an event loop, and otherwise on one that all such callers share. Vert.x has
     * no public way to name a context's event loop, or to make a context on a given one.
     */
    void onLoop(Consumer<Loop> task, Consumer<Throwable> otherwise) {
        if (address == null) {
            otherwise.accept(Outage.lasting("Redis is needed for this, and RATION_REDIS_URL is not set"));
            return;
        }
        ContextInternal current = ContextInternal.current();
        if (current != null && current.nettyEventLoop().inEventLoop()) {
            task.accept(loop(current.nettyEventLoop(), address));
        } else {
            Loop shared = loop(home, address);
            shared.later(() -> task.accept(shared));
        }
    }

    private Loop loop(EventLoop thread, RedisAddress known) {
        Loop loop = loops.get(thread);
        return loop != null
                ? loop
                : loops.computeIfAbsent(thread, unused -> {
                    var context = vertx.createEventLoopContext(thread, null, Redis.class.getClassLoader());
                    return new Loop(context, known, topology, timeoutMillis, time, errors);
                });
    }

    private void whenKnown(UniEmitter<? super Response> out, Consumer<Loop> task) {
        onLoop(loop -> loop.later(() -> loop.discover(() -> task.accept(loop), out::fail)), out::fail);
    }

    private static Handler<AsyncResult<Response>> into(UniEmitter<? super Response> out) {
        return reply -> {
            if (reply.succeeded()) {
                out.complete(reply.result());
            } else {
                out.fail(reply.cause());
            }
        };
    }
}
