package dev.ration.dynamodb;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ration.metrics.Metrics;
import dev.ration.problem.Outage;
import dev.ration.table.Item;
import dev.ration.table.Key;
import dev.ration.table.Range;
import dev.ration.table.Schema;
import dev.ration.table.Table;
import dev.ration.table.TableContract;
import dev.ration.table.Update;
import dev.ration.testkit.Dynalite;
import java.util.Base64;
import java.util.Random;
import java.util.UUID;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import software.amazon.awssdk.services.dynamodb.model.GlobalSecondaryIndex;

class DynamoTableTest extends TableContract {
    private DynamoTable table;

    @BeforeEach
    void createTable() {
        table = create(Dynalite.shared());
    }

    @AfterEach
    void close() {
        table.close();
    }

    @Override
    protected Table table() {
        return table;
    }

    @Test
    void anItemOfALaterFormatIsRefusedRatherThanMisread() {
        assertThatThrownBy(() ->
                        await(table.update(new Update(Key.alone("p")).set(Schema.FORMAT, Schema.FORMAT_VERSION + 1))))
                .hasMessageContaining("a later release");
        assertThatThrownBy(() -> await(table.get(Key.alone("p")))).isInstanceOf(Item.Unreadable.class);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aStoreThatIsFrozenOrKilledIsAnOutageUntilItIsBack(boolean frozen) {
        try (Dynalite store = Dynalite.start();
                DynamoTable own = create(store)) {
            await(own.update(new Update(Key.alone("p")).set("n", 1)));
            (frozen ? (Runnable) store::freeze : (Runnable) store::kill).run();
            assertThatThrownBy(() -> await(own.get(Key.alone("p")))).isInstanceOf(Outage.class);
            Awaitility.await()
                    .untilAsserted(() -> assertThatThrownBy(() -> await(own.get(Key.alone("p"))))
                            .hasMessage("DynamoDB is not answering"));
            (frozen ? (Runnable) store::thaw : (Runnable) store::restart).run();
            Awaitility.await()
                    .ignoreException(Outage.class)
                    .until(() -> await(own.get(Key.alone("p"))).number("n") == 1);
        }
    }

    @Test
    void queriesDoNotMakeTheLocalStoreKeepWhatWasOverwritten() {
        var random = new Random(1);
        byte[] noise = new byte[225_000];
        try (Dynalite store = Dynalite.start();
                DynamoTable own = create(store)) {
            for (int write = 0; write < 300; write++) {
                random.nextBytes(noise);
                await(own.update(new Update(Key.alone("p"))
                        .set("text", Base64.getEncoder().encodeToString(noise))));
                await(own.queryAll(Range.of("other")));
            }
            Awaitility.await()
                    .untilAsserted(() -> assertThat(store.storedBytes()).isLessThan(300L * noise.length));
        }
    }

    @Test
    void aTableOfAnEarlierReleaseGainsTheRankIndex() {
        var client = DynamoClients.local(Dynalite.shared().endpoint());
        String name = "test-" + UUID.randomUUID();
        LocalTables.createIfMissing(client, name + "-new");
        var model = client.describeTable(request -> request.tableName(name + "-new"))
                .join()
                .table();
        var due = model.globalSecondaryIndexes().get(0);
        client.createTable(old -> old.tableName(name)
                        .billingMode("PAY_PER_REQUEST")
                        .attributeDefinitions(model.attributeDefinitions().subList(0, 4))
                        .keySchema(model.keySchema())
                        .globalSecondaryIndexes(GlobalSecondaryIndex.builder()
                                .indexName(due.indexName())
                                .keySchema(due.keySchema())
                                .projection(due.projection())
                                .build()))
                .join();

        table.close();
        table = new DynamoTable(client, name, Metrics.none());
        assertThatThrownBy(() -> await(table.queryAll(new Range("r", "a", "b", false, true))))
                .hasMessageContaining("lacks its index rank");

        LocalTables.createIfMissing(client, name);

        Item item = await(table.update(
                        new Update(Key.alone("p")).set(Schema.RANKING, "r").set(Schema.RANK, "a")))
                .orElseThrow();
        assertThat(await(table.queryAll(new Range("r", "a", "b", false, true)))).containsExactly(item);
    }

    private static DynamoTable create(Dynalite store) {
        var client = DynamoClients.local(store.endpoint());
        String name = "test-" + UUID.randomUUID();
        LocalTables.createIfMissing(client, name);
        return new DynamoTable(client, name, Metrics.none());
    }
}
