package dev.ration.rate;

import static java.util.Objects.requireNonNullElse;

import dev.ration.audit.Audit;
import dev.ration.flow.Time;
import dev.ration.table.Condition;
import dev.ration.table.Item;
import dev.ration.table.Key;
import dev.ration.table.Range;
import dev.ration.table.Schema;
import dev.ration.table.TableKeys;
import dev.ration.table.Update;
import dev.ration.table.Versions;
import dev.ration.value.Durations;
import dev.ration.value.Texts;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Rules as the table and the audit hold them. */
final class RuleItems {
    private static final String DELETED = "deleted";
    private static final String POOLED = "pooled";
    private static final String NO_PERIOD = "none";
    static final Condition NOT_DELETED = Condition.absent(DELETED);

    private static final List<String> OF_A_LIMIT = List.of("name", "limit", "per", "algorithm", "burst", "counts");

    private RuleItems() {}

    static Key key(RuleScope scope) {
        return key(TableKeys.ruleShard(RuleShard.of(scope)), scope);
    }

    static Key unmovedKey(RuleScope scope) {
        return key(TableKeys.UNMOVED_RULES, scope);
    }

    static Key key(Range shard, RuleScope scope) {
        Map<String, String> rest = scope.flat();
        rest.keySet().removeAll(Set.of("api", "user", "subject", "plan"));
        return TableKeys.rule(
                shard,
                scope.api(),
                scope.subject() == null ? null : RuleScope.owner(scope.subject()),
                rest.isEmpty() ? scope.plan() : requireNonNullElse(scope.plan(), "") + "\n" + RuleScope.joined(rest));
    }

    /** The rules of a shard's items, and the unmoved ones that no item overrides. */
    static List<RateRule> inForce(List<RateRule> unmoved, List<Item> items) {
        Set<Key> overridden = items.stream().map(Item::key).collect(Collectors.toSet());
        return Stream.concat(
                        unmoved.stream().filter(rule -> !overridden.contains(key(rule.scope()))),
                        items.stream().filter(item -> !item.flag(DELETED)).map(RuleItems::read))
                .toList();
    }

    /** Leaves a nameless item for a day, which is longer than any process holds an unmoved copy of the rule. */
    static Update deleting(RuleScope scope, long nowMillis) {
        Update update = new Update(key(scope)).set(DELETED, true).lapseAfter(nowMillis + Time.DAY);
        scope.flat().keySet().forEach(update::remove);
        IntStream.range(0, RateRule.MOST_LIMITS).forEach(i -> OF_A_LIMIT.forEach(name -> update.remove(name + i)));
        return update.repeatable();
    }

    /** Limits past the count are left over from a longer version of the rule, and are not read. */
    static Update write(RateRule rule) {
        Update update = new Update(key(rule.scope()))
                .remove(DELETED)
                .remove(Schema.TTL)
                .setAll(new HashMap<String, Object>(rule.scope().flat()))
                .set("shadow", rule.shadow())
                .set("limits", rule.limits().size())
                .set(Versions.ATTRIBUTE, rule.version())
                .set(POOLED, rule.pooled() ? true : null);
        for (int i = 0; i < rule.limits().size(); i++) {
            Limit limit = rule.limits().get(i);
            update.set("name" + i, limit.name())
                    .set("limit" + i, limit.limit())
                    .set("per" + i, limit.perMillis() == 0 ? NO_PERIOD : Durations.format(limit.perMillis()))
                    .set("algorithm" + i, Texts.keyword(limit.algorithm()))
                    .set("burst" + i, limit.burst())
                    .set("counts" + i, Texts.keyword(limit.counts()));
        }
        return update.repeatable();
    }

    /** A rule that is not yet moved to its shard has the first version, and no item there. */
    static Condition hasVersion(long version) {
        return version == Versions.NONE
                ? Condition.any(Condition.missing(), Condition.present(DELETED))
                : Condition.all(
                        NOT_DELETED,
                        version == Versions.FIRST
                                ? Condition.atMost(Versions.ATTRIBUTE, version)
                                : Condition.is(Versions.ATTRIBUTE, version));
    }

    static RateRule read(Item stored) {
        return stored.read(item -> new RateRule(
                        scope(item),
                        LongStream.range(0, item.number("limits"))
                                .mapToObj(i -> new Limit(
                                        Limit.parseName(item.text("name" + i)),
                                        item.number("limit" + i),
                                        item.text("per" + i).equals(NO_PERIOD)
                                                ? 0
                                                : Limit.parsePer(item.text("per" + i)),
                                        Texts.keyword(Limit.Algorithm.values(), item.text("algorithm" + i)),
                                        item.number("burst" + i),
                                        Texts.keyword(Limit.Counts.values(), item.text("counts" + i))))
                                .toList(),
                        item.flag(POOLED),
                        item.flag("shadow"))
                .withVersion(Versions.of(item)));
    }

    private static RuleScope scope(Item item) {
        Map<String, String> flat = new HashMap<>();
        Stream.concat(
                        Stream.of("by", "user", "subject", "plan", "ip").filter(item::has),
                        item.namesAfter(Labels.PREFIX).stream().map(name -> Labels.PREFIX + name))
                .forEach(name -> flat.put(name, item.text(name)));
        flat.put("api", item.text("api"));
        return RuleScope.of(flat);
    }

    /** The user is named as a subject, which is what the audit knows how to erase. */
    static Map<String, Object> audited(@Nullable RateRule rule) {
        if (rule == null) {
            return Map.of();
        }
        Map<String, Object> fields = new LinkedHashMap<>(rule.scope().flat());
        if (fields.remove("user") instanceof String user) {
            fields.put("subject", RuleScope.user(user).name());
        }
        fields.put("limits", rule.limits().stream().map(RuleItems::describe).collect(Collectors.joining("; ")));
        if (rule.pooled()) {
            fields.put(POOLED, true);
        }
        fields.put("shadow", rule.shadow());
        return fields;
    }

    static RuleScope scope(Audit.Change change) {
        return RuleScope.of(change.after().isEmpty() ? change.before() : change.after());
    }

    private static String describe(Limit limit) {
        return limit.fields().entrySet().stream()
                .map(field -> field.getKey() + " " + field.getValue())
                .collect(Collectors.joining(", "));
    }
}
