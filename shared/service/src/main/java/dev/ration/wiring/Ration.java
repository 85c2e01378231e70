package dev.ration.wiring;

import dev.ration.admin.ExpireJob;
import dev.ration.api.Api;
import dev.ration.api.Handler;
import dev.ration.api.Jobs;
import dev.ration.api.StoredKeys;
import dev.ration.envoy.Domains;
import dev.ration.jobs.Job;
import dev.ration.jobs.JobLog;
import dev.ration.jobs.LapseJob;
import dev.ration.quota.history.Rollover;
import dev.ration.wire.Operation;
import dev.ration.wire.Route;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The service, put together with no framework: the jobs and the routes of the operations that a process serves. */
public final class Ration implements AutoCloseable {
    private final Parts parts;
    private final Jobs jobs;
    private final Api api;

    /** @param starter answers {@code POST /jobs/{name}} where the jobs run in other processes */
    public Ration(Parts parts, List<JobModule> modules, @Nullable Handler starter) {
        this(parts, modules, starter, Map.of());
    }

    /** @param own the handlers of the routes that only a server has */
    public Ration(Parts parts, List<JobModule> modules, @Nullable Handler starter, Map<Route, Handler> own) {
        this.parts = parts;
        Map<Operation, Job> named = new EnumMap<>(Operation.class);
        for (Operation name : Operation.jobs()) {
            // Admin shows the backlog of each job.
            Job job = parts.serves(name) || parts.serves(Operation.ADMIN) ? job(name, parts, modules) : null;
            if (job != null) {
                named.put(name, job);
            }
        }
        jobs = new Jobs(named, new JobLog(parts.table(), parts.time()), parts.metrics());

        var routes = new Routes(parts, jobs, starter);
        Map<Route, Handler> handlers = new EnumMap<>(Route.class);
        handlers.putAll(own);
        for (Route route : Route.ofFunctions()) {
            if (parts.serves(route.operation())) {
                handlers.put(route, routes.handler(route));
            }
        }
        api = new Api(handlers, parts.metrics(), parts.time());
    }

    public Parts parts() {
        return parts;
    }

    public Jobs jobs() {
        return jobs;
    }

    public Api api() {
        return api;
    }

    @Override
    public void close() {
        parts.close();
    }

    private static @Nullable Job job(Operation name, Parts parts, List<JobModule> modules) {
        return switch (name) {
            case FLUSH -> parts.flush();
            case ROLLOVER ->
                new Rollover(
                        parts.table(),
                        parts.termsCache(),
                        parts.ledger().accounts(),
                        parts.flush(),
                        parts.ledger().reportIndex(),
                        parts.workers(),
                        parts.time(),
                        parts.settings().historyMillis);
            case EXPIRE -> expire(parts);
            default ->
                modules.stream()
                        .filter(module -> module.operation() == name)
                        .findAny()
                        .map(module -> module.build(parts))
                        .orElse(null);
        };
    }

    private static Job expire(Parts parts) {
        Domains.kindOfChange(parts.table(), parts.changes());
        StoredKeys.kindOfChange(parts.table(), parts.changes());
        var expire = new ExpireJob(
                parts.table(),
                parts.ledger(),
                Administration.of(parts).reviews(),
                parts.changes(),
                parts.rateRules(),
                parts.workers(),
                parts.time());
        return parts.settings().dynamoEndpoint == null ? expire : new LapseJob(expire, parts.table(), parts.time());
    }
}
