package dev.ration.server;

import dev.ration.api.Settings;
import dev.ration.problem.Problem;
import dev.ration.value.Amounts;
import dev.ration.wire.Json;
import jakarta.inject.Singleton;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongConsumer;
import org.eclipse.microprofile.health.HealthCheck;
import org.eclipse.microprofile.health.HealthCheckResponse;
import org.eclipse.microprofile.health.Readiness;

/** Bounds the requests under way and the bytes of their bodies, and lets them finish when the server stops. */
@Singleton
class Load {
    /** A body grows many times over as it becomes objects and an answer. */
    private static final int HEAP_SHARE = 64;

    private final AtomicInteger requests = new AtomicInteger();
    private final AtomicLong bytes = new AtomicLong();
    private final long mostBytes =
            Math.max(2L * Json.LARGEST_BODY_BYTES, Runtime.getRuntime().maxMemory() / HEAP_SHARE);
    private final long mostRequests;
    private final LongConsumer shed;
    private final CompletableFuture<Void> drained = new CompletableFuture<>();
    private volatile boolean draining;

    Load(Settings settings, Prometheus metrics) {
        mostRequests = settings.get("RATION_MAX_REQUESTS", Amounts::parse, "4096");
        shed = metrics.counter("shed_requests");
    }

    boolean enter() {
        if (requests.incrementAndGet() > mostRequests || draining) {
            leave();
            return false;
        }
        return true;
    }

    void leave() {
        if (requests.decrementAndGet() == 0 && draining) {
            drained.complete(null);
        }
    }

    boolean hold(int more) {
        if (bytes.addAndGet(more) > mostBytes) {
            release(more);
            return false;
        }
        return true;
    }

    void release(int held) {
        if (held > 0) {
            bytes.addAndGet(-held);
        }
    }

    Problem refusal() {
        shed.accept(1);
        String why = draining ? "This server is stopping" : "This server has too much to do";
        return new Problem(
                503, draining ? "unavailable" : "overloaded", why + ". Nothing was changed; repeat the request");
    }

    /** Refuses new requests, and waits for those under way. */
    void drain(long longestMillis) {
        draining = true;
        if (requests.get() > 0) {
            drained.completeOnTimeout(null, longestMillis, TimeUnit.MILLISECONDS)
                    .join();
        }
    }

    /** A server is ready until it stops: with a store down it still answers what it can. */
    @Readiness
    @Singleton
    static class Check implements HealthCheck {
        private final Load load;

        Check(Load load) {
            this.load = load;
        }

        @Override
        public HealthCheckResponse call() {
            return HealthCheckResponse.named("serving").status(!load.draining).build();
        }
    }
}
