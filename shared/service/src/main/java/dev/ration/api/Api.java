package dev.ration.api;

import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.metrics.Metrics;
import dev.ration.problem.Code;
import dev.ration.problem.Problem;
import dev.ration.wire.Route;
import io.smallrye.mutiny.Uni;
import java.util.EnumMap;
import java.util.Map;
import java.util.Set;
import java.util.function.LongConsumer;

/** The routes' handlers, behind one door that turns every failure into a problem reply. */
public final class Api {
    private static final Set<Route> READ_A_QUERY =
            Set.of(Route.RUN_JOB, Route.PUT_POLICIES, Route.PUT_SUBJECTS, Route.IMPORT);

    private final Map<Route, Served> routes = new EnumMap<>(Route.class);
    private final RequestLog log;

    private record Served(Handler handler, LongConsumer latency) {}

    public Api(Map<Route, Handler> handlers, Metrics metrics, Time time) {
        log = new RequestLog(metrics, time);
        handlers.forEach((route, handler) -> routes.put(
                route,
                new Served(
                        handler,
                        metrics.timer("request", "operation", route.operation().keyword()))));
    }

    /** Each edge tells it of its answers, also of those that it gives before a request gets this far. */
    public RequestLog log() {
        return log;
    }

    /** Never fails. */
    public Uni<Reply> serve(Request request) {
        Route route = request.route();
        Served served = routes.get(route);
        if (served == null) {
            return Steps.just(Reply.problem(new Problem(Code.NO_ROUTE, route.path() + " is not served here")));
        }
        long startedAt = System.nanoTime();
        Uni<Reply> reply;
        try {
            LimitedRoutes.mustAdmit(route, request.scope());
            // A setting that belongs in the body, such as force, must not pass unnoticed in the query.
            if (!request.rawQuery().isEmpty() && route.method().startsWith("P") && !READ_A_QUERY.contains(route)) {
                request.query();
            }
            reply = served.handler().handle(request);
        } catch (RuntimeException e) {
            reply = Steps.fail(e);
        }
        return reply.onItemOrFailure().transform((answer, failure) -> {
            served.latency().accept(System.nanoTime() - startedAt);
            return failure == null ? answer : Reply.problem(Reply.explain(failure, Trace.of(request.headers())));
        });
    }
}
