package dev.ration.table;

import dev.ration.flow.Time;
import dev.ration.problem.Outage;
import io.smallrye.mutiny.Uni;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Tries again after a passing fault, a few times, for every call that is safe to send twice. */
public record RetryingTable(Table table, Time time) implements Table {
    private static final int TRIES = 4;
    private static final long FIRST_PAUSE_MILLIS = 15;

    @Override
    public Limits limits() {
        return table.limits();
    }

    @Override
    public Uni<Item> get(Key key) {
        return retrying(() -> table.get(key), 1);
    }

    @Override
    public Uni<Optional<Item>> update(Update update) {
        return update.isRepeatable() ? retrying(() -> table.update(update), 1) : table.update(update);
    }

    @Override
    public Uni<Boolean> delete(Key key, Condition condition) {
        return retrying(() -> table.delete(key, condition), 1);
    }

    @Override
    public Uni<Page> query(Range range, @Nullable Item after, int limit) {
        return retrying(() -> table.query(range, after, limit), 1);
    }

    @Override
    public Uni<Page> due(String queue, long untilMillis, @Nullable Item after, int limit) {
        return retrying(() -> table.due(queue, untilMillis, after, limit), 1);
    }

    @Override
    public Uni<Page> scan(String partitionPrefix, @Nullable Item after, int limit) {
        return retrying(() -> table.scan(partitionPrefix, after, limit), 1);
    }

    private <T> Uni<T> retrying(Supplier<Uni<T>> call, int tries) {
        return call.get()
                .onFailure(failure -> tries < TRIES && Outage.isPassing(failure))
                .recoverWithUni(() -> time.pause(FIRST_PAUSE_MILLIS << tries).chain(() -> retrying(call, tries + 1)));
    }
}
