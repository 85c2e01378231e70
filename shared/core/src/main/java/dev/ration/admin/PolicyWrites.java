package dev.ration.admin;

import static java.util.Objects.requireNonNull;

import dev.ration.audit.Audit;
import dev.ration.audit.Changes;
import dev.ration.flow.Lists;
import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.problem.Code;
import dev.ration.problem.Problem;
import dev.ration.quota.exact.CreditAccounts;
import dev.ration.table.Condition;
import dev.ration.table.Item;
import dev.ration.table.Key;
import dev.ration.table.Schema;
import dev.ration.table.Table;
import dev.ration.table.TableKeys;
import dev.ration.table.Update;
import dev.ration.table.Versions;
import dev.ration.terms.Policy;
import dev.ration.terms.PolicyDraft;
import dev.ration.terms.PolicySet;
import dev.ration.terms.Resource;
import dev.ration.terms.Scope;
import dev.ration.terms.Staged;
import dev.ration.terms.TermsCache;
import dev.ration.terms.cache.Copy;
import dev.ration.terms.subject.Subject;
import io.smallrye.mutiny.Uni;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Writes policies that have been checked, and the resources that they define. */
final class PolicyWrites {
    private static final String KIND = "policy";

    /** Counts the tries to redefine a resource. Only the latest can succeed, and its number becomes the revision. */
    private static final String ATTEMPT = "attempt";

    private final Table table;
    private final TermsCache termsCache;
    private final CreditAccounts credits;
    private final Reviews reviews;
    private final Changes changes;
    private final Time time;
    private final Changes.Kind kind;

    /** A resource that is new has no accounts to review. */
    private final Changes.Kind ofNewResource;

    /** One request. Its {@code version} is drawn when a policy first needs it. */
    private record Batch(
            Map<String, Resource> resources,
            PolicySet policySet,
            Uni<Long> version,
            Map<Scope, Policies.Stored> results) {}

    PolicyWrites(
            Table table, TermsCache termsCache, CreditAccounts credits, Reviews reviews, Changes changes, Time time) {
        this.table = table;
        this.termsCache = termsCache;
        this.credits = credits;
        this.reviews = reviews;
        this.changes = changes;
        this.time = time;
        kind = changes.kind(KIND, this::isMade, this::follow);
        ofNewResource = changes.kind("first-policy", this::isMade, change -> Steps.done());
    }

    /** A new resource means nothing until it has a policy. False if another request has defined one of them first. */
    Uni<Boolean> create(List<Resource> resources, PolicySet policySet) {
        var first = new AtomicBoolean(true);
        return resources.isEmpty()
                ? Steps.just(true)
                : changes.announce(
                                List.of(termsCache.copyOfPolicySet()),
                                () -> Steps.each(
                                        resources,
                                        resource -> table.update(defining(resource, policySet)
                                                        .set(PolicySet.CREATED_AT, time.nowMillis())
                                                        .when(Condition.missing()))
                                                .invoke(written -> first.compareAndSet(true, written.isPresent()))))
                        .map(done -> first.get());
    }

    /** Refuses a stale batch before any of it is written. Each write checks its own version again. */
    Uni<Void> checkVersions(List<PolicyDraft> drafts, PolicySet policySet) {
        return Steps.each(drafts, draft -> draft.version() != Versions.ANY, draft -> current(draft, policySet));
    }

    /** {@code policySet} is what the drafts were checked against, and {@code resources} are those that they describe. */
    Uni<List<Policies.Stored>> put(
            String actor, List<PolicyDraft> drafts, Map<String, Resource> resources, PolicySet policySet) {
        Map<Resource, List<PolicyDraft>> redefining = new LinkedHashMap<>();
        List<PolicyDraft> plain = new ArrayList<>();
        for (PolicyDraft draft : drafts) {
            Resource resource =
                    requireNonNull(resources.get(draft.policy().scope().resource()));
            Resource before = policySet.resources().get(resource.name());
            if (before == null || before.fields().equals(resource.fields())) {
                plain.add(draft);
            } else {
                redefining
                        .computeIfAbsent(resource, unused -> new ArrayList<>())
                        .add(draft);
            }
        }
        var batch = new Batch(
                resources,
                policySet,
                Steps.deferred(() -> Versions.draw(table)).memoize().indefinitely(),
                new ConcurrentHashMap<>());
        return Steps.inTurn(
                        List.copyOf(redefining.entrySet()),
                        each -> redefine(actor, each.getKey(), each.getValue(), batch))
                .chain(() -> Steps.all(plain, draft -> edit(draft, batch, 0)))
                .chain(edits -> changes.make(actor, edits))
                .map(done -> Lists.map(
                        drafts,
                        draft -> requireNonNull(
                                batch.results().get(draft.policy().scope()))));
    }

