package dev.ration.admin;

import static java.util.Objects.requireNonNull;

import dev.ration.audit.Audit;
import dev.ration.flow.Lists;
import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.problem.Code;
import dev.ration.problem.Problem;
import dev.ration.quota.Correction;
import dev.ration.quota.Quotas;
import dev.ration.quota.account.Account;
import dev.ration.quota.account.AccountKey;
import dev.ration.quota.exact.FirstCharges;
import dev.ration.quota.exact.Ledger;
import dev.ration.terms.Chain;
import dev.ration.terms.Terms;
import dev.ration.terms.TermsCache;
import dev.ration.terms.cache.Cached;
import dev.ration.terms.subject.Subject;
import io.smallrye.mutiny.Uni;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Sets the usage of an import's subjects, silently. New accounts are charged together, and the others corrected. */
public record UsageImport(TermsCache termsCache, Ledger ledger, Quotas quotas, Audit audit, Time time) {
    private static final int READ_AT_ONCE = 128;
    private static final int GROUPS_AT_ONCE = 16;

    private record Figure(Imported row, Chain chain, long used) {}

    private record Differing(Figure figure, boolean isFirst) {}

    /** Refuses a resource that no policy has defined. */
    Uni<?> check(List<Imported> rows) {
        return termsCache.policySet(Cached.TO_REFUSE_MILLIS).invoke(policySet -> {
            for (Imported row : rows) {
                for (String resource : row.usage().keySet()) {
                    if (!policySet.resources().containsKey(resource)) {
                        throw new Problem(Code.NO_POLICY, "is not a resource that has a policy")
                                .at(row.path() + ".usage." + resource);
                    }
                }
            }
        });
    }

    Uni<Void> load(String actor, List<Imported> rows) {
        List<String> resources = rows.stream()
                .flatMap(row -> row.usage().keySet().stream())
                .distinct()
                .sorted()
                .toList();
        return Steps.inTurn(
                resources,
                resource -> Steps.all(
                                Lists.filter(rows, row -> row.usage().containsKey(resource)),
                                READ_AT_ONCE,
                                row -> figure(row, resource))
                        .chain(figures -> Steps.inTurn(deepestFirst(figures), level -> set(actor, level))));
    }

    /** How many ancestors the subject has. The row must have some usage. */
    Uni<Integer> depth(Imported row) {
        return figure(row, row.usage().keySet().iterator().next())
                .map(figure -> figure.chain().terms().size() - 1);
    }

    private Uni<Figure> figure(Imported row, String resource) {
        return termsCache
                .chain(row.subject(), resource, time.nowMillis(), Cached.TO_REFUSE_MILLIS)
                .map(chain -> new Figure(row, chain, requireNonNull(row.usage().get(resource))));
    }

    /** A parent's usage includes its members', so theirs is set before it. */
    private static List<List<Figure>> deepestFirst(List<Figure> figures) {
        return List.copyOf(figures.stream()
                .collect(Collectors.groupingBy(
                        figure -> -figure.chain().terms().size(), TreeMap::new, Collectors.toList()))
                .values());
    }

    private Uni<Void> set(String actor, List<Figure> figures) {
        return Steps.found(figures, READ_AT_ONCE, this::compare).chain(differing -> {
            List<Figure> firsts = differing.stream()
                    .filter(Differing::isFirst)
                    .map(Differing::figure)
                    .toList();
            return chargeFirsts(actor, firsts)
                    .chain(charged -> correct(
                            actor,
                            differing.stream()
                                    .map(Differing::figure)
                                    .filter(figure ->
                                            !charged.contains(figure.row().subject()))
                                    .toList()));
        });
    }

    /** Empty if the usage is as it should be. */
    private Uni<Optional<Differing>> compare(Figure figure) {
        Chain chain = figure.chain();
        return finished(chain)
                .chain(account -> (chain.resource().mayHaveCounters()
                                ? quotas.meter(chain)
                                        .standings(chain)
                                        .map(standings -> standings.get(0).used())
                                : Steps.just(account.usedWithCredit()))
                        .chain(used -> used == figure.used()
                                ? Steps.nothing()
                                : termsCache
                                        .open(chain)
                                        .map(open -> Optional.of(new Differing(
                                                new Figure(figure.row(), open, figure.used()),
                                                used == 0 && !account.main().exists())))));
    }

    private Uni<Account> finished(Chain chain) {
        return ledger.accounts().read(AccountKey.of(chain.own())).chain(ledger.firstCharges()::finish);
    }

    /** Gives the subjects that were charged. */
    private Uni<Set<Subject>> chargeFirsts(String actor, List<Figure> firsts) {
        if (firsts.isEmpty()) {
            return Steps.just(Set.of());
        }
        var change = new Audit.Change(
                "import",
                Map.of(),
                Map.of("resource", firsts.get(0).chain().resource().name(), "accounts", (long) firsts.size()));
        List<List<Figure>> groups = Imported.groups(
                firsts,
                figure -> Optional.ofNullable(figure.chain().own().profile().parent()),
                FirstCharges.MOST_SIBLINGS);
        return audit.record(actor, change, () -> Steps.all(groups, GROUPS_AT_ONCE, this::chargeSiblings))
                .map(all -> all.stream()
                        .flatMap(List::stream)
                        .map(first -> first.chain().subject())
                        .collect(Collectors.toSet()));
    }

    private Uni<List<FirstCharges.First>> chargeSiblings(List<Figure> siblings) {
        return ledger.firstCharges()
                .charge(Lists.map(siblings, figure -> new FirstCharges.First(figure.chain(), figure.used())))
                .call(charged ->
                        Steps.each(charged, first -> quotas.meter(first.chain()).takeIn(first.chain(), first.used())));
    }

    /** A fast correction's flush would take a relative's along, and not as silent. So those of one tree take turns. */
    private Uni<Void> correct(String actor, List<Figure> figures) {
        Function<Figure, Subject> turn = figure -> {
            List<Terms> terms = figure.chain().terms();
            return terms.get(figure.chain().resource().isFast() ? terms.size() - 1 : 0)
                    .subject();
        };
        return Steps.each(
                Imported.groups(figures, turn, figures.size()),
                tree -> Steps.inTurn(tree, figure -> correct(actor, figure)));
    }

    private Uni<?> correct(String actor, Figure figure) {
        String resource = figure.chain().resource().name();
        var correction = new Correction(figure.row().subject(), resource, figure.used(), "Import", true);
        return finished(figure.chain())
                .chain(account -> figure(figure.row(), resource)
                        // A change of plan that was cut short may not have had its review yet.
                        .call(fresh ->
                                ledger.warnings().reviewSilently(fresh.chain().own(), account)))
                .chain(fresh -> quotas.correct(actor, correction, fresh.chain()))
                .onFailure(Problem.class)
                .transform(
                        problem -> new Problem(problem.code(), problem.detail().replaceFirst("^used: ", ""))
                                .at(figure.row().path() + ".usage." + resource));
    }
}
