package dev.ration.client;

import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Works the backlog off on one daemon thread, which exists only while there is work. */
final class Reporter {
    private static final long EVERY_MILLIS = 1000;
    private static final int BATCH = 100;

    private final Backlog backlog;
    private final BacklogSender sender;
    private final ScheduledThreadPoolExecutor thread = Workers.timer("ration-reporter");
    private final AtomicBoolean dueLater = new AtomicBoolean();
    private final AtomicBoolean dueNow = new AtomicBoolean();
    private volatile boolean failing;

    Reporter(Backlog backlog, BacklogSender sender) {
        this.backlog = backlog;
        this.sender = sender;
    }

    void later() {
        schedule(dueLater, EVERY_MILLIS);
    }

    /** Does not hurry a service that is failing. */
    void soon() {
        if (!failing) {
            schedule(dueNow, 0);
        }
    }

    /** Waits until the backlog is empty. If it is not by then, logs what is left and throws, and goes on trying. */
    void finish(Duration patience) {
        if (backlog.size() == 0) {
            return;
        }
        schedule(dueNow, 0);
        try {
            backlog.awaitEmpty(patience.toMillis());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        Backlog.Round left = backlog.nextRound();
        // A hold that is not released expires.
        List<Object> owed = Stream.<Object>concat(
                        left.served().stream(), left.calls().stream().filter(call -> !call.isRelease()))
                .toList();
        if (!owed.isEmpty()) {
            owed.forEach(
                    report -> BacklogSender.LOG.log(System.Logger.Level.ERROR, "Not yet sent to Ration: " + report));
            throw new UnavailableException(
                    0, "Reports not sent to Ration, each of which is in the log: " + owed.size(), true);
        }
    }

    private void schedule(AtomicBoolean due, long delayMillis) {
        if (!due.get() && due.compareAndSet(false, true)) {
            var unused = thread.schedule(() -> run(due), delayMillis, TimeUnit.MILLISECONDS);
        }
    }

    private void run(AtomicBoolean due) {
        due.set(false);
        try {
            failing = !deliver(backlog.nextRound());
        } finally {
            if (backlog.size() > 0) {
                later();
            }
        }
    }

    /** Usage goes before calls, and a subject's calls keep their order: a free stops at 0, so it must not overtake. */
    private boolean deliver(Backlog.Round round) {
        for (int i = 0; i < round.served().size(); i += BATCH) {
            List<LocalUsage> batch =
                    round.served().subList(i, Math.min(i + BATCH, round.served().size()));
            attempt(() -> sender.deliver(batch, backlog::remove));
        }
        Set<String> stuck = round.served().stream()
                .filter(backlog::holds)
                .map(served -> served.demand().subject())
                .collect(Collectors.toCollection(HashSet::new));
        for (BacklogSender.Call call : round.calls()) {
            if (!stuck.contains(call.subject()) && attempt(() -> sender.deliver(call))) {
                backlog.remove(call);
            } else {
                stuck.add(call.subject());
            }
        }
        return stuck.isEmpty();
    }

    private boolean attempt(Runnable delivery) {
        try {
            delivery.run();
            return true;
        } catch (RuntimeException e) {
            if (!failing) {
                BacklogSender.LOG.log(System.Logger.Level.WARNING, "Reports to Ration will be sent again: " + e);
            }
            failing = true;
            return false;
        }
    }
}
