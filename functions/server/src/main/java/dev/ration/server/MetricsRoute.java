package dev.ration.server;

import dev.ration.api.Reply;
import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.job.JobLog;
import dev.ration.wiring.Base;
import dev.ration.wiring.Ration;
import io.smallrye.mutiny.Uni;
import io.smallrye.mutiny.infrastructure.Infrastructure;
import io.vertx.ext.web.Router;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Serves {@code /q/metrics}. A job's age comes from the table, so it is the same whichever process ran the job. */
@Singleton
class MetricsRoute {
    private final Prometheus metrics;
    private final Map<String, Long> succeededAtMillis = new ConcurrentHashMap<>();

    MetricsRoute(Prometheus metrics) {
        this.metrics = metrics;
    }

    void add(@Observes Router router, Ration ration) {
        Base base = ration.base();
        // Anyone may ask, so asking often must not cost reads. With the table down, the ages go on growing.
        Uni<Void> refreshed = Steps.ifPossible(Uni.createFrom()
                        .<List<JobLog.LastRun>>deferred(base.jobs()::lastRuns)
                        .invoke(this::remember))
                .memoize()
                .forFixedDuration(Duration.ofSeconds(1));
        router.get("/q/metrics")
                .handler(route -> refreshed
                        .emitOn(Infrastructure.getDefaultWorkerPool())
                        .map(nothing -> scrape(base.time().nowMillis()))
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
        return metrics.scrape();
    }
}
