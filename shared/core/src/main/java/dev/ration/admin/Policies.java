package dev.ration.admin;

import static java.util.Objects.requireNonNull;

import dev.ration.audit.Changes;
import dev.ration.flow.Lists;
import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.quota.exact.CreditAccounts;
import dev.ration.table.Item;
import dev.ration.table.Listing;
import dev.ration.table.Page;
import dev.ration.table.PageTokens;
import dev.ration.table.Range;
import dev.ration.table.Table;
import dev.ration.table.TableKeys;
import dev.ration.terms.Policy;
import dev.ration.terms.PolicyDraft;
import dev.ration.terms.PolicySet;
import dev.ration.terms.Resource;
import dev.ration.terms.Scope;
import dev.ration.terms.TermsCache;
import dev.ration.value.Names;
import io.smallrye.mutiny.Uni;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Writes and lists policies. One for a single subject lives with that subject, and is listed in an index. */
public final class Policies {
    private final Table table;
    private final TermsCache termsCache;
    private final PolicyWrites writes;
    private final Previews previews;

    public record Stored(Policy policy, Resource resource, long version) {}

    public Policies(
            Table table,
            TermsCache termsCache,
            CreditAccounts credits,
            Reviews reviews,
            Previews previews,
            Changes changes,
            Time time) {
        this.previews = previews;
        this.table = table;
        this.termsCache = termsCache;
        this.writes = new PolicyWrites(table, termsCache, credits, reviews, changes, time);
    }

    /** Checks the whole batch before it writes any of it. */
    public Uni<List<Stored>> put(String actor, List<PolicyDraft> drafts) {
        return checked(drafts, (resources, policySet) -> writeAll(actor, drafts, resources, policySet));
    }

    /** Refuses what {@link #put} would. */
    public Uni<Previews.Preview> previewPut(List<PolicyDraft> drafts) {
        return checked(
                drafts,
                (resources, policySet) -> writes.checkVersions(drafts, policySet)
                        .chain(() -> previews.ofPut(Lists.map(drafts, PolicyDraft::policy), resources, policySet)));
    }

    public Uni<Previews.Preview> previewDelete(Scope scope) {
        return termsCache
                .policySet(0)
                .chain(policySet -> writes.find(scope, policySet)
                        .chain(stored -> previews.ofRemoval(scope, stored.resource(), policySet)));
    }

    private <T> Uni<T> checked(List<PolicyDraft> drafts, BiFunction<Map<String, Resource>, PolicySet, Uni<T>> then) {
        Set<Scope> replaced =
                drafts.stream().map(draft -> draft.policy().scope()).collect(Collectors.toSet());
        List<String> names =
                replaced.stream().map(Scope::resource).distinct().sorted().toList();
        return termsCache
                .policySet(0)
                .chain(policySet -> Steps.all(names, name -> scopes(policySet, name, replaced.size() + 1))
                        .map(existing -> resources(drafts, policySet, existing, replaced))
                        .invoke(resources -> PolicyDraft.mustTakeEffect(drafts, resources, policySet))
                        .call(resources -> Steps.each(
                                List.copyOf(resources.values()),
                                resource -> writes.mustKeepCredits(resource, policySet)))
                        .chain(resources -> then.apply(resources, policySet)));
    }

    public Uni<Stored> delete(String actor, Scope scope) {
        return termsCache.policySet(0).chain(policySet -> writes.delete(actor, scope, policySet));
    }

    /** The first page has all the policies for types and plans; those for single subjects follow, page by page. */
    public Uni<Listing<Stored>> list(Names resources, @Nullable String next, int limit) {
        return termsCache
                .policySet(0)
                .chain(policySet -> (next == null
                                ? table.queryAll(TableKeys.PLAN_POLICIES)
                                : Steps.just(List.<Item>of()))
                        .chain(general -> indexPage(resources, policySet, next, limit)
                                .chain(page -> indexed(page.items())
                                        .map(own -> new Listing<>(
                                                Stream.concat(
                                                                general.stream()
                                                                        .filter(item -> TableKeys.isPolicy(item.key())),
                                                                own.stream())
                                                        .flatMap(item ->
                                                                Stream.ofNullable(PolicyWrites.stored(item, policySet)))
                                                        .filter(stored -> resources.includes(stored.resource()
                                                                .name()))
                                                        .toList(),
                                                page.listing(Item::key).next())))));
    }

