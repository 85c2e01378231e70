package dev.ration.server;

import com.google.protobuf.CodedInputStream;
import dev.ration.api.KeyScope;
import dev.ration.api.Keys;
import dev.ration.api.RequestLog;
import dev.ration.api.Trace;
import dev.ration.envoy.DomainLimiter;
import dev.ration.envoy.EnvoyCall;
import dev.ration.flow.Steps;
import dev.ration.problem.Code;
import dev.ration.problem.Problem;
import dev.ration.wire.Route;
import dev.ration.wire.Statuses;
import dev.ration.wiring.Ration;
import dev.ration.wiring.ServerParts;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http2.Http2Headers;
import io.netty.util.AsciiString;
import io.smallrye.mutiny.unchecked.Unchecked;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.util.Objects;
import java.util.Set;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** The two gRPC methods: who may call them, room for each call, and its answer. */
@Singleton
class GrpcService {
    private static final String RATE_LIMITS = "envoy.service.ratelimit.v3.RateLimitService";
    private static final AsciiString SHOULD_RATE_LIMIT = AsciiString.of("/" + RATE_LIMITS + "/ShouldRateLimit");
    private static final AsciiString CHECK = AsciiString.of("/grpc.health.v1.Health/Check");
    /** The last is the name under which envoyproxy/ratelimit reports its health. */
    private static final Set<String> SERVICES = Set.of("", RATE_LIMITS, "ratelimit");

    /** A parsed entry can be twenty times its bytes. */
    private static final int PARSED = 20;

    private final DomainLimiter limiter;
    private final Keys keys;
    private final Budget budget;
    private final LongConsumer latency;
    private final RequestLog log;

    enum Method {
        SHOULD_RATE_LIMIT,
        CHECK_HEALTH
    }

    record Admitted(Method method, KeyScope scope) {}

    /** One call's way back. All but {@code onLoop} are for the connection's own loop. */
    interface Caller {
        void onLoop(Runnable task);

        void answer(byte[] message);

        void refuse(Throwable failure);
    }

    GrpcService(Ration ration, Keys keys, Budget budget, Prometheus metrics) {
        this.limiter = ServerParts.limiter(ration.parts());
        this.log = ration.api().log();
        this.keys = keys;
        this.budget = budget;
        this.latency = metrics.timer("request", "operation", "envoy");
    }

    /** Judges a call by its headers, and throws its refusal. */
    Admitted admit(Http2Headers headers, boolean needsKey) {
        if (CHECK.contentEquals(headers.path())) {
            return new Admitted(Method.CHECK_HEALTH, KeyScope.UNLIMITED);
        }
        if (!SHOULD_RATE_LIMIT.contentEquals(headers.path())) {
            throw new Problem(Code.NO_ROUTE, "There is no method " + Problem.quote(String.valueOf(headers.path())));
        }
        if (needsKey) {
            Keys.Holder holder = keys.holder(Objects.toString(headers.get(HttpHeaderNames.AUTHORIZATION), null));
            if (!Route.ENVOY_JSON.admits(holder.role())) {
                throw new Problem(Code.FORBIDDEN, "ShouldRateLimit needs a service key");
            }
            return new Admitted(Method.SHOULD_RATE_LIMIT, holder.scope());
        }
        return new Admitted(Method.SHOULD_RATE_LIMIT, KeyScope.UNLIMITED);
    }

    void serve(Admitted admitted, CodedInputStream message, int bytes, Caller caller) {
        try {
            if (admitted.method() == Method.CHECK_HEALTH) {
                caller.answer(health(EnvoyProto.service(message)));
            } else {
                EnvoyCall call = EnvoyProto.call(message);
                admitted.scope().domain(call.domain());
                enter(call, (long) PARSED * bytes, caller);
            }
        } catch (IOException e) {
            caller.refuse(new Problem(Code.MALFORMED_REQUEST, "The message is not valid protobuf"));
        } catch (Problem problem) {
            caller.refuse(problem);
        }
    }

    /** A call is counted as its twin, {@code POST /json}, with the status that HTTP has for its problem. */
    void answered(@Nullable Problem problem, Trace trace) {
        log.answered(
                Route.ENVOY_JSON,
                problem == null ? 200 : Statuses.of(problem),
                problem == null ? null : problem.code().keyword(),
                trace);
    }

    private byte[] health(String service) {
        if (!SERVICES.contains(service)) {
            throw new Problem(Code.NO_SUBJECT, "There is no service " + Problem.quote(service));
        }
        return EnvoyProto.health(!budget.isDraining());
    }

    private void enter(EnvoyCall call, long held, Caller caller) {
        if (!budget.enter()) {
            throw budget.refusal();
        }
        long cost = held + call.descriptors().size() * Costs.RATE_CALL;
        HeapShare share = budget.forCost(cost);
        HeapShare.Room room = share.take(cost);
        if (room != null) {
            decide(call, room, caller);
        } else {
            share.await("grpc", cost, held, found -> caller.onLoop(() -> decide(call, found, caller)));
        }
    }

    private void decide(EnvoyCall call, HeapShare.@Nullable Room room, Caller caller) {
        if (room == null) {
            caller.refuse(budget.refusal());
            budget.leave();
            return;
        }
        long startedAt = System.nanoTime();
        Runnable done = () -> {
            latency.accept(System.nanoTime() - startedAt);
            room.release();
            budget.leave();
        };
        Steps.deferred(() -> limiter.decide(call))
                .map(Unchecked.function(EnvoyProto::answer))
                .subscribe()
                .with(
                        message -> caller.onLoop(() -> {
                            caller.answer(message);
                            done.run();
                        }),
                        failure -> caller.onLoop(() -> {
                            caller.refuse(failure);
                            done.run();
                        }));
    }
}
