package dev.ration.table;

import static java.util.Objects.requireNonNull;

import dev.ration.problem.Problem;
import java.time.DateTimeException;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** An item as it was read. Values are {@code Long}, {@code String} or {@code Boolean}; a missing item has none. */
public record Item(Key key, Map<String, Object> values) {
    public static Item missing(Key key) {
        return new Item(key, Map.of());
    }

    public boolean exists() {
        return !values.isEmpty();
    }

    public boolean has(String name) {
        return values.containsKey(name);
    }

    /** A missing number is 0, as it is to an addition in the table. */
    public long number(String name) {
        return number(name, 0);
    }

    public long number(String name, long otherwise) {
        return has(name) ? get(name, Long.class) : otherwise;
    }

    public boolean flag(String name) {
        return has(name) && get(name, Boolean.class);
    }

    public String text(String name) {
        return get(name, String.class);
    }

    public @Nullable String optionalText(String name) {
        return has(name) ? text(name) : null;
    }

    /** The names that start with a prefix, in order and without it. */
    public List<String> namesAfter(String prefix) {
        return values.keySet().stream()
                .filter(name -> name.startsWith(prefix))
                .map(name -> name.substring(prefix.length()))
                .sorted()
                .toList();
    }

    /** Runs a reader of this item, so that whatever is wrong with it is reported as damage, not as a bad request. */
    public <T> T read(Function<Item, T> reader) {
        try {
            return reader.apply(this);
        } catch (Problem | IllegalArgumentException | IndexOutOfBoundsException | DateTimeException e) {
            throw new Unreadable(key, String.valueOf(e.getMessage()));
        }
    }

    private <T> T get(String name, Class<T> type) {
        Object value = values.get(name);
        if (!type.isInstance(value)) {
            throw new Unreadable(key, name + " is not a " + type.getSimpleName());
        }
        return type.cast(requireNonNull(value));
    }

    /** A stored item that this release cannot read. */
    public static final class Unreadable extends IllegalStateException {
        public Unreadable(Key key, String why) {
            super("The stored item " + key.partition() + " / " + key.sort() + " is unreadable: " + why);
        }
    }

    /** A key that was saved in two attributes, as a place to go on from. */
    public @Nullable Key savedKey(String partition, String sort) {
        return has(sort) ? new Key(text(partition), text(sort)) : null;
    }
}
