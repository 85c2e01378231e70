package dev.ration.policy;

import dev.ration.table.Item;
import dev.ration.value.Amounts;
import dev.ration.value.Durations;
import dev.ration.value.Texts;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A limit and what happens at it.
 *
 * @param limit an amount, or {@link Amounts#UNLIMITED}
 * @param ceiling present exactly when the limit is soft
 * @param thresholds percentages of the limit, in rising order
 */
public record Policy(
        Scope scope,
        long limit,
        ZoneId timeZone,
        @Nullable Ceiling ceiling,
        long graceMillis,
        List<Integer> thresholds,
        boolean shadow) {
    public static final ZoneId UTC = ZoneId.of("UTC");
    static final String SORT = "policy#";

    public enum Mode {
        HARD,
        SOFT
    }

    public Policy {
        thresholds = thresholds.stream().distinct().sorted().toList();
    }

    public static Policy read(Item item) {
        String thresholds = item.text("thresholds");
        return new Policy(
                Scope.read(item),
                Amounts.parseLimit(String.valueOf(item.values().get("limit"))),
                ZoneId.of(item.text("timeZone")),
                item.has("ceiling") ? Ceiling.parse(String.valueOf(item.values().get("ceiling"))) : null,
                Durations.parseMillis(item.text("grace")),
                thresholds.isEmpty()
                        ? List.of()
                        : Arrays.stream(thresholds.split(","))
                                .map(Integer::valueOf)
                                .toList(),
                item.flag("shadow"));
    }

    /** The policy as it is stored and audited, in the API's words. */
    public Map<String, Object> fields() {
        Map<String, Object> fields = scope.fields();
        fields.put("limit", limit == Amounts.UNLIMITED ? "unlimited" : (Object) limit);
        fields.put("timeZone", timeZone.getId());
        fields.put("mode", Texts.keyword(ceiling == null ? Mode.HARD : Mode.SOFT));
        if (ceiling != null) {
            fields.put("ceiling", ceiling.field());
        }
        fields.put("grace", Durations.format(graceMillis));
        fields.put("thresholds", thresholds.stream().map(String::valueOf).collect(Collectors.joining(",")));
        fields.put("shadow", shadow);
        return fields;
    }
}
