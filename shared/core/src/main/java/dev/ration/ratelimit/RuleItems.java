package dev.ration.ratelimit;

import static java.util.Objects.requireNonNullElse;

import dev.ration.flow.Ids;
import dev.ration.table.Item;
import dev.ration.table.Key;
import dev.ration.table.Range;
import dev.ration.table.Update;
import dev.ration.value.Durations;
import dev.ration.value.Texts;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Rules as the table and the audit hold them. */
final class RuleItems {
    static final Range ALL = Range.of("rate-rules");

    private RuleItems() {}

    static Key key(RuleScope scope) {
        String user = requireNonNullElse(scope.user(), "");
        return new Key(ALL.partition(), Ids.hash(user) + Ids.hash(scope.api(), requireNonNullElse(scope.plan(), "")));
    }

    static Range of(String user) {
        return Range.of(ALL.partition(), Ids.hash(user));
    }

    /** Limits past the count are left over from a longer version of the rule, and are not read. */
    static Update write(RateRule rule) {
        Update update = new Update(key(rule.scope()))
                .setAll(rule.scope().fields())
                .set("shadow", rule.shadow())
                .set("limits", rule.limits().size());
        for (int i = 0; i < rule.limits().size(); i++) {
            Limit limit = rule.limits().get(i);
            update.set("name" + i, limit.name())
                    .set("limit" + i, limit.limit())
                    .set("per" + i, Durations.format(limit.perMillis()))
                    .set("algorithm" + i, Texts.keyword(limit.algorithm()))
                    .set("burst" + i, limit.burst())
                    .set("counts" + i, Texts.keyword(limit.counts()));
        }
        return update.repeatable();
    }

    static RateRule read(Item stored) {
        return stored.read(item -> new RateRule(
                new RuleScope(item.text("api"), item.optionalText("user"), item.optionalText("plan")),
                LongStream.range(0, item.number("limits"))
                        .mapToObj(i -> new Limit(
                                Limit.parseName(item.text("name" + i)),
                                item.number("limit" + i),
                                Limit.parsePer(item.text("per" + i)),
                                Texts.keyword(Limit.Algorithm.values(), item.text("algorithm" + i)),
                                item.number("burst" + i),
                                Texts.keyword(Limit.Counts.values(), item.text("counts" + i))))
                        .toList(),
                item.flag("shadow")));
    }

    /** The user is named as a subject, which is what the audit knows how to erase. */
    static Map<String, Object> audited(@Nullable RateRule rule) {
        if (rule == null) {
            return Map.of();
        }
        Map<String, Object> fields = rule.scope().fields();
        if (fields.remove("user") instanceof String user) {
            fields.put("subject", RuleScope.subject(user).name());
        }
        fields.put("limits", rule.limits().stream().map(RuleItems::describe).collect(Collectors.joining("; ")));
        fields.put("shadow", rule.shadow());
        return fields;
    }

    private static String describe(Limit limit) {
        return limit.fields().entrySet().stream()
                .map(field -> field.getKey() + " " + field.getValue())
                .collect(Collectors.joining(", "));
    }
}
