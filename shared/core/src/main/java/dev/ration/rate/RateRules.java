package dev.ration.rate;

import dev.ration.audit.Audit;
import dev.ration.audit.Changes;
import dev.ration.flow.Lists;
import dev.ration.flow.SharedRuns;
import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.problem.Code;
import dev.ration.problem.Problem;
import dev.ration.table.Cap;
import dev.ration.table.Condition;
import dev.ration.table.Item;
import dev.ration.table.Key;
import dev.ration.table.Range;
import dev.ration.table.Table;
import dev.ration.table.TableKeys;
import dev.ration.table.Versions;
import dev.ration.terms.cache.Copy;
import dev.ration.terms.cache.Stamps;
import dev.ration.terms.subject.Subject;
import io.smallrye.mutiny.Uni;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.random.RandomGenerator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Writes and lists the stored rules. */
public final class RateRules {
    public static final int MOST_RULES = 25_000;

    private static final String KIND = "rule";

    private static final Comparator<RateRule> ORDER = Comparator.comparing(
            RateRule::scope,
            Comparator.comparing(RuleScope::api)
                    .thenComparing(RuleScope::by)
                    .thenComparing(scope -> Objects.toString(scope.subject(), ""))
                    .thenComparing(scope -> Objects.toString(scope.plan(), ""))
                    .thenComparing(scope -> RuleScope.joined(scope.flat())));

    private final Table table;
    private final Changes changes;
    private final Time time;
    private final RuleShards shards;
    private final Changes.Kind kind;
    private final Cap cap;
    private final SharedRuns<String, List<RateRule>> listings = new SharedRuns<>();

    private record Planned(RateRule after, Changes.Edit edit) {}

    /** @param reads the table to read the rules in force from, which may fall back on a replica */
    public RateRules(Table table, Table reads, Stamps stamps, Changes changes, Time time, RandomGenerator random) {
        this.table = table;
        this.changes = changes;
        this.time = time;
        shards = new RuleShards(reads, stamps, time);
        cap = new Cap(table, time, random, MOST_RULES);
        kind = changes.kind(
                KIND,
                entry -> table.get(RuleItems.key(RuleItems.scope(entry.change())))
                        .map(entry::made),
                change -> change.after().isEmpty()
                        ? table.delete(RuleItems.unmovedKey(RuleItems.scope(change)))
                        : Steps.done());
    }

    public Uni<List<RateRule>> list() {
        return listings.joinNext(
                KIND, () -> shards.all().map(all -> all.stream().sorted(ORDER).toList()));
    }

    public Uni<List<String>> plans() {
        return shards.ofApis()
                .map(rules -> rules.stream()
                        .flatMap(rule -> Stream.ofNullable(rule.scope().plan()))
                        .distinct()
                        .toList());
    }

    /** Whether there has ever been a rule. */
    public Uni<Boolean> wereEverPut() {
        return shards.currentIndex().map(index -> !index.inUse().isEmpty());
    }

    /** Gives the rules with their versions. It checks those that they came with before it writes any. */
    public Uni<List<RateRule>> put(String actor, List<RateRule> rules) {
        Set<RuleScope> scopes = new HashSet<>();
        for (int i = 0; i < rules.size(); i++) {
            if (!scopes.add(rules.get(i).scope())) {
                throw Problem.invalid("has the same api, by, subject, plan, ip and labels as an earlier rule")
                        .at("[" + i + "]");
            }
        }
        Set<Integer> changed = scopes.stream().map(RuleShard::of).collect(Collectors.toSet());
        Uni<Long> version = Steps.deferred(() -> Versions.draw(table)).memoize().indefinitely();
        return addToIndex(changed)
                .chain(() -> Steps.each(rules, rule -> adopt(rule.scope())))
                .chain(() -> Steps.all(
                        Lists.upTo(rules.size()),
                        i -> planned(rules.get(i), rules.size() == 1 ? "" : "[" + i + "]", version)))
                .call(planned -> cap.within(
                        TableKeys.RULE_CAP,
                        (int) planned.stream()
                                .filter(each -> each.edit().change().before().isEmpty())
                                .count(),
                        () -> shards.all().map(all -> (long) all.size()),
                        new Problem(
                                Code.TOO_MANY_RULES,
                                "The most is " + MOST_RULES + " rules; give users a plan in their place"),
                        () -> changes.make(actor, Lists.map(planned, Planned::edit))))
                .call(() -> shards.keep(changed))
                .map(planned -> Lists.map(planned, Planned::after));
    }

    /** Gives the rule that was deleted. */
    public Uni<RateRule> delete(String actor, RuleScope scope) {
        return adopt(scope).chain(() -> stored(scope)).chain(stored -> {
            Copy copy = shards.copyOf(RuleShard.of(scope));
            if (stored.isEmpty()) {
                copy.outdate();
                return Steps.fail(
                        new Problem(Code.NO_RULE, "There is no such rule for the API " + Problem.quote(scope.api())));
            }
            var edit = new Changes.Edit(
                    kind,
                    change(stored.get(), null),
                    copy,
                    entry -> table.update(
                            RuleItems.deleting(scope, time.nowMillis()).set(Changes.ENTRY, entry)));
            return changes.make(actor, List.of(edit)).replaceWith(stored.get());
        });
    }

