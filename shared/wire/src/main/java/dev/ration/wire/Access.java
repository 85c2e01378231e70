package dev.ration.wire;

import dev.ration.table.Schema;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * What an operation may do to the stores. Its function's role is made from this, and the functions' tests hold every
 * call against it.
 *
 * @param tableActions DynamoDB's names for the actions, such as {@code Query}
 * @param indexes those that it also queries
 */
public record Access(List<String> tableActions, List<String> indexes, boolean redis) {
    /** What reading the policies and rules takes. Nothing else is ever done to a replica. */
    public static final List<String> READ_RULES = List.of("BatchGetItem", "Query");

    private static final Set<Operation> SCAN = Set.of(Operation.ADMIN, Operation.EXPIRE, Operation.RECONCILE);
    private static final Set<Operation> REDIS = Set.of(
            Operation.CHECK,
            Operation.CONSUME,
            // After a change to exact counting, whatever places a hold first flushes what the counter still has.
            Operation.RESERVE,
            Operation.COMMIT,
            Operation.EXTEND,
            Operation.FREE,
            Operation.TRANSFER,
            Operation.RECONCILE,
            Operation.EVENTS,
            Operation.USAGE,
            Operation.RATE_LIMIT,
            Operation.ADMIN,
            Operation.AGGREGATE,
            Operation.FLUSH,
            Operation.EXPIRE,
            Operation.ROLLOVER);

    public static Access of(Operation operation) {
        boolean keepsHouse = operation == Operation.ADMIN || operation.trigger() == Operation.Trigger.SCHEDULE;
        Set<String> actions = new TreeSet<>(READ_RULES);
        // Even a check can write to an account: it starts the grace clock when it finds a limit cut.
        if (operation != Operation.RATE_LIMIT) {
            actions.add("UpdateItem");
        }
        if (keepsHouse) {
            actions.add("DeleteItem");
        }
        if (SCAN.contains(operation)) {
            actions.add("Scan");
        }
        List<String> indexes = operation == Operation.ADMIN
                ? List.of(Schema.DUE_INDEX, Schema.RANK_INDEX)
                : keepsHouse ? List.of(Schema.DUE_INDEX) : List.of();
        return new Access(List.copyOf(actions), indexes, REDIS.contains(operation));
    }

    /** Whether a call is allowed: on the table when {@code index} is null, and else on that index. */
    public boolean allows(String action, @Nullable String index) {
        return index == null ? tableActions.contains(action) : action.equals("Query") && indexes.contains(index);
    }
}
