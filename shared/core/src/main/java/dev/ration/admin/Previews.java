package dev.ration.admin;

import dev.ration.flow.Lists;
import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.quota.report.ReportRow;
import dev.ration.quota.report.Reports;
import dev.ration.table.Table;
import dev.ration.table.TableKeys;
import dev.ration.terms.Policy;
import dev.ration.terms.PolicyDraft;
import dev.ration.terms.PolicySet;
import dev.ration.terms.Resource;
import dev.ration.terms.Scope;
import dev.ration.terms.Supposition;
import dev.ration.terms.Supposition.Supposed;
import dev.ration.terms.TermsCache;
import dev.ration.terms.subject.Profile;
import dev.ration.terms.subject.ProfileEdit;
import dev.ration.terms.subject.Subject;
import dev.ration.value.Amounts;
import io.smallrye.mutiny.Uni;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Finds the accounts that a change would put over their limit, and changes nothing. It examines the subjects that the
 * change names, and if it reaches others, the largest accounts of the report.
 */
public record Previews(Table table, TermsCache termsCache, Reports reports, Time time) {
    /**
     * An account that would be over.
     *
     * @param row with the limit that it would have
     * @param cause the place in the request of the entry that gives it that limit
     */
    public record Over(String resource, ReportRow row, int cause) {}

    /** With {@code more}, some accounts were too far down the report to be examined. */
    public record Preview(List<Over> over, boolean more, long asOfMillis) {}

    /**
     * Whom a change may affect.
     *
     * @param named examined whatever their size
     * @param types whose largest accounts are examined, as far as they use over {@code least}
     */
    private record Reach(Resource resource, List<Subject> named, Predicate<String> types, long least) {}

    private interface Blame {
        int cause(Supposed before, Supposed after);
    }

    /** A resource that is new, or gets another window, starts with no usage. */
    Uni<Preview> ofPut(List<Policy> put, Map<String, Resource> resources, PolicySet policySet) {
        List<Resource> kept = resources.values().stream()
                .filter(resource -> resource.window()
                        .equals(policySet
                                .resources()
                                .getOrDefault(resource.name(), resource)
                                .window()))
                .flatMap(resource -> Stream.ofNullable(policySet.resources().get(resource.name())))
                .toList();
        return ofPolicies(putting(put), kept, policySet);
    }

    Uni<Preview> ofRemoval(Scope scope, Resource resource, PolicySet policySet) {
        return ofPolicies(Map.of(scope, Optional.empty()), List.of(resource), policySet);
    }

    /** By the plans that they and their descendants would be on, once the policies in {@code first} have been put. */
    Uni<Preview> ofSubjects(List<ProfileEdit> all, List<PolicyDraft> first) {
        Map<Scope, Optional<Policy>> policies = putting(Lists.map(first, PolicyDraft::policy));
        Map<Subject, ProfileEdit> edits = new HashMap<>();
        Map<Subject, Integer> places = new LinkedHashMap<>();
        for (int i = 0; i < all.size(); i++) {
            ProfileEdit edit = all.get(i);
            if (edit.given().contains("plan") || edit.given().contains(Profile.PARENT)) {
                edits.merge(edit.subject(), edit, ProfileEdit::then);
                places.put(edit.subject(), i);
            }
        }
        List<Subject> named = List.copyOf(places.keySet());
        Blame nearest = (before, after) -> after.lineage().stream()
                .flatMap(each -> Stream.ofNullable(places.get(each)))
                .findFirst()
                .orElse(0);
        return Steps.all(named, subject -> table.query(TableKeys.links(subject.name(), TableKeys.Link.CHILD), null, 1))
                .map(pages -> pages.stream().anyMatch(page -> !page.items().isEmpty()))
                .chain(inherited -> termsCache.policySet(0).chain(policySet -> {
                    var before = new Supposition(termsCache, policySet, policies, Map.of());
                    var after = new Supposition(termsCache, policySet, policies, edits);
                    List<Reach> reaches = policySet.resources().values().stream()
                            .filter(resource -> first.stream().noneMatch(draft -> givesAnotherWindow(draft, resource)))
                            .map(resource -> new Reach(
                                    resource, named, type -> inherited, lowest(after.generalPolicies(), resource)))
                            .toList();
                    return examine(reaches, before, after, nearest);
                }));
    }