    /** A part of deleting a subject: drops its own rules. Their counts are kept under a hash, and lapse. */
    public Uni<Void> erase(Subject subject, boolean blocksToo) {
        String owner = RuleScope.owner(subject);
        Range ownShard = TableKeys.ruleShard(RuleShard.ofSubject(subject));
        return table.queryAll(TableKeys.rulesOf(TableKeys.UNMOVED_RULES, owner))
                .map(items -> Lists.map(items, RuleItems::read))
                .chain(unmoved -> table.queryAll(TableKeys.rulesOf(ownShard, owner))
                        .chain(items -> shards.ofApis().chain(general -> {
                            List<RateRule> own = Stream.concat(
                                            RuleItems.inForce(unmoved, items).stream(),
                                            general.stream()
                                                    .filter(rule -> subject.equals(
                                                            rule.scope().subject())))
                                    .toList();
                            Set<RuleScope> gone = Stream.concat(unmoved.stream(), own.stream())
                                    .map(RateRule::scope)
                                    .collect(Collectors.toSet());
                            own.stream()
                                    .filter(rule -> !blocksToo && rule.blocks() && !rule.shadow())
                                    .forEach(block -> gone.remove(block.scope()));
                            List<Copy> copies = gone.stream()
                                    .map(RuleShard::of)
                                    .distinct()
                                    .map(shards::copyOf)
                                    .toList();
                            return gone.isEmpty()
                                    ? Steps.done()
                                    : changes.announce(copies, () -> Steps.each(List.copyOf(gone), this::drop));
                        })));
    }

    /** Moves to their shards, until the deadline, the rules that release 0.1.0 stored. What is in force stays the same. */
    public Uni<Void> moveToShards(long deadlineMillis) {
        return Steps.repeat(() -> table.query(TableKeys.UNMOVED_RULES, null, Table.PAGE)
                .call(page -> move(Lists.map(page.items(), RuleItems::read)))
                .map(page -> page.last() != null && time.nowMillis() < deadlineMillis));
    }

    RuleShards shards() {
        return shards;
    }

    private Uni<Void> move(List<RateRule> rules) {
        return rules.isEmpty()
                ? Steps.done()
                : addToIndex(rules.stream()
                                .map(rule -> RuleShard.of(rule.scope()))
                                .collect(Collectors.toSet()))
                        .chain(() -> Steps.each(
                                rules,
                                rule -> table.update(RuleItems.write(rule).when(Condition.missing()))
                                        .chain(() -> table.delete(RuleItems.unmovedKey(rule.scope())))));
    }

    /** An earlier release took an API that ends in a star for a name. Such a rule becomes a pattern when it is changed. */
    private Uni<Void> adopt(RuleScope scope) {
        int named = RuleShard.byName(scope);
        if (named == RuleShard.of(scope)) {
            return Steps.done();
        }
        Key key = RuleItems.key(TableKeys.ruleShard(named), scope);
        return table.get(key)
                .chain(item -> item.exists()
                        ? changes.announce(
                                List.of(shards.copyOf(named), shards.copyOf(RuleShard.OF_PATTERNS)),
                                () -> move(RuleItems.inForce(List.of(), List.of(item)))
                                        .call(() -> table.delete(key)))
                        : Steps.done());
    }

    private Uni<?> drop(RuleScope scope) {
        return table.update(RuleItems.deleting(scope, time.nowMillis()))
                .chain(() -> table.delete(RuleItems.unmovedKey(scope)));
    }

    private Uni<Void> addToIndex(Set<Integer> wanted) {
        return shards.index().chain(index -> {
            List<Integer> missing = Lists.filter(wanted, shard -> !index.lists(shard));
            return missing.isEmpty()
                    ? Steps.done()
                    : changes.announce(List.of(shards.copyOfIndex()), () -> table.update(RuleIndex.listing(missing)));
        });
    }

    /** {@code version} is drawn when a rule first needs it. */
    private Uni<Planned> planned(RateRule rule, String path, Uni<Long> version) {
        return stored(rule.scope()).chain(before -> {
            long current = before.map(RateRule::version).orElse(Versions.NONE);
            Versions.mustBeCurrent(rule.version(), current, path);
            Audit.Change change = change(before.orElse(null), rule);
            return (change.before().equals(change.after()) ? Steps.just(current) : version)
                    .map(rule::withVersion)
                    .map(after -> new Planned(
                            after,
                            new Changes.Edit(
                                    kind,
                                    change,
                                    shards.copyOf(RuleShard.of(rule.scope())),
                                    entry -> write(after, rule.version(), before.isPresent(), entry, path))));
        });
    }

    /** A rule that replaces another has taken no place under the cap, so it must not become a new one. */
    private Uni<Item> write(RateRule rule, long given, boolean replaces, String entry, String path) {
        Condition condition = given != Versions.ANY
                ? Condition.any(Condition.is(Changes.ENTRY, entry), RuleItems.hasVersion(given))
                : replaces ? RuleItems.NOT_DELETED : Condition.ALWAYS;
        return table.update(RuleItems.write(rule).set(Changes.ENTRY, entry).when(condition))
                .map(written -> written.orElseThrow(() -> given != Versions.ANY
                        ? Versions.overtaken(path)
                        : new Problem(
                                Code.IN_PROGRESS,
                                "A rule for the API "
                                        + Problem.quote(rule.scope().api())
                                        + " was deleted meanwhile; repeat this request")));
    }

    private Uni<Optional<RateRule>> stored(RuleScope scope) {
        return shards.index()
                .chain(index -> table.get(RuleItems.key(scope))
                        .map(item -> item.exists()
                                ? RuleItems.inForce(List.of(), List.of(item))
                                : index.unmoved(RuleShard.of(scope)))
                        .map(rules -> rules.stream()
                                .filter(rule -> rule.scope().equals(scope))
                                .findAny()));
    }

    private static Audit.Change change(@Nullable RateRule before, @Nullable RateRule after) {
        return new Audit.Change(KIND, RuleItems.audited(before), RuleItems.audited(after));
    }
}
