package dev.ration.terms;

import static java.util.Objects.requireNonNull;

import dev.ration.table.Condition;
import dev.ration.table.Item;
import dev.ration.table.Update;
import dev.ration.table.Versions;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A policy that was written together with a new definition of its resource. It is in force once the resource has its
 * revision, and until then the policy that it replaces is, which the same item keeps. So one write, to the resource,
 * changes the definition and all of its policies.
 */
public record Staged(long revision, @Nullable Policy replaced) {
    /** An attribute of the resource and of its staged policies. */
    public static final String REVISION = "revision";

    private static final String REPLACED = "replaced.";

    static Staged read(Item item) {
        Item replaced = replaced(item);
        return new Staged(item.number(REVISION), replaced.exists() ? Policy.read(replaced) : null);
    }

    /** What a policy's item says under a revision of its resource. */
    static Item inForce(Item item, long revision) {
        return !item.has(REVISION) || item.number(REVISION) == revision ? item : replaced(item);
    }

    /** Makes a write of a policy wait for a revision. It fails if the policy has been staged for a later one. */
    public static Update stage(Update write, long revision, Item inForce) {
        if (inForce.exists()) {
            inForce.read(Policy::read).fields().forEach((name, value) -> write.set(REPLACED + name, value));
            write.set(REPLACED + Versions.ATTRIBUTE, Versions.of(inForce));
        }
        return write.set(REVISION, revision).when(Condition.atMost(REVISION, revision));
    }

    /** The policy is staged for a revision after this one, in place of that version. */
    public static Condition waitsToReplace(long version, long revision) {
        return Condition.all(
                Condition.atLeast(REVISION, revision + 1), Condition.is(REPLACED + Versions.ATTRIBUTE, version));
    }

    private static Item replaced(Item item) {
        Map<String, Object> values = new HashMap<>();
        item.namesAfter(REPLACED)
                .forEach(name -> values.put(name, requireNonNull(item.values().get(REPLACED + name))));
        return new Item(item.key(), values);
    }
}
