package dev.ration.reconcile;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.ration.flow.Ids;
import dev.ration.flow.Lists;
import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.problem.Problem;
import dev.ration.quota.account.AccountKey;
import dev.ration.terms.Resource;
import io.smallrye.mutiny.Uni;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongConsumer;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * The second half of a run: sights each pending drift again, once to weigh what the corrections would take off and
 * once to make them. Each method does one page of drifts, and says whether there is more.
 */
record SecondPass(
        LevelAccounts levelAccounts,
        DriftFinder finder,
        Drifts drifts,
        Tuning tuning,
        Time time,
        RandomGenerator random,
        LongConsumer corrections) {
    private static final System.Logger LOG = System.getLogger(SecondPass.class.getName());

    /** A drift on which a correction was just made. {@code quiet} means that nothing else had moved either side. */
    private record Made(Drift drift, boolean quiet) {}

    /** Every drift that may lower usage is weighed, young or old, or a broken view could pass the stop in pieces. */
    Uni<Boolean> weigh(RunProgress run, Map<String, Resource> levels) {
        return drifts.nextPage(run, page -> {
            run.count(page);
            List<Drift> ripe = new ArrayList<>();
            for (Drift drift : page) {
                String resource = drift.account().resource();
                if (lowers(drift) && FirstPass.mentioned(resource, run, levels)) {
                    if (isRipe(drift) && !run.dryRun) {
                        ripe.add(drift);
                    } else {
                        run.totals.add(
                                RunTotals.Of.LATER_DROP,
                                resource,
                                -drift.sighting().high());
                    }
                }
            }
            return sight(ripe).invoke(seen -> {
                for (Drift drift : ripe) {
                    Sighting second = seen.get(drift.account());
                    long certain = second == null ? 0 : second.certainSince(drift.sighting());
                    if (certain < 0) {
                        run.totals.add(RunTotals.Of.DROP, drift.account().resource(), -certain);
                    }
                }
            });
        });
    }

    /** {@code mayLower} is false while what is too young to weigh could yet tip the run over the safety stop. */
    Uni<Boolean> correct(RunProgress run, Map<String, Resource> levels, boolean mayLower) {
        return drifts.nextPage(run, page -> {
            Map<AccountKey, Drift> outcome = new ConcurrentHashMap<>();
            page.forEach(drift -> outcome.put(drift.account(), drift));
            List<Drift> due = Lists.filter(
                    page,
                    drift -> drift.pending()
                            && (drift.applying() != 0 || (isRipe(drift) && (mayLower || !lowers(drift)))));
            var work = new Work(run, levels, outcome);
            return work.sightIfMentioned(due)
                    .chain(seen -> Steps.found(due, drift -> work.decide(drift, seen.get(drift.account()))))
                    .chain(work::lookAgain)
                    .invoke(() -> {
                        run.count(List.copyOf(outcome.values()));
                        outcome.values().stream()
                                .filter(Drift::pending)
                                .forEach(drift -> run.dueAtMillis = Math.max(run.dueAtMillis, ripeAt(drift)));
                    });
        });
    }

    private Uni<Map<AccountKey, Sighting>> sight(List<Drift> some) {
        return finder.sight(Lists.map(some, Drift::account));
    }

    private boolean isRipe(Drift drift) {
        return ripeAt(drift) <= time.nowMillis();
    }

    private long ripeAt(Drift drift) {
        return drift.sighting().atMillis() + tuning.settleMillis();
    }

    private static boolean lowers(Drift drift) {
        return drift.pending() && drift.applying() == 0 && drift.sighting().high() < 0;
    }

    /** The corrections of one page. {@code outcome} follows what is stored. */
    private final class Work {
        private final RunProgress run;
        private final Map<String, Resource> levels;
        private final Map<AccountKey, Drift> outcome;

        Work(RunProgress run, Map<String, Resource> levels, Map<AccountKey, Drift> outcome) {
            this.run = run;
            this.levels = levels;
            this.outcome = outcome;
        }

        Uni<Map<AccountKey, Sighting>> sightIfMentioned(List<Drift> some) {
            return sight(Lists.filter(
                    some, drift -> FirstPass.mentioned(drift.account().resource(), run, levels)));
        }

        /** A correction is stored before it is made, so that whoever finds it later makes that one and no other. */
        Uni<Optional<Made>> decide(Drift drift, @Nullable Sighting second) {
            if (drift.applying() != 0) {
                return apply(new Made(drift, false));
            }
            long certain = second == null || agrees(drift, second) ? 0 : second.certainSince(drift.sighting());
            if (second == null || certain == 0) {
                return follow(drift, second, drift.corrected() == 0 || (second != null && second.isSharp()))
                        .replaceWith(Optional.empty());
            }
            Drift decided = drift.deciding(second, certain, run.silent);
            return drifts.replace(drift, decided)
                    .chain(ours ->
                            ours ? apply(new Made(decided, second.wasQuietSince(drift.sighting()))) : Steps.nothing());
        }

        /** On a busy account a correction is checked by a further sighting: a free may have met a level still at 0. */
        Uni<Void> lookAgain(List<Made> made) {
            return sightIfMentioned(Lists.map(made, Made::drift))
                    .chain(seen -> Steps.each(made, one -> {
                        Sighting third = seen.get(one.drift().account());
                        return follow(one.drift(), third, one.quiet() && third != null && third.isSharp());
                    }));
        }

        private Uni<Optional<Made>> apply(Made made) {
            Drift drift = made.drift();
            return levelAccounts
                    .correct(drift)
                    .map(done -> {
                        corrections.accept(1);
                        run.totals.add(RunTotals.Of.USAGE, drift.account().resource(), drift.applying());
                        return Optional.of(made);
                    })
                    .onFailure(Problem.class)
                    .recoverWithItem(refusal -> {
                        LOG.log(
                                System.Logger.Level.WARNING,
                                "A correction is put off: " + refusal.code().keyword());
                        return Optional.empty();
                    });
        }

        /** Moves a drift on to its latest sighting. One that has gone by itself leaves no trace. */
        private Uni<?> follow(Drift drift, @Nullable Sighting latest, boolean mayClose) {
            boolean pending = latest != null && !(mayClose && agrees(drift, latest));
            Drift next = drift.seenAgain(
                    Ids.draw(random), requireNonNullElse(latest, drift.sighting()), pending, run.silent);
            return pending || next.corrected() != 0
                    ? drifts.replace(drift, next).invoke(() -> outcome.put(drift.account(), next))
                    : drifts.remove(drift).invoke(() -> outcome.remove(drift.account()));
        }

        private boolean agrees(Drift drift, Sighting sighting) {
            Resource resource = requireNonNull(levels.get(drift.account().resource()));
            return tuning.threshold().tolerates(sighting.source(), sighting.own(), resource.unit());
        }
    }
}