    private Uni<Preview> ofPolicies(
            Map<Scope, Optional<Policy>> changed, List<Resource> resources, PolicySet policySet) {
        var after = new Supposition(termsCache, policySet, changed, Map.of());
        List<Scope> scopes = List.copyOf(changed.keySet());
        List<Policy> real = changed.values().stream()
                .flatMap(Optional::stream)
                .filter(policy -> !policy.shadow())
                .toList();
        // A policy that goes, or becomes a shadow, leaves its subjects to a wider one.
        Collection<Policy> binding = real.size() == changed.size() ? real : after.generalPolicies();
        List<Reach> reaches = Lists.map(resources, resource -> {
            List<Scope> own = Lists.filter(scopes, scope -> scope.resource().equals(resource.name()));
            return new Reach(
                    resource,
                    own.stream()
                            .flatMap(scope -> Stream.ofNullable(scope.subject()))
                            .toList(),
                    type -> own.stream().anyMatch(scope -> type.equals(scope.subjectType())),
                    lowest(binding, resource));
        });
        return examine(
                reaches,
                new Supposition(termsCache, policySet, Map.of(), Map.of()),
                after,
                (was, would) -> Stream.of(would, was)
                        .flatMap(each -> Stream.ofNullable(each.terms().policy()))
                        .map(policy -> scopes.indexOf(policy.scope()))
                        .filter(place -> place >= 0)
                        .findFirst()
                        .orElse(0));
    }

    private Uni<Preview> examine(List<Reach> reaches, Supposition before, Supposition after, Blame blame) {
        long now = time.nowMillis();
        return Steps.all(reaches, 1, reach -> examine(reach, before, after, blame))
                .map(each -> new Preview(
                        each.stream().flatMap(one -> one.over().stream()).toList(),
                        each.stream().anyMatch(Preview::more),
                        each.stream().mapToLong(Preview::asOfMillis).min().orElse(now)));
    }

    private Uni<Preview> examine(Reach reach, Supposition before, Supposition after, Blame blame) {
        Resource resource = reach.resource();
        return reports.asOfMillis(resource)
                .chain(asOf -> reports.of(resource, reach.named())
                        .chain(named -> reports.largest(resource, reach.types(), reach.least())
                                .chain(largest -> {
                                    Set<Subject> seen = new HashSet<>();
                                    List<ReportRow> rows = Stream.concat(named.stream(), largest.entries().stream())
                                            .filter(row -> seen.add(row.subject()))
                                            .sorted(Comparator.comparingLong(ReportRow::used)
                                                    .reversed())
                                            .toList();
                                    return Steps.found(rows, row -> newlyOver(row, resource, before, after, blame))
                                            .map(found -> new Preview(found, largest.next() != null, asOf));
                                })));
    }

    private Uni<Optional<Over>> newlyOver(
            ReportRow row, Resource resource, Supposition before, Supposition after, Blame blame) {
        long now = time.nowMillis();
        return after.of(row.subject(), resource, now)
                .chain(would -> !isOver(row, would)
                        ? Steps.nothing()
                        : before.of(row.subject(), resource, now)
                                .map(was -> isOver(row, was)
                                        ? Optional.<Over>empty()
                                        : Optional.of(new Over(
                                                resource.name(),
                                                row.under(would.terms().limit()),
                                                blame.cause(was, would)))));
    }

    private static Map<Scope, Optional<Policy>> putting(List<Policy> policies) {
        Map<Scope, Optional<Policy>> changed = new LinkedHashMap<>();
        policies.forEach(policy -> changed.put(policy.scope(), Optional.of(policy)));
        return changed;
    }

    private static boolean givesAnotherWindow(PolicyDraft draft, Resource resource) {
        return draft.policy().scope().resource().equals(resource.name())
                && draft.window() != null
                && !resource.window().equals(draft.window());
    }

    private static boolean isOver(ReportRow row, Supposed supposed) {
        return supposed.terms().isEnforced() && row.judged() > supposed.terms().limit();
    }

    /** Nobody who uses no more than this is over a policy for a type or a plan. */
    private static long lowest(Collection<Policy> policies, Resource resource) {
        return policies.stream()
                .filter(policy -> policy.scope().subject() == null
                        && policy.scope().resource().equals(resource.name()))
                .mapToLong(Policy::limit)
                .min()
                .orElse(Amounts.UNLIMITED);
    }
}
