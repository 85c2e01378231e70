package dev.ration.terms;

import static java.util.Objects.requireNonNullElse;

import dev.ration.flow.Time;
import dev.ration.table.Item;
import dev.ration.value.Amounts;
import dev.ration.value.Durations;
import dev.ration.value.Texts;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A limit and what happens at it.
 *
 * @param limit an amount, or {@link Amounts#UNLIMITED}
 */
public record Policy(Scope scope, long limit, Given given, boolean shadow) {
    public static final ZoneId UTC = ZoneId.of("UTC");

    /** The attributes that a stored policy may lack. */
    public static final List<String> OPTIONAL = List.of("timeZone", "mode", "ceiling", "grace", "thresholds");

    private static final List<Integer> USUAL_THRESHOLDS = List.of(80, 100);

    public enum Mode {
        HARD,
        SOFT
    }

    /**
     * The fields that can be inherited. One that is left out is null.
     *
     * @param thresholds percentages of the limit, in rising order
     */
    public record Given(
            @Nullable ZoneId timeZone,
            @Nullable Mode mode,
            @Nullable Ceiling ceiling,
            @Nullable Long graceMillis,
            @Nullable List<Integer> thresholds) {
        public static final Given NOTHING = new Given(null, null, null, null, null);
    }

    public static Policy read(Item item) {
        var given = new Given(
                item.has("timeZone") ? ZoneId.of(item.text("timeZone")) : null,
                item.has("mode") ? Texts.keyword(Mode.values(), item.text("mode")) : null,
                item.has("ceiling") ? Ceiling.parse(String.valueOf(item.values().get("ceiling"))) : null,
                item.has("grace") ? Durations.parseMillis(item.text("grace")) : null,
                item.has("thresholds") ? thresholds(item.text("thresholds")) : null);
        return new Policy(
                Scope.read(item),
                Amounts.parseLimit(String.valueOf(item.values().get("limit"))),
                given,
                item.flag("shadow"));
    }

    public ZoneId timeZone() {
        return requireNonNullElse(given.timeZone, UTC);
    }

    public Mode mode() {
        return requireNonNullElse(given.mode, Mode.HARD);
    }

    /** Present exactly when the limit is soft. */
    public @Nullable Ceiling ceiling() {
        return given.mode == Mode.SOFT ? requireNonNullElse(given.ceiling, Ceiling.DEFAULT) : null;
    }

    public long graceMillis() {
        return given.graceMillis == null ? 7 * Time.DAY : given.graceMillis;
    }

    public List<Integer> thresholds() {
        return requireNonNullElse(given.thresholds, USUAL_THRESHOLDS);
    }

    /** This policy with the defaults in place of what it leaves out. */
    public Policy withDefaults() {
        return new Policy(scope, limit, new Given(timeZone(), mode(), ceiling(), graceMillis(), thresholds()), shadow);
    }

    /** This policy with what it leaves out taken from a wider one. A ceiling that is a size fits only its own limit. */
    Policy under(@Nullable Policy wider) {
        if (wider == null) {
            return this;
        }
        Given other = wider.given;
        return new Policy(
                scope,
                limit,
                new Given(
                        either(given.timeZone, other.timeZone),
                        either(given.mode, other.mode),
                        either(given.ceiling, other.ceiling != null && other.ceiling.percent() ? other.ceiling : null),
                        either(given.graceMillis, other.graceMillis),
                        either(given.thresholds, other.thresholds)),
                shadow);
    }

    /** The policy as it is stored and audited, in the API's words, without what it leaves out. */
    public Map<String, Object> fields() {
        Map<String, Object> fields = scope.fields();
        fields.put("limit", limit == Amounts.UNLIMITED ? "unlimited" : (Object) limit);
        Optional.ofNullable(given.timeZone).ifPresent(zone -> fields.put("timeZone", zone.getId()));
        Optional.ofNullable(given.mode).ifPresent(mode -> fields.put("mode", Texts.keyword(mode)));
        Optional.ofNullable(given.ceiling).ifPresent(ceiling -> fields.put("ceiling", ceiling.field()));
        Optional.ofNullable(given.graceMillis).ifPresent(grace -> fields.put("grace", Durations.format(grace)));
        Optional.ofNullable(given.thresholds)
                .ifPresent(all -> fields.put(
                        "thresholds", all.stream().map(String::valueOf).collect(Collectors.joining(","))));
        fields.put("shadow", shadow);
        return fields;
    }

    /** With those that it has from its resource. */
    public Map<String, Object> fields(Resource resource) {
        Map<String, Object> fields = fields();
        fields.putAll(resource.fields());
        return fields;
    }

    private static List<Integer> thresholds(String stored) {
        return stored.isEmpty()
                ? List.of()
                : Arrays.stream(stored.split(",")).map(Integer::valueOf).toList();
    }

    private static <T> @Nullable T either(@Nullable T own, @Nullable T wider) {
        return own != null ? own : wider;
    }
}
