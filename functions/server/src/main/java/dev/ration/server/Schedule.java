package dev.ration.server;

import dev.ration.flow.Time;
import dev.ration.job.Job;
import dev.ration.problem.Outage;
import dev.ration.problem.Problem;
import dev.ration.value.Texts;
import dev.ration.wire.Operation;
import dev.ration.wiring.Base;
import dev.ration.wiring.Ration;
import io.quarkus.runtime.StartupEvent;
import io.quarkus.scheduler.Scheduled;
import io.quarkus.scheduler.Scheduler;
import io.smallrye.mutiny.Uni;
import jakarta.annotation.Priority;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;

/** Starts the jobs. A job never overlaps itself here; between servers it may, which every job allows for. */
@Singleton
class Schedule {
    private static final System.Logger LOG = System.getLogger(Schedule.class.getName());
    private static final int AFTER_THE_OTHER_MODULES = 5000;

    private enum Switch {
        ON,
        OFF
    }

    private final Base base;

    Schedule(Ration ration) {
        base = ration.base();
    }

    void start(@Observes @Priority(AFTER_THE_OTHER_MODULES) StartupEvent event, Scheduler scheduler) {
        if (base.settings().get("RATION_SCHEDULE", text -> Texts.keyword(Switch.values(), text), "on") == Switch.ON) {
            Operation.jobs()
                    .forEach(job -> scheduler
                            .newJob(job.keyword())
                            .setInterval(interval(job))
                            .setConcurrentExecution(Scheduled.ConcurrentExecution.SKIP)
                            .setAsyncTask(execution -> run(job))
                            .schedule());
        }
    }

    private static String interval(Operation job) {
        return switch (job) {
            case NOTIFY -> "5s";
            case EXPIRE -> "15s";
            default -> "60s";
        };
    }

    private Uni<Void> run(Operation job) {
        return base.jobs()
                .run(job, Job.Run.scheduled(base.time().nowMillis() + 50 * Time.SECOND))
                .replaceWithVoid()
                .onFailure(failure -> failure instanceof Outage || failure instanceof Problem)
                .recoverWithItem(failure -> {
                    LOG.log(
                            System.Logger.Level.WARNING,
                            "The job " + job.keyword() + " failed: " + failure.getMessage());
                    return null;
                });
    }
}
