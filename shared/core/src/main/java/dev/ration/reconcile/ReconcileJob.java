package dev.ration.reconcile;

import static java.util.Objects.requireNonNull;

import dev.ration.flow.Ids;
import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.jobs.Job;
import dev.ration.jobs.Lease;
import dev.ration.metrics.Metrics;
import dev.ration.problem.Code;
import dev.ration.problem.Outage;
import dev.ration.problem.Problem;
import dev.ration.table.Table;
import dev.ration.table.TableKeys;
import io.smallrye.mutiny.Uni;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.LongConsumer;
import java.util.random.RandomGenerator;

/** Decides when reconciliation has something to do, and does it step by step until the deadline. */
public final class ReconcileJob implements Job {
    public static final Job OFF =
            run -> Steps.just(new Report(Status.OFF, Map.of(), "Reconciliation is off: RATION_SOURCE_URL is not set"));

    private static final long RETRY_MILLIS = 5 * Time.MINUTE;
    private static final long POLL_MILLIS = 200;

    /** Longer than any step. */
    private static final long LEASE_MILLIS = 3 * Time.MINUTE;

    private final Table table;
    private final LevelAccounts levelAccounts;
    private final Tuning tuning;
    private final Time time;
    private final RandomGenerator random;
    private final Runs runs;
    private final Phases real;
    private final Phases dry;
    private final LongConsumer heldBack;
    private final LongConsumer drifts;

    public ReconcileJob(
            Source source,
            LevelAccounts levelAccounts,
            Table table,
            Tuning tuning,
            Time time,
            RandomGenerator random,
            Metrics metrics) {
        this.table = table;
        this.levelAccounts = levelAccounts;
        this.tuning = tuning;
        this.time = time;
        this.random = random;
        runs = new Runs(table);
        var finder = new DriftFinder(source, levelAccounts, time);
        LongConsumer corrections = metrics.counter("reconcile_corrections");
        Function<Drifts, Phases> phases = found -> new Phases(
                new FirstPass(source, levelAccounts, finder, found, tuning, random),
                new SecondPass(levelAccounts, finder, found, tuning, time, random, corrections),
                tuning,
                time);
        real = phases.apply(new Drifts(table, false));
        dry = phases.apply(new Drifts(table, true));
        heldBack = metrics.gauge("reconcile_held_back");
        drifts = metrics.gauge("reconcile_drifts");
    }

    @Override
    public Uni<Report> run(Run asked) {
        return runs.both().chain(both -> {
            measure(both.get(0));
            if (!asked.scheduled()) {
                return whenFree(asked);
            }
            return both.stream()
                    .filter(run -> isNightlyDue(run) || isDue(run))
                    .findFirst()
                    .map(run -> tryRun(asked, run.dryRun))
                    .orElseGet(() -> Steps.nothing())
                    .map(report -> report.orElse(new Report(Status.IDLE, Map.of(), null)));
        });
    }

    /** A request has flags that must not be lost, so it waits for the process that is at work. */
    private Uni<Report> whenFree(Run asked) {
        long patience = Math.min(asked.deadlineMillis(), time.nowMillis() + LEASE_MILLIS + Time.SECOND);
        var report = new AtomicReference<>(Optional.<Report>empty());
        return Steps.repeat(() -> tryRun(asked, asked.dryRun())
                        .invoke(report::set)
                        .chain(ran -> ran.isPresent() || time.nowMillis() >= patience
                                ? Steps.just(false)
                                : time.pause(POLL_MILLIS).replaceWith(true)))
                .map(done -> requireNonNull(report.get())
                        .orElseThrow(() ->
                                new Problem(Code.IN_PROGRESS, "Another process is reconciling; ask again later")));
    }

    private Uni<Optional<Report>> tryRun(Run asked, boolean dryRun) {
        return Lease.take(table, time, TableKeys.reconciliation(dryRun), Ids.draw(random), LEASE_MILLIS)
                .chain(taken -> taken.isEmpty()
                        ? Steps.nothing()
                        : Steps.deferred(() -> work(taken.get(), asked, dryRun))
                                .eventually(() -> Steps.ifPossible(taken.get().release()))
                                .map(Optional::of));
    }

    private Uni<Report> work(Lease lease, Run asked, boolean dryRun) {
        RunProgress run = Runs.read(lease.stored(), dryRun);
        if (asked.scheduled() ? isNightlyDue(run) : isAtRest(run)) {
            run.firstPass(time.nowMillis());
        } else if (asked.scheduled() && !isDue(run)) {
            return Steps.just(new Report(Status.IDLE, Map.of(), null));
        } else if (run.phase == RunProgress.Phase.WAITING) {
            Phases.startSecondPass(run);
        }
        run.silent |= asked.silent();
        run.approved |= asked.approve();
        run.stop = null;
        run.failed = false;
        return Steps.repeat(() -> lease.save(run.writeTo(lease.stored()))
                        .chain(ours -> ours && run.phase.isWork() && time.nowMillis() < asked.deadlineMillis()
                                ? levelAccounts
                                        .levels()
                                        .chain(levels -> (dryRun ? dry : real).step(run, levels))
                                        .replaceWith(true)
                                : Steps.just(false)))
                .replaceWith(run)
                .onFailure(Outage.class)
                .recoverWithUni(outage -> fail(lease, dryRun, outage))
                .invoke(this::measure)
                .map(ReconcileJob::report);
    }

    /** Goes back to the last step that was saved, from which a later run goes on. An approval does not outlast this. */
    private Uni<RunProgress> fail(Lease lease, boolean dryRun, Outage outage) {
        RunProgress run = Runs.read(lease.stored(), dryRun);
        run.failed = true;
        run.approved = false;
        run.stop = outage.getMessage();
        run.dueAtMillis = time.nowMillis() + (Outage.isPassing(outage) ? 0 : RETRY_MILLIS);
        if (dryRun) {
            run.enter(RunProgress.Phase.DONE);
        }
        return lease.save(run.writeTo(lease.stored())).replaceWith(run);
    }

    private static boolean isAtRest(RunProgress run) {
        return !run.phase.isWork() || run.failed;
    }

    private boolean isDue(RunProgress run) {
        boolean paused = run.phase == RunProgress.Phase.WAITING || (run.failed && run.phase.isWork());
        return paused ? run.dueAtMillis <= time.nowMillis() : run.phase.isWork();
    }

    /** A night that was missed is made up for, but a first start by day sets nothing off. */
    private boolean isNightlyDue(RunProgress run) {
        long now = time.nowMillis();
        long nightly = tuning.lastNightlyMillis(now);
        return !run.dryRun
                && isAtRest(run)
                && nightly > run.surveyedAtMillis
                && (run.surveyedAtMillis != 0 || now - nightly < Time.HOUR);
    }

    private void measure(RunProgress run) {
        if (!run.dryRun) {
            heldBack.accept(run.phase == RunProgress.Phase.HELD_BACK ? 1 : 0);
            drifts.accept(run.totals.get(RunTotals.Of.DRIFTS));
        }
    }

    private static Report report(RunProgress run) {
        Runs.Summary summary = Runs.summary(run);
        Status status = switch (summary.state()) {
            case RUNNING, WAITING -> Status.PARTIAL;
            case HELD_BACK -> Status.HELD_BACK;
            case FAILED -> Status.FAILED;
            case DONE -> Status.DONE;
        };
        return new Report(status, summary.counts(), summary.detail());
    }
}
