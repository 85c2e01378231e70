package dev.ration.server;

import dev.ration.api.StoredKeys;
import dev.ration.api.Timetable;
import dev.ration.flow.Time;
import dev.ration.settings.Settings;
import dev.ration.wire.Operation;
import dev.ration.wiring.Ration;
import dev.ration.wiring.ServerParts;
import io.quarkus.runtime.StartupEvent;
import io.quarkus.scheduler.Scheduled;
import io.quarkus.scheduler.Scheduler;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;

/** Starts the jobs, the sending of rate activity and the reading of keys. A tick is skipped while the last one of its job is still at work. */
@Singleton
class Schedule {

    void start(@Observes StartupEvent event, Scheduler scheduler, Ration ration, Settings settings) {
        StoredKeys keys = ServerParts.keys(ration.parts());
        // The scheduler's ticks are a second apart at least.
        ration.parts()
                .vertx()
                .setPeriodic(
                        StoredKeys.REFRESH_MILLIS,
                        timer -> keys.refresh().subscribe().with(done -> {}));
        scheduler
                .newJob("rate-activity")
                .setInterval("1s")
                .setConcurrentExecution(Scheduled.ConcurrentExecution.SKIP)
                .setAsyncTask(execution -> ration.parts().rateActivity().send())
                .schedule();
        if (settings.schedule == Settings.Switch.ON) {
            var timetable = new Timetable(ration.jobs(), ration.parts().time());
            Operation.jobs()
                    .forEach(job -> scheduler
                            .newJob(job.keyword())
                            .setInterval(Timetable.tickMillis(job) / Time.SECOND + "s")
                            .setConcurrentExecution(Scheduled.ConcurrentExecution.SKIP)
                            .setAsyncTask(execution -> timetable.tick(job))
                            .schedule());
        }
    }
}
