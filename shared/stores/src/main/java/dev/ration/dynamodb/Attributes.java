package dev.ration.dynamodb;

import static java.util.Objects.requireNonNull;

import dev.ration.flow.Lists;
import dev.ration.table.Item;
import dev.ration.table.Key;
import dev.ration.table.Page;
import dev.ration.table.Schema;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.services.dynamodb.model.AttributeValue;

/** Turns items and keys into DynamoDB's attribute values and back. */
final class Attributes {
    private Attributes() {}

    static AttributeValue write(Object value) {
        if (value instanceof String text) {
            return AttributeValue.fromS(text);
        }
        return value instanceof Boolean flag
                ? AttributeValue.fromBool(flag)
                : AttributeValue.fromN(Long.toString((Long) value));
    }

    static Map<String, AttributeValue> key(Key key) {
        return Map.of(Schema.PARTITION, write(key.partition()), Schema.SORT, write(key.sort()));
    }

    /** A place to resume from: an item's key and, in the due index, that index's key too. */
    static @Nullable Map<String, AttributeValue> place(@Nullable Item after) {
        return after == null ? null : whole(after);
    }

    static Map<String, AttributeValue> whole(Item item) {
        Map<String, AttributeValue> stored = new HashMap<>(key(item.key()));
        item.values().forEach((name, value) -> stored.put(name, write(value)));
        return stored;
    }

    static Page page(List<Map<String, AttributeValue>> items, Map<String, AttributeValue> last) {
        return new Page(Lists.map(items, Attributes::read), last.isEmpty() ? null : read(last));
    }

    static Key keyOf(Map<String, AttributeValue> stored) {
        return new Key(
                requireNonNull(stored.get(Schema.PARTITION)).s(),
                requireNonNull(stored.get(Schema.SORT)).s());
    }

    static Item read(Map<String, AttributeValue> stored) {
        Key key = keyOf(stored);
        Map<String, Object> values = new HashMap<>(stored.size() * 2);
        stored.forEach((name, value) -> {
            if (!name.equals(Schema.PARTITION) && !name.equals(Schema.SORT)) {
                values.put(name, read(key, name, value));
            }
        });
        return Schema.readable(new Item(key, values));
    }

    private static Object read(Key key, String name, AttributeValue value) {
        try {
            return switch (value.type()) {
                case S -> value.s();
                case BOOL -> value.bool();
                case N -> new BigDecimal(value.n()).longValueExact();
                default -> throw new Item.Unreadable(key, name + " has the type " + value.type());
            };
        } catch (ArithmeticException e) {
            throw new Item.Unreadable(key, name + " is not a whole number");
        }
    }
}
