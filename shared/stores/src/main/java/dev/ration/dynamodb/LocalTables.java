package dev.ration.dynamodb;

import dev.ration.table.Schema;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletionException;
import software.amazon.awssdk.retries.api.BackoffStrategy;
import software.amazon.awssdk.services.dynamodb.DynamoDbAsyncClient;
import software.amazon.awssdk.services.dynamodb.model.AttributeDefinition;
import software.amazon.awssdk.services.dynamodb.model.BillingMode;
import software.amazon.awssdk.services.dynamodb.model.GlobalSecondaryIndex;
import software.amazon.awssdk.services.dynamodb.model.GlobalSecondaryIndexUpdate;
import software.amazon.awssdk.services.dynamodb.model.KeySchemaElement;
import software.amazon.awssdk.services.dynamodb.model.KeyType;
import software.amazon.awssdk.services.dynamodb.model.ProjectionType;
import software.amazon.awssdk.services.dynamodb.model.ResourceInUseException;
import software.amazon.awssdk.services.dynamodb.model.ScalarAttributeType;

/** Creates the table on a local server. On AWS the stack creates it, from the same {@link Schema}. */
public final class LocalTables {
    private static final GlobalSecondaryIndex RANK_INDEX = GlobalSecondaryIndex.builder()
            .indexName(Schema.RANK_INDEX)
            .keySchema(keys(Schema.RANKING, Schema.RANK))
            .projection(projection -> projection.projectionType(ProjectionType.ALL))
            .build();

    private LocalTables() {}

    /** Blocks until the table is there, so it belongs to start-up. */
    public static void createIfMissing(DynamoDbAsyncClient client, String name) {
        try {
            client.createTable(table -> table.tableName(name)
                            .billingMode(BillingMode.PAY_PER_REQUEST)
                            .attributeDefinitions(
                                    attribute(Schema.PARTITION, ScalarAttributeType.S),
                                    attribute(Schema.SORT, ScalarAttributeType.S),
                                    attribute(Schema.DUE_QUEUE, ScalarAttributeType.S),
                                    attribute(Schema.DUE_AT, ScalarAttributeType.N),
                                    attribute(Schema.RANKING, ScalarAttributeType.S),
                                    attribute(Schema.RANK, ScalarAttributeType.S))
                            .keySchema(keys(Schema.PARTITION, Schema.SORT))
                            .globalSecondaryIndexes(
                                    GlobalSecondaryIndex.builder()
                                            .indexName(Schema.DUE_INDEX)
                                            .keySchema(keys(Schema.DUE_QUEUE, Schema.DUE_AT))
                                            .projection(
                                                    projection -> projection.projectionType(ProjectionType.KEYS_ONLY))
                                            .build(),
                                    RANK_INDEX))
                    .join();
        } catch (CompletionException e) {
            if (!(e.getCause() instanceof ResourceInUseException)) {
                throw new IllegalStateException("Cannot create the table " + name + ": " + e.getMessage(), e);
            }
        }
        var briskly = BackoffStrategy.fixedDelayWithoutJitter(Duration.ofMillis(50));
        try (var waiter = client.waiter()) {
            waiter.waitUntilTableExists(
                            table -> table.tableName(name),
                            wait -> wait.backoffStrategyV2(briskly).maxAttempts(200))
                    .join();
        }
        addRankIndexIfMissing(client, name);
    }

    /** An earlier release may have made the table. Another process may add the index at the same time. */
    private static void addRankIndexIfMissing(DynamoDbAsyncClient client, String name) {
        if (hasRankIndex(client, name)) {
            return;
        }
        Throwable failure = client.updateTable(table -> table.tableName(name)
                        .attributeDefinitions(
                                attribute(Schema.RANKING, ScalarAttributeType.S),
                                attribute(Schema.RANK, ScalarAttributeType.S))
                        .globalSecondaryIndexUpdates(GlobalSecondaryIndexUpdate.builder()
                                .create(index -> index.indexName(RANK_INDEX.indexName())
                                        .keySchema(RANK_INDEX.keySchema())
                                        .projection(RANK_INDEX.projection()))
                                .build()))
                .handle((reply, cause) -> cause)
                .join();
        if (!hasRankIndex(client, name)) {
            throw new IllegalStateException(
                    "Cannot add the index " + Schema.RANK_INDEX + " to the table " + name, failure);
        }
    }

    private static boolean hasRankIndex(DynamoDbAsyncClient client, String name) {
        return client.describeTable(table -> table.tableName(name)).join().table().globalSecondaryIndexes().stream()
                .anyMatch(index -> index.indexName().equals(Schema.RANK_INDEX));
    }

    private static AttributeDefinition attribute(String name, ScalarAttributeType type) {
        return AttributeDefinition.builder()
                .attributeName(name)
                .attributeType(type)
                .build();
    }

    private static List<KeySchemaElement> keys(String partition, String sort) {
        return List.of(
                KeySchemaElement.builder()
                        .attributeName(partition)
                        .keyType(KeyType.HASH)
                        .build(),
                KeySchemaElement.builder()
                        .attributeName(sort)
                        .keyType(KeyType.RANGE)
                        .build());
    }
}
