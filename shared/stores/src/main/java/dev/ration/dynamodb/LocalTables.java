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
import software.amazon.awssdk.services.dynamodb.model.KeySchemaElement;
import software.amazon.awssdk.services.dynamodb.model.KeyType;
import software.amazon.awssdk.services.dynamodb.model.ProjectionType;
import software.amazon.awssdk.services.dynamodb.model.ResourceInUseException;
import software.amazon.awssdk.services.dynamodb.model.ScalarAttributeType;

/** Creates the table on a local server. On AWS the stack creates it, from the same {@link Schema}. */
public final class LocalTables {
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
                                    attribute(Schema.DUE_AT, ScalarAttributeType.N))
                            .keySchema(keys(Schema.PARTITION, Schema.SORT))
                            .globalSecondaryIndexes(GlobalSecondaryIndex.builder()
                                    .indexName(Schema.DUE_INDEX)
                                    .keySchema(keys(Schema.DUE_QUEUE, Schema.DUE_AT))
                                    .projection(projection -> projection.projectionType(ProjectionType.KEYS_ONLY))
                                    .build()))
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
