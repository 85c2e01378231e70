package dev.ration.server;

import dev.ration.api.Jobs;
import dev.ration.api.Reply;
import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.jobs.JobLog;
import dev.ration.wire.Operation;
import dev.ration.wiring.Ration;
import io.smallrye.mutiny.Uni;
import io.smallrye.mutiny.infrastructure.Infrastructure;
import io.vertx.ext.web.Router;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Provider;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Serves {@code /q/metrics}. A job's ages come from the stores, so they are the same whichever process ran the job. */
@Singleton
class MetricsRoute {
    private static final Duration PATIENCE = Duration.ofSeconds(3);

    private final Prometheus metrics;
    private final Map<String, Long> succeededAtMillis = new ConcurrentHashMap<>();
    private final Map<String, Long> oldestDueMillis = new ConcurrentHashMap<>();

    MetricsRoute(Prometheus metrics) {
        this.metrics = metrics;
    }

    /** The router is laid out before Quarkus has started the mailer and Hibernate, which Ration is built on. */
    void add(@Observes Router router, Provider<Ration> ration) {
        Time time = Time.system();
        // Anyone may ask, so asking often must not cost reads. With a store slow or down, the ages go on growing.
        Uni<Void> refreshed = Steps.ifPossible(Steps.deferred(
                                () -> ration.get().jobs().lastRuns())
                        .invoke(this::remember)
                        .chain(runs -> ration.get().jobs().oldestDueMillis(Operation.jobs(), runs, time.nowMillis()))
                        .invoke(oldestDueMillis::putAll))
                .memoize()
                .forFixedDuration(Duration.ofSeconds(1))
                .ifNoItem()
                .after(PATIENCE)
                .recoverWithUni(Steps.done());
        router.get("/q/metrics")
                .handler(route -> (route.queryParam("jobs").contains("false") ? Steps.done() : refreshed)
                        .emitOn(Infrastructure.getDefaultWorkerPool())
                        .map(nothing -> scrape(time.nowMillis()))
                        .subscribe()
                        .with(reply -> Replies.send(route.request(), reply), route::fail));
    }

    private void remember(List<JobLog.LastRun> runs) {
        runs.stream()
                .filter(run -> run.succeededAtMillis() > 0)
                .forEach(run -> succeededAtMillis.put(run.name(), run.succeededAtMillis()));
    }

    private Reply scrape(long nowMillis) {
        succeededAtMillis.forEach((job, atMillis) ->
                metrics.gauge("job_age_seconds", "job", job).accept((nowMillis - atMillis) / Time.SECOND));
        oldestDueMillis.forEach((job, atMillis) ->
                metrics.gauge("job_backlog_seconds", "job", job).accept(Jobs.backlogSeconds(atMillis, nowMillis)));
        return metrics.scrape();
    }
}
