package dev.ration.ratelimit;

import dev.ration.audit.Audit;
import dev.ration.cache.Cached;
import dev.ration.cache.Stamps;
import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.problem.Problem;
import dev.ration.subject.Subject;
import dev.ration.table.Item;
import dev.ration.table.Range;
import dev.ration.table.Table;
import io.smallrye.mutiny.Uni;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The stored rules: changed on the record, and cached whole. */
public final class RateRules {
    private static final int MOST_RULES = 25_000;
    private static final String STAMP = "rate-rules";

    private final Table table;
    private final Audit audit;
    private final Cached<String, RuleSet> cached;
    private final AtomicReference<RuleSet> lastKnown = new AtomicReference<>();

    /** @param reads the table to read the rules in force from, which may fall back on a replica */
    public RateRules(Table table, Table reads, Stamps stamps, Audit audit, Time time) {
        this.table = table;
        this.audit = audit;
        this.cached = new Cached<>(
                stamps,
                time,
                2,
                name -> name,
                name -> readAll(reads, RuleItems.ALL).map(RuleSet::new));
    }

    public Uni<List<RateRule>> list() {
        Comparator<@Nullable String> text = Comparator.nullsFirst(Comparator.naturalOrder());
        Comparator<RuleScope> order = Comparator.comparing(RuleScope::api)
                .thenComparing(RuleScope::user, text)
                .thenComparing(RuleScope::plan, text);
        return reload().map(rules -> rules.all().stream()
                .sorted(Comparator.comparing(RateRule::scope, order))
                .toList());
    }

    public Uni<Void> put(String actor, List<RateRule> rules) {
        Set<RuleScope> scopes = new HashSet<>();
        for (int i = 0; i < rules.size(); i++) {
            if (!scopes.add(rules.get(i).scope())) {
                throw Problem.invalid("is for the same api, user and plan as an earlier rule")
                        .at("[" + i + "]");
            }
        }
        return mustHaveRoom(scopes, rules)
                .chain(() -> changing(
                        scopes,
                        rules,
                        Steps.each(
                                rules,
                                rule -> stored(rule.scope())
                                        .chain(before -> audit.record(
                                                actor,
                                                change(before.orElse(null), rule),
                                                () -> table.update(RuleItems.write(rule)))))));
    }

    /** Gives the rule that was deleted. */
    public Uni<RateRule> delete(String actor, RuleScope scope) {
        return stored(scope)
                .map(rule -> rule.orElseThrow(() ->
                        new Problem(404, "no-rule", "There is no such rule for the API " + Problem.quote(scope.api()))))
                .call(rule -> changing(
                        Set.of(scope),
                        List.of(),
                        audit.record(actor, change(rule, null), () -> table.delete(RuleItems.key(scope)))));
    }

    /** Drops a user's own rules. Their counts are kept under a hash, and lapse by themselves. */
    public Uni<Void> erase(Subject subject) {
        if (!subject.type().equals("user")) {
            return Steps.done();
        }
        Range own = RuleItems.of(subject.name().substring("user:".length()));
        return readAll(table, own)
                .map(rules -> rules.stream().map(RateRule::scope).collect(Collectors.toSet()))
                .chain(scopes -> scopes.isEmpty() ? Steps.done() : changing(scopes, List.of(), table.deleteAll(own)));
    }

    @Nullable
    RuleSet peek(long sinceMillis, long nowMillis) {
        Cached.Entry<RuleSet> entry = cached.peek(STAMP, sinceMillis, nowMillis);
        return entry == null ? null : entry.value();
    }

    Uni<RuleSet> get(long sinceMillis) {
        return cached.get(STAMP, sinceMillis).map(Cached.Entry::value).invoke(lastKnown::set);
    }

    /** What to go by when the table is down. Unlike the cache, it outlives a change made here. */
    @Nullable
    RuleSet lastKnown() {
        return lastKnown.get();
    }

    private Uni<RuleSet> reload() {
        return cached.reload(STAMP).map(Cached.Entry::value).invoke(lastKnown::set);
    }

    private Uni<?> mustHaveRoom(Set<RuleScope> scopes, List<RateRule> rules) {
        RuleSet known = lastKnown.get();
        if (known != null && known.all().size() + rules.size() <= MOST_RULES) {
            return Steps.done();
        }
        return reload().invoke(present -> {
            if (present.with(scopes, rules).all().size() > MOST_RULES) {
                throw new Problem(
                        422,
                        "too-many-rules",
                        "The most is " + MOST_RULES + " rules; give users a plan in their place");
            }
        });
    }

    /** Writes that failed may have landed, so other processes are told either way. */
    private Uni<Void> changing(Set<RuleScope> scopes, List<RateRule> added, Uni<Void> writes) {
        return writes.invoke(() -> lastKnown.updateAndGet(known -> known == null ? null : known.with(scopes, added)))
                .onFailure()
                .invoke(() -> cached.changed(STAMP).subscribe().with(told -> {}, untold -> {}))
                .call(() -> cached.changed(STAMP));
    }

    private Uni<Optional<RateRule>> stored(RuleScope scope) {
        return table.get(RuleItems.key(scope))
                .map(item -> Optional.of(item).filter(Item::exists).map(RuleItems::read));
    }

    private static Uni<List<RateRule>> readAll(Table from, Range range) {
        return from.queryAll(range)
                .map(items -> items.stream().map(RuleItems::read).toList());
    }

    private static Audit.Change change(@Nullable RateRule before, @Nullable RateRule after) {
        return new Audit.Change("rule", RuleItems.audited(before), RuleItems.audited(after));
    }
}
