package dev.ration.reconcile;

import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.problem.Outage;
import dev.ration.terms.Resource;
import io.smallrye.mutiny.Uni;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Takes a run one step on, and from each phase to the next. */
record Phases(FirstPass firstPass, SecondPass secondPass, Tuning tuning, Time time) {
    /** The round that ends a first pass, and six more. A drift that is still unclear then waits for the next run. */
    private static final int MOST_ROUNDS = 7;

    Uni<Void> step(RunProgress run, Map<String, Resource> levels) {
        return switch (run.phase) {
            case TIDY -> atEnd(firstPass.tidy(run), () -> run.enter(RunProgress.Phase.SOURCE));
            case SOURCE -> atEnd(firstPass.walkSource(run, levels), () -> sourceWalked(run));
            case ACCOUNTS -> atEnd(firstPass.walkAccounts(run, levels), () -> startSecondPass(run));
            case WEIGH -> atEnd(secondPass.weigh(run, levels), () -> weighed(run));
            case CORRECT ->
                atEnd(secondPass.correct(run, levels, run.approved || excess(run, true) == null), () -> corrected(run));
            case WAITING, HELD_BACK, DONE -> Steps.done();
        };
    }

    static void startSecondPass(RunProgress run) {
        run.totals.clear(RunTotals.Of.DROP, RunTotals.Of.LATER_DROP);
        recount(run, RunProgress.Phase.WEIGH);
    }

    private static void sourceWalked(RunProgress run) {
        if (run.totals.resources(RunTotals.Of.MENTIONS).isEmpty()) {
            throw Outage.lasting(
                    run.skipped == null ? "The source is empty" : "The source has no usable row. " + run.skipped);
        }
        run.enter(RunProgress.Phase.ACCOUNTS);
    }

    private void weighed(RunProgress run) {
        String excess = excess(run, run.dryRun);
        if (run.dryRun) {
            run.stop = excess == null ? null : excess + ", so a real run would be held back";
            end(run);
        } else if (excess != null && !run.approved) {
            run.stop = excess + ", so none was made. Check the source; if it is right, run again with approve";
            run.enter(RunProgress.Phase.HELD_BACK);
        } else {
            run.dueAtMillis = 0;
            recount(run, RunProgress.Phase.CORRECT);
        }
    }

    private void corrected(RunProgress run) {
        // An approval covers one round of lowering, not whatever goes wrong with the source afterwards.
        run.approved &= run.totals.resources(RunTotals.Of.DROP).isEmpty();
        if (run.totals.get(RunTotals.Of.PENDING) == 0 || ++run.rounds >= MOST_ROUNDS) {
            end(run);
        } else {
            run.enter(RunProgress.Phase.WAITING);
        }
    }

    private void end(RunProgress run) {
        run.endedAtMillis = time.nowMillis();
        run.enter(RunProgress.Phase.DONE);
    }

    /** Raises do not offset what is lowered: a view that renames every subject would otherwise pass. */
    private @Nullable String excess(RunProgress run, boolean withLater) {
        for (String resource : run.totals.resources(RunTotals.Of.MENTIONS)) {
            double drop = (double) run.totals.get(RunTotals.Of.DROP, resource)
                    + (withLater ? run.totals.get(RunTotals.Of.LATER_DROP, resource) : 0);
            double percent = Math.min(100, 100 * drop / Math.max(1, run.totals.get(RunTotals.Of.USAGE, resource)));
            if (percent > tuning.maxDropPercent()) {
                return String.format(
                        Locale.ROOT,
                        "The corrections would take %.1f%% off all usage of %s, and the most allowed is %.1f%%",
                        percent,
                        resource,
                        tuning.maxDropPercent());
            }
        }
        return null;
    }

    private static void recount(RunProgress run, RunProgress.Phase pass) {
        run.totals.clear(RunTotals.Of.DRIFTS, RunTotals.Of.CORRECTED, RunTotals.Of.PENDING);
        run.enter(pass);
    }

    private static Uni<Void> atEnd(Uni<Boolean> page, Runnable next) {
        return page.invoke(more -> {
                    if (!more) {
                        next.run();
                    }
                })
                .replaceWithVoid();
    }
}
