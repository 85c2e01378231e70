package dev.ration.terms;

import dev.ration.problem.Problem;
import dev.ration.table.Item;
import dev.ration.value.Texts;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What is counted, and how. Every policy for a resource shares these.
 *
 * @param changedAtMillis when {@code window} or {@code counting} last changed, or 0
 */
public record Resource(String name, Period window, Counting counting, Unit unit, long changedAtMillis) {
    private static final String CHANGED_AT = "changedAt";
    private static final int LONGEST_NAME = 64;

    public enum Counting {
        EXACT,
        FAST
    }

    public enum Unit {
        COUNT,
        BYTES
    }

    public Resource(String name, Period window, Counting counting, Unit unit) {
        this(name, window, counting, unit, 0);
    }

    public static String parseName(String text) {
        if (!Texts.isToken(text, LONGEST_NAME) || !Character.isLetterOrDigit(text.charAt(0))) {
            throw Problem.invalid("must be 1 to 64 letters, digits or . _ : -, starting with a letter or digit, not "
                    + Problem.quote(text));
        }
        return text;
    }

    public static Resource read(Item item) {
        return new Resource(
                item.text("resource"),
                Period.parse(item.text("window")),
                Texts.keyword(Counting.values(), item.text("counting")),
                Texts.keyword(Unit.values(), item.text("unit")),
                item.number(CHANGED_AT));
    }

    /** This definition as it replaces the stored one. No two changes have the same time, whatever the clocks say. */
    public Resource succeeding(@Nullable Resource before, long nowMillis) {
        if (before == null) {
            return this;
        }
        boolean same = window.equals(before.window) && counting == before.counting;
        long changedAt = same ? before.changedAtMillis : Math.max(nowMillis, before.changedAtMillis + 1);
        return new Resource(name, window, counting, unit, changedAt);
    }

    public boolean isLevel() {
        return window.kind() == Period.Kind.NONE;
    }

    public boolean isFast() {
        return counting == Counting.FAST;
    }

    public boolean takesCredits() {
        return !isFast() && !isLevel();
    }

    /** Whether it is fast, or may have been. */
    public boolean mayHaveCounters() {
        return isFast() || changedAtMillis != 0;
    }

    public Map<String, Object> fields() {
        Map<String, Object> fields = new LinkedHashMap<>();
        fields.put("resource", name);
        fields.put("window", window.toString());
        fields.put("counting", Texts.keyword(counting));
        fields.put("unit", Texts.keyword(unit));
        return fields;
    }

    /** The attributes of its item. */
    public Map<String, Object> stored() {
        Map<String, Object> stored = fields();
        if (changedAtMillis != 0) {
            stored.put(CHANGED_AT, changedAtMillis);
        }
        return stored;
    }
}
