package dev.ration.reconcile;

import static java.util.Objects.requireNonNull;

import dev.ration.flow.Ids;
import dev.ration.flow.Lists;
import dev.ration.flow.Steps;
import dev.ration.problem.Problem;
import dev.ration.quota.account.AccountKey;
import dev.ration.table.Item;
import dev.ration.table.TableKeys;
import dev.ration.terms.Resource;
import dev.ration.terms.subject.Subject;
import dev.ration.value.Amounts;
import io.smallrye.mutiny.Uni;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;

/**
 * The first half of a run: walks the source, then the accounts (for those that have usage but no rows), and records a
 * first sighting of each drift. It changes no usage. Each method does one page, and says whether there is more.
 */
record FirstPass(
        Source source,
        LevelAccounts levelAccounts,
        DriftFinder finder,
        Drifts drifts,
        Tuning tuning,
        RandomGenerator random) {
    /** Large, because a source with no index on its subjects is read through for every page. */
    private static final int SUMS = 5000;

    private static final int SCANS = 20;

    /** What the last real run left pending stays, with its sighting. */
    Uni<Boolean> tidy(RunProgress run) {
        return drifts.nextPage(run, page -> Steps.each(page, drift -> run.dryRun || !drift.pending(), drifts::remove));
    }

    Uni<Boolean> walkSource(RunProgress run, Map<String, Resource> levels) {
        Item place = run.place();
        TableKeys.Parts after = TableKeys.sourceRowOf(place == null ? TableKeys.sourcePlace("", "") : place.key());
        return source.page(after.subject(), after.resource(), SUMS).chain(page -> {
            Map<AccountKey, Long> sums = usable(page, run, levels);
            List<AccountKey> accounts = List.copyOf(sums.keySet());
            Source.Sum last = page.size() < SUMS ? null : page.get(SUMS - 1);
            return Steps.inTurn(
                            Lists.batches(accounts, DriftFinder.BATCH),
                            batch -> levelAccounts.shares(batch).chain(shares -> {
                                Map<AccountKey, OwnShare> read = new LinkedHashMap<>();
                                IntStream.range(0, batch.size()).forEach(i -> read.put(batch.get(i), shares.get(i)));
                                return record(read, sums, run, levels);
                            }))
                    .map(done -> run.moveTo(
                            last == null
                                    ? null
                                    : Item.missing(TableKeys.sourcePlace(last.subject(), last.resource()))));
        });
    }

    Uni<Boolean> walkAccounts(RunProgress run, Map<String, Resource> levels) {
        Map<AccountKey, OwnShare> found = new ConcurrentHashMap<>();
        var scans = new AtomicInteger();
        // Most of the table is not accounts, so several of its pages share one question to the source.
        return Steps.repeat(() -> levelAccounts
                        .scan(run.place(), (account, share) -> {
                            if (share.own() > 0 && mentioned(account.resource(), run, levels)) {
                                found.put(account, share);
                                run.totals.add(RunTotals.Of.USAGE, account.resource(), share.own());
                            }
                        })
                        .map(page -> run.moveTo(page.last())
                                && found.size() < DriftFinder.BATCH
                                && scans.incrementAndGet() < SCANS))
                .chain(() -> finder.sums(List.copyOf(found.keySet())))
                .chain(sums -> record(found, sums, run, levels))
                .map(done -> run.place() != null);
    }

    static boolean mentioned(String resource, RunProgress run, Map<String, Resource> levels) {
        return levels.containsKey(resource) && run.totals.get(RunTotals.Of.MENTIONS, resource) > 0;
    }

    /** The two sides were read at different times, so a difference between them only earns a proper sighting. */
    private Uni<Void> record(
            Map<AccountKey, OwnShare> shares,
            Map<AccountKey, Long> sums,
            RunProgress run,
            Map<String, Resource> levels) {
        List<AccountKey> suspects = shares.entrySet().stream()
                .filter(share -> differ(
                        share.getKey(),
                        sums.getOrDefault(share.getKey(), share.getValue().own()),
                        share.getValue().own(),
                        levels))
                .map(Map.Entry::getKey)
                .toList();
        return drifts.find(suspects)
                .chain(known -> finder.sight(Lists.filter(
                                suspects,
                                account -> !known.containsKey(account)
                                        || !known.get(account).pending()))
                        .chain(sightings -> Steps.each(List.copyOf(sightings.entrySet()), seen -> {
                            AccountKey account = seen.getKey();
                            Sighting sighting = seen.getValue();
                            Drift earlier = known.get(account);
                            long corrected = earlier == null ? 0 : earlier.corrected();
                            return differ(account, sighting.source(), sighting.own(), levels)
                                    ? drifts.replace(
                                            earlier,
                                            new Drift(
                                                    account,
                                                    Ids.draw(random),
                                                    sighting,
                                                    0,
                                                    corrected,
                                                    true,
                                                    run.silent))
                                    : Steps.done();
                        })));
    }

    private boolean differ(AccountKey account, long sum, long own, Map<String, Resource> levels) {
        return !tuning.threshold()
                .tolerates(
                        sum, own, requireNonNull(levels.get(account.resource())).unit());
    }

    private static Map<AccountKey, Long> usable(List<Source.Sum> page, RunProgress run, Map<String, Resource> levels) {
        Map<AccountKey, Long> sums = new LinkedHashMap<>();
        for (Source.Sum sum : page) {
            run.totals.add(RunTotals.Of.SUMS, 1);
            String field = "resource";
            try {
                if (!levels.containsKey(sum.resource())) {
                    throw Problem.invalid("must be a level that has a policy, not " + Problem.quote(sum.resource()));
                }
                field = "subject";
                Subject subject = Subject.parse(sum.subject());
                field = "the sum of amount";
                sums.put(AccountKey.level(subject, sum.resource()), Amounts.of(sum.amount()));
                run.totals.add(RunTotals.Of.MENTIONS, sum.resource(), 1);
            } catch (Problem problem) {
                run.totals.add(RunTotals.Of.SKIPPED, 1);
                if (run.skipped == null) {
                    run.skipped = "Some rows were skipped, the first because " + field + " " + problem.detail();
                }
            }
        }
        return sums;
    }
}
