package dev.ration.benchmark;

import dev.ration.embedded.EmbeddedTable;
import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.metrics.Metrics;
import dev.ration.quota.account.AccountKey;
import dev.ration.table.Item;
import dev.ration.table.Schema;
import dev.ration.table.TableKeys;
import dev.ration.table.Update;
import dev.ration.terms.subject.Subject;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.LongStream;

/** Fills an embedded table by its bulk load, which is many times quicker than through the API. */
final class StoredUsers {
    static final long USED = 1000;

    private static final int AT_ONCE = 10_000;

    /** A level as one commit and the sweeper's visit leave it. */
    private static final Map<String, Object> ACCOUNT = Map.of(
            Schema.FORMAT,
            1L,
            "used",
            USED,
            "total",
            USED,
            "own",
            USED,
            "committed",
            USED,
            "holds",
            0L,
            "version",
            2L,
            "generation",
            0L,
            "first",
            "AAAAAAAA",
            "indexed",
            true);

    private StoredUsers() {}

    static void fill(Path folder, long users) {
        try (var table = EmbeddedTable.open(folder, Time.system(), Metrics.none())) {
            // No earlier release wrote this table, so it needs no upgrade.
            table.update(new Update(TableKeys.UPGRADE_BEGUN)).await().indefinitely();
            Steps.all(
                            LongStream.iterate(0, from -> from < users, from -> from + AT_ONCE)
                                    .boxed()
                                    .toList(),
                            2,
                            from -> table.load(LongStream.range(from, Math.min(users, from + AT_ONCE))
                                    .mapToObj(user -> AccountKey.level(new Subject("user:" + user), "exact0"))
                                    .map(account -> new Item(account.key(), ACCOUNT))
                                    .toList()))
                    .await()
                    .indefinitely();
        }
    }
}
