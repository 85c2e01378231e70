package dev.ration.reconcile;

import dev.ration.table.Item;
import dev.ration.table.Key;
import dev.ration.table.Table;
import dev.ration.table.TableKeys;
import dev.ration.value.Texts;
import io.smallrye.mutiny.Uni;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The last real run and the last dry run, as reports show them. */
public record Runs(Table table) {
    private static final List<Key> KEYS = List.of(TableKeys.reconciliation(false), TableKeys.reconciliation(true));

    public enum State {
        RUNNING,
        WAITING,
        HELD_BACK,
        FAILED,
        DONE
    }

    /** An instant that does not apply is 0. */
    public record Summary(
            State state,
            boolean dryRun,
            boolean silent,
            long startedAtMillis,
            long endedAtMillis,
            long nextSightingAtMillis,
            Map<String, Long> counts,
            @Nullable String detail) {}

    /** The run that last looked at everything, of one kind if one is asked for. */
    public Uni<Optional<Summary>> last(@Nullable Boolean dryRun) {
        return both().map(runs -> runs.stream()
                .filter(run -> run.startedAtMillis != 0 && (dryRun == null || dryRun == run.dryRun))
                .max(Comparator.comparingLong(run -> run.surveyedAtMillis))
                .map(Runs::summary));
    }

    /** The real run, then the dry one. */
    Uni<List<RunProgress>> both() {
        return table.getAll(KEYS).map(items -> List.of(read(items.get(0), false), read(items.get(1), true)));
    }

    static RunProgress read(Item item, boolean dryRun) {
        return item.read(stored -> new RunProgress(stored, dryRun));
    }

    static Summary summary(RunProgress run) {
        State state = run.failed
                ? State.FAILED
                : switch (run.phase) {
                    case WAITING -> State.WAITING;
                    case HELD_BACK -> State.HELD_BACK;
                    case DONE -> State.DONE;
                    default -> State.RUNNING;
                };
        long next = state == State.WAITING ? run.dueAtMillis : 0;
        boolean left = state == State.DONE && !run.dryRun && run.totals.get(RunTotals.Of.PENDING) > 0;
        String detail = Stream.of(
                        run.stop,
                        next == 0 ? null : "The pending drifts are looked at again from " + Texts.instant(next),
                        left ? "The pending drifts could be work in flight, and are left for the next run" : null,
                        run.skipped)
                .filter(Objects::nonNull)
                .collect(Collectors.joining(". "));
        return new Summary(
                state,
                run.dryRun,
                run.silent,
                run.startedAtMillis,
                run.endedAtMillis,
                next,
                run.totals.counts(),
                detail.isEmpty() ? null : detail);
    }
}