    Uni<Policies.Stored> find(Scope scope, PolicySet policySet) {
        return table.get(scope.key()).map(item -> {
            Policies.Stored stored = stored(item, policySet);
            if (stored == null) {
                copyOf(scope).outdate();
                throw new Problem(Code.NO_POLICY, "There is no policy for " + scope.fields());
            }
            return stored;
        });
    }

    Uni<Policies.Stored> delete(String actor, Scope scope, PolicySet policySet) {
        return find(scope, policySet).chain(stored -> {
            var edit = new Changes.Edit(
                    kind,
                    new Audit.Change(KIND, stored.policy().fields(stored.resource()), Map.of()),
                    copyOf(scope),
                    entry -> table.delete(scope.key()));
            return changes.make(actor, List.of(edit)).replaceWith(stored);
        });
    }

    static Key indexKey(Scope scope) {
        return TableKeys.ownPolicyEntry(String.valueOf(scope.subject()), scope.resource());
    }

    private Uni<Void> redefine(String actor, Resource resource, List<PolicyDraft> drafts, Batch batch) {
        PolicySet policySet = batch.policySet();
        return unlessOvertaken(attempt(resource.name(), policySet), resource)
                .call(() -> mustKeepCredits(resource, policySet))
                .map(item -> item.number(ATTEMPT))
                .chain(revision -> {
                    Update definition = defining(resource, policySet)
                            .set(Staged.REVISION, revision)
                            .when(Condition.is(ATTEMPT, revision));
                    return Steps.all(drafts, draft -> edit(draft, batch, revision))
                            .chain(edits -> changes.makeTogether(
                                    actor,
                                    edits,
                                    termsCache.copyOfPolicySet(),
                                    () -> unlessOvertaken(definition, resource)));
                });
    }

    /** Credits are spent only on an exact resource with a window. */
    Uni<?> mustKeepCredits(Resource resource, PolicySet policySet) {
        Resource before = policySet.resources().get(resource.name());
        if (before == null || !before.takesCredits() || resource.takesCredits()) {
            return Steps.done();
        }
        return credits.anyHolder(resource.name()).invoke(holder -> {
            if (holder.isPresent()) {
                throw new Problem(
                        Code.HAS_CREDITS,
                        resource.name() + " cannot become fast or a level while a subject has credit of it left, as "
                                + holder.get() + " has; void the credits first");
            }
        });
    }

    /** Makes every redefinition that is under way fail. */
    static Update overtaking(String resource) {
        return new Update(TableKeys.resource(resource)).add(ATTEMPT, 1).repeatable();
    }

    private static Update attempt(String resource, PolicySet policySet) {
        return overtaking(resource).when(Condition.is(Staged.REVISION, policySet.revision(resource)));
    }

    private Update defining(Resource resource, PolicySet policySet) {
        return new Update(TableKeys.resource(resource.name()))
                .setAll(policySet.definition(
                        resource.succeeding(policySet.resources().get(resource.name()), time.nowMillis())))
                .repeatable();
    }

    /** With a revision above 0, the policy is staged for it. */
    private Uni<Changes.Edit> edit(PolicyDraft draft, Batch batch, long revision) {
        Scope scope = draft.policy().scope();
        PolicySet policySet = batch.policySet();
        Resource resource = requireNonNull(batch.resources().get(scope.resource()));
        return current(draft, policySet).chain(item -> {
            Policies.Stored before = stored(item, policySet);
            var change = new Audit.Change(
                    KIND,
                    before == null ? Map.of() : before.policy().fields(before.resource()),
                    draft.policy().fields(resource));
            return (before != null && change.before().equals(change.after())
                            ? Steps.just(before.version())
                            : batch.version())
                    .map(version -> {
                        batch.results().put(scope, new Policies.Stored(draft.policy(), resource, version));
                        Update write = writing(draft.policy(), item).set(Versions.ATTRIBUTE, version);
                        if (revision > 0) {
                            Staged.stage(write, revision, policySet.inForce(item));
                        }
                        Uni<?> indexed = scope.subject() == null ? Steps.done() : list(scope);
                        return new Changes.Edit(
                                policySet.resources().containsKey(scope.resource()) ? kind : ofNewResource,
                                change,
                                copyOf(scope),
                                entry -> indexed.chain(() -> draft.version() == Versions.ANY
                                        ? unlessOvertaken(write.set(Changes.ENTRY, entry), resource)
                                        : replace(
                                                draft,
                                                item,
                                                write.set(Changes.ENTRY, entry),
                                                entry,
                                                revision > 0,
                                                policySet)));
                    });
        });
    }

