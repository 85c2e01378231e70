package dev.ration.reconcile;

import dev.ration.quota.account.AccountKey;
import dev.ration.table.Condition;
import dev.ration.table.Item;
import dev.ration.table.Key;
import dev.ration.table.Listing;
import dev.ration.table.Range;
import dev.ration.table.Table;
import dev.ration.table.TableKeys;
import dev.ration.terms.subject.Subject;
import io.smallrye.mutiny.Uni;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The drifts of the last real run, or of the last dry one. Each write is on condition that nobody else has written. */
public record Drifts(Table table, boolean dryRun) {
    public Uni<Listing<Drift>> list(@Nullable String next, int limit) {
        Range all = TableKeys.drifts(dryRun);
        return table.query(all, next == null ? null : all.resume(next), limit).map(page -> page.listing(Drift::read));
    }

    public Uni<Void> erase(Subject subject) {
        return table.deleteAll(TableKeys.drifts(dryRun, subject.name()));
    }

    /** Visits the page after the run's place, and moves the place. False after the last page. */
    Uni<Boolean> nextPage(RunProgress run, Function<List<Drift>, Uni<?>> visit) {
        return table.query(TableKeys.drifts(dryRun), run.place(), Table.PAGE)
                .call(page -> visit.apply(page.listing(Drift::read).entries()))
                .map(page -> run.moveTo(page.last()));
    }

    Uni<Map<AccountKey, Drift>> find(List<AccountKey> accounts) {
        return table.getAll(accounts, this::key)
                .map(items -> items.stream()
                        .filter(Item::exists)
                        .map(item -> item.read(Drift::read))
                        .collect(Collectors.toMap(Drift::account, drift -> drift)));
    }

    /** False if the drift was not as {@code before}, or if that is all that a retry after a lost reply could tell. */
    Uni<Boolean> replace(@Nullable Drift before, Drift after) {
        return table.update(after.writeTo(key(after.account()))
                        .when(before == null ? Condition.missing() : before.unchanged())
                        .repeatable())
                .map(Optional::isPresent);
    }

    Uni<Boolean> remove(Drift drift) {
        return table.delete(key(drift.account()), drift.unchanged());
    }

    private Key key(AccountKey account) {
        return TableKeys.drift(dryRun, account.subject().name(), account.resource());
    }
}
