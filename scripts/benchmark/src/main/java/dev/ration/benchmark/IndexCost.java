package dev.ration.benchmark;

import dev.ration.dynamodb.DynamoClients;
import dev.ration.dynamodb.DynamoTable;
import dev.ration.dynamodb.LocalTables;
import dev.ration.embedded.EmbeddedTable;
import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.metrics.Metrics;
import dev.ration.quota.report.ReportIndex;
import dev.ration.table.Item;
import dev.ration.table.Key;
import dev.ration.table.Schema;
import dev.ration.table.Table;
import dev.ration.table.TableKeys;
import dev.ration.terms.subject.Subject;
import dev.ration.testkit.Dynalite;
import dev.ration.testkit.RationServer;
import dev.ration.testkit.RedisServer;
import io.smallrye.mutiny.Uni;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** What keeping the index of reports costs. No request touches it, so it slows decisions only by the processor time that it takes. */
final class IndexCost {
    private static final int USERS = 10_000;
    private static final int FILED = 50_000;
    private static final int CONNECTIONS = 256;

    private IndexCost() {}

    /** A period of load and the sweep after it, beside the filing alone, in turns. */
    static void ofDecisions(RedisServer redis, int subjects, int seconds, int rounds) {
        try (var server = RationServer.embedded(
                        redis.url(), Map.of(), List.of(), table -> StoredUsers.fill(table, subjects));
                var table = EmbeddedTable.open(server.data().resolve("filing"), Time.system(), Metrics.none())) {
            Workloads.setUp(server.admin());
            IndexedUsers.define(table);
            ReportIndex index = IndexedUsers.index(table);
            var few = SubjectLoad.reserving(server, "user:", USERS);
            var all = SubjectLoad.reserving(server, "user:", subjects);
            cycle(server, few, seconds);
            filingMicros(index, 1);
            filingMicros(index, 2);
            Rows.heading(
                    1,
                    "Reserve plus commit | Pairs/s | Accounts swept | Server CPU s, with the sweep | µs to file one | The index's part");
            for (int round = 0; round < rounds; round++) {
                double micros = filingMicros(index, round + 3);
                print(USERS, cycle(server, few, seconds), micros);
                print(subjects, cycle(server, all, seconds), micros);
            }
        }
    }

    /** By DynamoDB's rules, from the items that filing leaves on dynalite, which counts no index's units itself. */
    static void inWriteUnits() {
        try (Dynalite store = Dynalite.start()) {
            var client = DynamoClients.local(store.endpoint());
            LocalTables.createIfMissing(client, "units");
            try (var table = new DynamoTable(client, "units", Metrics.none())) {
                IndexedUsers.define(table);
                ReportIndex index = IndexedUsers.index(table);
                Rows.heading(
                        1,
                        "On DynamoDB, for each account | Table units | Index units | Index partitions | The busiest's part");
                units(
                        "Its first visit",
                        table,
                        user -> index.search()
                                .enter(new Subject("user:" + user), Time.NEVER)
                                .chain(() -> index.file(IndexedUsers.account(user, 1, 1))));
                units("A visit after a change", table, user -> index.file(IndexedUsers.account(user, 2, 2)));
            }
        }
    }

    private record Cycle(double pairsASecond, long swept, double cpuSeconds) {}

    private static Cycle cycle(RationServer server, SubjectLoad load, int seconds) {
        long before = Processes.cpuNanos(server.pid());
        double rate = load.pairsASecond(CONNECTIONS, seconds);
        long swept = JobsBenchmark.runOn(server, "expire").at("/counts/visited").asLong();
        return new Cycle(rate, swept, (Processes.cpuNanos(server.pid()) - before) / 1e9);
    }

    private static void print(int users, Cycle cycle, double micros) {
        Rows.print(
                "%,d users | %,.0f | %,d | %.1f | %.0f | %.1f%%",
                users,
                cycle.pairsASecond(),
                cycle.swept(),
                cycle.cpuSeconds(),
                micros,
                100 * cycle.swept() * micros / 1e6 / cycle.cpuSeconds());
    }

    /** Of this whole process, RocksDB's threads included. */
    private static double filingMicros(ReportIndex index, int version) {
        long before = Processes.cpuNanos(ProcessHandle.current().pid());
        Steps.all(
                        IntStream.range(0, FILED).boxed().toList(),
                        400,
                        user -> index.file(IndexedUsers.account(user, IndexedUsers.used(user) + version, version)))
                .await()
                .indefinitely();
        return (Processes.cpuNanos(ProcessHandle.current().pid()) - before) / 1e3 / FILED;
    }

    /** An entry that changes its rank is deleted from the index, and put again. */
    private static void units(String name, Table table, Function<Integer, Uni<Void>> visit) {
        List<Integer> users = IntStream.range(0, 320).boxed().toList();
        Supplier<Map<Key, Item>> entries =
                () -> Steps.all(users, user -> table.queryAll(TableKeys.reportEntries("user:" + user)))
                        .await()
                        .indefinitely()
                        .stream()
                        .flatMap(List::stream)
                        .collect(Collectors.toMap(Item::key, item -> item));
        Map<Key, Item> before = entries.get();
        Steps.all(users, visit).await().indefinitely();
        double inTable = 0;
        Map<String, Double> inIndex = new HashMap<>();
        for (Item item : entries.get().values()) {
            Item old = before.get(item.key());
            if (!item.equals(old)) {
                // Its text is a little longer than what DynamoDB counts.
                double units = Math.ceil(item.toString().length() / 1024.0);
                boolean moved = old != null && !old.text(Schema.RANK).equals(item.text(Schema.RANK));
                inTable += units;
                inIndex.merge(item.text(Schema.RANKING), moved ? 2 * units : units, Double::sum);
            }
        }
        double all = inIndex.values().stream().mapToDouble(units -> units).sum();
        Rows.print(
                "%s | %.1f | %.1f | %d | %.1f%%",
                name,
                inTable / users.size(),
                all / users.size(),
                inIndex.size(),
                100 * Collections.max(inIndex.values()) / all);
    }
}
