package dev.ration.table;

import dev.ration.flow.Time;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One atomic write to one item, which it creates if need be. For each attribute the last change given stands. */
public final class Update {
    /** What happens to one attribute. */
    public sealed interface Change {}

    public record Assign(Object value) implements Change {}

    public record AssignIfAbsent(Object value) implements Change {}

    /** Takes the number that another attribute had before this write, or {@code otherwise} if it had none. */
    public record Copy(String source, long otherwise) implements Change {}

    public record Add(long amount) implements Change {}

    public record Remove() implements Change {}

    private final Key key;
    private final Map<String, Change> changes = new LinkedHashMap<>();
    private Condition condition = Condition.ALWAYS;
    private boolean repeatable;

    public Update(Key key) {
        this.key = key;
        changes.put(Schema.FORMAT, new AssignIfAbsent(Schema.FORMAT_VERSION));
    }

    /** Sets an attribute, or removes it when the value is null. A {@link Change} stands for itself. */
    public Update set(String name, @Nullable Object value) {
        return change(
                name,
                value == null ? new Remove() : value instanceof Change given ? given : new Assign(widened(value)));
    }

    public Update setAll(Map<String, ?> values) {
        values.forEach(this::set);
        return this;
    }

    public Update setIfAbsent(String name, Object value) {
        return change(name, new AssignIfAbsent(widened(value)));
    }

    public Update copy(String name, String source, long otherwise) {
        return change(name, new Copy(source, otherwise));
    }

    public Update add(String name, long amount) {
        return amount == 0 ? this : change(name, new Add(amount));
    }

    public Update remove(String name) {
        return change(name, new Remove());
    }

    /** Lets the table drop the item some time after this instant. */
    public Update lapseAfter(long millis) {
        return set(Schema.TTL, millis / Time.SECOND + 1);
    }

    /** Adds conditions to those already given. */
    public Update when(Condition... more) {
        condition = Condition.all(condition, more.length == 1 ? more[0] : Condition.all(more));
        return this;
    }

    /**
     * Says that sending this write twice is harmless, so it may be retried after a lost reply. The retry of a guarded
     * write that had landed then reads as a failed condition. Any other write is sent once.
     */
    public Update repeatable() {
        repeatable = true;
        return this;
    }

    public Key key() {
        return key;
    }

    public Map<String, Change> changes() {
        return Collections.unmodifiableMap(changes);
    }

    public Condition condition() {
        return condition;
    }

    public boolean isRepeatable() {
        return repeatable;
    }

    private Update change(String name, Change change) {
        changes.put(name, change);
        return this;
    }

    private static Object widened(Object value) {
        if (value instanceof Long || value instanceof String || value instanceof Boolean) {
            return value;
        }
        if (value instanceof Integer small) {
            return small.longValue();
        }
        throw new IllegalArgumentException(
                "An item cannot hold a " + value.getClass().getName());
    }

    /** See {@link Item#savedKey}. */
    public Update saveKey(String partition, String sort, @Nullable Key saved) {
        return set(partition, saved == null ? null : saved.partition()).set(sort, saved == null ? null : saved.sort());
    }
}