    /** It reads no entry of another resource, so no page token names one. */
    private Uni<Page> indexPage(Names resources, PolicySet policySet, @Nullable String next, int limit) {
        Item place = next == null ? null : TableKeys.ownPolicyIndex(null).resume(next);
        List<Range> ranges = resources.includesAll()
                ? List.of(TableKeys.ownPolicyIndex(null))
                : policySet.resources().keySet().stream()
                        .filter(resources::includes)
                        .sorted()
                        .map(TableKeys::ownPolicyIndex)
                        .dropWhile(range -> place != null && !range.holds(place.key()))
                        .toList();
        if (place != null && ranges.isEmpty()) {
            throw PageTokens.foreign();
        }
        return fill(ranges, place, List.of(), limit);
    }

    private Uni<Page> fill(List<Range> ranges, @Nullable Item after, List<Item> found, int limit) {
        if (ranges.isEmpty() || found.size() == limit) {
            return Steps.just(new Page(found, ranges.isEmpty() ? null : found.get(limit - 1)));
        }
        return table.query(ranges.get(0), after, limit - found.size()).chain(page -> {
            List<Item> more =
                    Stream.concat(found.stream(), page.items().stream()).toList();
            return page.last() != null
                    ? Steps.just(new Page(more, page.last()))
                    : fill(ranges.subList(1, ranges.size()), null, more, limit);
        });
    }

    private Uni<List<Scope>> scopes(PolicySet policySet, String resource, int enough) {
        Range range = TableKeys.ownPolicyIndex(resource);
        List<Policy> own = new ArrayList<>();
        Function<Page, Uni<?>> keep = page -> indexed(page.items())
                .invoke(items -> items.stream()
                        .map(policySet::inForce)
                        .filter(Item::exists)
                        .forEach(item -> own.add(item.read(Policy::read))));
        return Page.follow(null, after -> table.query(range, after, enough).call(keep), () -> own.size() < enough)
                .map(end -> Stream.concat(policySet.policies().values().stream(), own.stream())
                        .map(Policy::scope)
                        .filter(scope -> scope.resource().equals(resource)
                                && policySet.resources().containsKey(resource))
                        .toList());
    }

    /** The resources as the drafts define them, which must agree with the policies that stay. */
    private static Map<String, Resource> resources(
            List<PolicyDraft> drafts, PolicySet policySet, List<List<Scope>> existing, Set<Scope> replaced) {
        Map<String, Resource> known = new HashMap<>();
        Set<String> shared = new HashSet<>();
        for (Scope scope : existing.stream().flatMap(List::stream).toList()) {
            known.put(scope.resource(), requireNonNull(policySet.resources().get(scope.resource())));
            if (!replaced.contains(scope)) {
                shared.add(scope.resource());
            }
        }
        return PolicyDraft.resources(drafts, known, shared);
    }

    private Uni<List<Stored>> writeAll(
            String actor, List<PolicyDraft> drafts, Map<String, Resource> resources, PolicySet policySet) {
        List<Resource> unknown = Lists.filter(
                resources.values(), resource -> !policySet.resources().containsKey(resource.name()));
        // No resource is ever removed, so each new check finds fewer unknown ones.
        return writes.checkVersions(drafts, policySet)
                .chain(() -> writes.create(unknown, policySet))
                .chain(first -> first ? writes.put(actor, drafts, resources, policySet) : put(actor, drafts));
    }

    /** An index entry is written before its policy, so one may point at nothing. */
    private Uni<List<Item>> indexed(List<Item> entries) {
        return table.getAll(entries, entry -> TableKeys.ownPolicyOf(entry.key()));
    }
}