    private Uni<Item> current(PolicyDraft draft, PolicySet policySet) {
        return table.get(draft.policy().scope().key())
                .invoke(item ->
                        Versions.mustBeCurrent(draft.version(), Versions.of(policySet.inForce(item)), draft.path()));
    }

    private static Update writing(Policy policy, Item stored) {
        Update write = new Update(stored.key()).remove(Staged.REVISION).repeatable();
        Stream.concat(Policy.OPTIONAL.stream(), stored.values().keySet().stream())
                .filter(name -> !name.equals(Schema.FORMAT))
                .forEach(write::remove);
        return write.setAll(policy.fields());
    }

    /**
     * Writes only over the item that was read. A redefinition that has staged the policy may still succeed, so a plain
     * write first takes that chance away; a later redefinition has done so already.
     */
    private Uni<?> replace(
            PolicyDraft draft, Item read, Update write, String entry, boolean staged, PolicySet policySet) {
        String resource = draft.policy().scope().resource();
        long revision = policySet.revision(resource);
        Condition unchanged = Condition.any(
                Condition.is(Changes.ENTRY, entry),
                read.has(Changes.ENTRY)
                        ? Condition.is(Changes.ENTRY, read.text(Changes.ENTRY))
                        : read.exists()
                                ? Condition.all(Condition.exists(), Condition.absent(Changes.ENTRY))
                                : Condition.missing());
        write.when(staged ? Condition.any(unchanged, Staged.waitsToReplace(draft.version(), revision)) : unchanged);
        return Steps.inTurn(
                !staged && read.number(Staged.REVISION) > revision
                        ? List.of(attempt(resource, policySet), write)
                        : List.of(write),
                update -> table.update(update)
                        .map(written -> written.orElseThrow(() -> Versions.overtaken(draft.path()))));
    }

    private Uni<Item> unlessOvertaken(Update update, Resource resource) {
        return table.update(update)
                .map(written -> written.orElseThrow(() -> new Problem(
                        Code.IN_PROGRESS, "Another request is redefining " + resource.name() + "; repeat this one")));
    }

    private Uni<Boolean> isMade(Audit.Entry entry) {
        Scope scope = scope(entry.change());
        return termsCache
                .policySet(0)
                .chain(policySet -> table.get(scope.key()).map(policySet::inForce))
                .map(entry::madeOrDeleted);
    }

    private Uni<?> follow(Audit.Change change) {
        Scope scope = scope(change);
        Subject subject = scope.subject();
        if (subject == null) {
            return reviews.requestWalk(scope.resource(), time.nowMillis());
        }
        return (change.after().isEmpty() ? unlist(scope) : Steps.done()).chain(() -> reviews.review(subject));
    }

    /** The policy may have been written again meanwhile, by a request that found it still listed. */
    private Uni<?> unlist(Scope scope) {
        return table.delete(indexKey(scope))
                .chain(() -> table.get(scope.key()))
                .chain(item -> item.exists() ? list(scope) : Steps.done());
    }

    private Uni<Void> list(Scope scope) {
        return Steps.deferred(() -> table.update(new Update(indexKey(scope)).repeatable()))
                .replaceWithVoid();
    }

    private Copy copyOf(Scope scope) {
        return scope.subject() == null ? termsCache.copyOfPolicySet() : termsCache.copyOf(scope.subject());
    }

    /** Null if the item has no policy in force. */
    static Policies.@Nullable Stored stored(Item item, PolicySet policySet) {
        Item inForce = policySet.inForce(item);
        Resource resource = inForce.exists() ? policySet.resources().get(inForce.text("resource")) : null;
        return resource == null
                ? null
                : new Policies.Stored(inForce.read(Policy::read), resource, Versions.of(inForce));
    }

    private static Scope scope(Audit.Change change) {
        return new Scope(
                requireNonNull(change.about("resource")),
                change.about("subjectType"),
                change.about("plan"),
                change.about("subject") == null ? null : change.subject());
    }
}
