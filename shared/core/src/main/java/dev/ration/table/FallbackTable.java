package dev.ration.table;

import dev.ration.problem.Outage;
import io.smallrye.mutiny.Uni;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads from a replica while the home table is down. A replica lags, so only configuration is read this way. */
public record FallbackTable(Table home, Table replica) implements Table {
    @Override
    public Uni<Item> get(Key key) {
        return read(table -> table.get(key));
    }

    @Override
    public Uni<Page> query(Range range, @Nullable Item after, int limit) {
        return read(table -> table.query(range, after, limit));
    }

    @Override
    public Uni<Optional<Item>> update(Update update) {
        return home.update(update);
    }

    @Override
    public Uni<Boolean> delete(Key key, Condition condition) {
        return home.delete(key, condition);
    }

    @Override
    public Uni<Page> due(String queue, long untilMillis, @Nullable Item after, int limit) {
        return home.due(queue, untilMillis, after, limit);
    }

    @Override
    public Uni<Page> scan(String partitionPrefix, @Nullable Item after, int limit) {
        return home.scan(partitionPrefix, after, limit);
    }

    private <T> Uni<T> read(Function<Table, Uni<T>> read) {
        return read.apply(home).onFailure(Outage.class).recoverWithUni(() -> read.apply(replica));
    }
}
