package dev.ration.dynamodb;

import static software.amazon.awssdk.services.dynamodb.model.ReturnConsumedCapacity.TOTAL;

import dev.ration.flow.Lists;
import dev.ration.metrics.Metrics;
import dev.ration.problem.Outage;
import dev.ration.table.Condition;
import dev.ration.table.Item;
import dev.ration.table.Key;
import dev.ration.table.Page;
import dev.ration.table.Range;
import dev.ration.table.Schema;
import dev.ration.table.Table;
import dev.ration.table.TableKeys;
import dev.ration.table.Update;
import io.smallrye.mutiny.Uni;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.services.dynamodb.DynamoDbAsyncClient;
import software.amazon.awssdk.services.dynamodb.model.BatchGetItemResponse;
import software.amazon.awssdk.services.dynamodb.model.ConditionalCheckFailedException;
import software.amazon.awssdk.services.dynamodb.model.DynamoDbException;
import software.amazon.awssdk.services.dynamodb.model.KeysAndAttributes;
import software.amazon.awssdk.services.dynamodb.model.QueryRequest;
import software.amazon.awssdk.services.dynamodb.model.ReturnValue;

/** The table on DynamoDB. Each call is sent once; {@link RetryingTable} decides what is tried again. */
public final class DynamoTable implements Table, AutoCloseable {
    private final DynamoDbAsyncClient client;
    private final String name;
    private final Gets gets;
    private final Calls calls;
    private final Spending reads;
    private final Spending writes;

    /** Takes over a client whose own retries are off, as {@link DynamoClients} makes them. */
    public DynamoTable(DynamoDbAsyncClient client, String name, Metrics metrics) {
        this.client = client;
        this.name = name;
        reads = new Spending(metrics, "read");
        writes = new Spending(metrics, "write");
        ScheduledExecutorService threads = DynamoClients.threads().eventLoopGroup();
        calls = new Calls(threads, () -> getItems(client, name, List.of(TableKeys.PROBE)), metrics);
        gets = new Gets(
                threads,
                task -> {
                    var unused = threads.schedule(task, Gets.LONGEST_WAIT_MILLIS, TimeUnit.MILLISECONDS);
                },
                keys -> calls.make(() -> getItems(client, name, keys))
                        .invoke(reply -> reads.add(
                                reply.consumedCapacity().stream().findAny().orElse(null))));
    }

    @Override
    public Uni<Item> get(Key key) {
        return gets.get(key);
    }

    @Override
    public Uni<Optional<Item>> update(Update update) {
        var words = new Expressions();
        String changes = words.update(update);
        String condition = words.condition(update.condition());
        return calls.make(() -> client.updateItem(request -> request.tableName(name)
                        .key(Attributes.key(update.key()))
                        .updateExpression(changes)
                        .conditionExpression(condition)
                        .expressionAttributeNames(words.names())
                        .expressionAttributeValues(words.values())
                        .returnConsumedCapacity(TOTAL)
                        .returnValues(ReturnValue.ALL_NEW)))
                .invoke(reply -> writes.add(reply.consumedCapacity()))
                .map(reply -> Optional.of(Attributes.read(reply.attributes())))
                .onFailure(ConditionalCheckFailedException.class)
                .recoverWithItem(() -> writes.failedCondition(Optional.empty()));
    }

    /** Stores a whole item, in place of any with its key. May be sent twice. */
    public Uni<Void> put(Item item) {
        return calls.make(
                        () -> client.putItem(request -> request.tableName(name).item(Attributes.whole(item))))
                .replaceWithVoid();
    }

    @Override
    public Uni<Boolean> delete(Key key, Condition condition) {
        var words = new Expressions();
        String test = words.condition(condition);
        return calls.make(() -> client.deleteItem(request -> request.tableName(name)
                        .key(Attributes.key(key))
                        .conditionExpression(test)
                        .expressionAttributeNames(words.names())
                        .expressionAttributeValues(words.values())
                        .returnConsumedCapacity(TOTAL)))
                .invoke(reply -> writes.add(reply.consumedCapacity()))
                .replaceWith(true)
                .onFailure(ConditionalCheckFailedException.class)
                .recoverWithItem(() -> writes.failedCondition(false));
    }

    @Override
    public Uni<Page> query(Range range, @Nullable Item after, int limit) {
        var words = new Expressions();
        String keys = words.name(range.ranked() ? Schema.RANKING : Schema.PARTITION) + "="
                + words.value(range.partition()) + " AND " + words.name(range.ranked() ? Schema.RANK : Schema.SORT)
                + " BETWEEN " + words.value(range.from()) + " AND " + words.value(range.to());
        if (range.ranked()) {
            Item place = after == null
                    ? null
                    : new Item(
                            after.key(),
                            Map.of(Schema.RANKING, range.partition(), Schema.RANK, after.text(Schema.RANK)));
            return page(
                            QueryRequest.builder().indexName(Schema.RANK_INDEX).keyConditionExpression(keys),
                            words,
                            place,
                            limit)
                    .onFailure(failure -> failure instanceof DynamoDbException
                            && String.valueOf(failure.getMessage()).matches("(?s).*(specified index|backfilling).*"))
                    .transform(failure -> Outage.lasting(
                            "The table lacks its index " + Schema.RANK_INDEX + ", or is still building it"));
        }
        var request = QueryRequest.builder()
                .keyConditionExpression(keys)
                .consistentRead(true)
                .scanIndexForward(!range.descending());
        return page(request, words, after == null ? null : Item.missing(after.key()), limit);
    }

    @Override
    public Uni<Page> due(String queue, long untilMillis, @Nullable Item after, int limit) {
        var words = new Expressions();
        String keys = words.name(Schema.DUE_QUEUE) + "=" + words.value(queue) + " AND " + words.name(Schema.DUE_AT)
                + "<=" + words.value(untilMillis);
        return page(
                QueryRequest.builder().indexName(Schema.DUE_INDEX).keyConditionExpression(keys), words, after, limit);
    }

    @Override
    public Uni<Page> scan(String partitionPrefix, @Nullable Item after, int limit) {
        var words = new Expressions();
        String filter = words.condition(
                partitionPrefix.isEmpty() ? Condition.ALWAYS : Condition.startsWith(Schema.PARTITION, partitionPrefix));
        return calls.make(() -> client.scan(request -> request.tableName(name)
                        .consistentRead(true)
                        .filterExpression(filter)
                        .expressionAttributeNames(words.names())
                        .expressionAttributeValues(words.values())
                        .exclusiveStartKey(after == null ? null : Attributes.key(after.key()))
                        .returnConsumedCapacity(TOTAL)
                        .limit(limit)))
                .invoke(reply -> reads.add(reply.consumedCapacity()))
                .map(reply -> Attributes.page(reply.items(), reply.lastEvaluatedKey()));
    }

    @Override
    public void close() {
        client.close();
    }

    private static CompletableFuture<BatchGetItemResponse> getItems(
            DynamoDbAsyncClient client, String table, Collection<Key> keys) {
        var wanted = KeysAndAttributes.builder()
                .keys(Lists.map(keys, Attributes::key))
                .consistentRead(true)
                .build();
        return client.batchGetItem(
                request -> request.requestItems(Map.of(table, wanted)).returnConsumedCapacity(TOTAL));
    }

    private Uni<Page> page(QueryRequest.Builder query, Expressions words, @Nullable Item after, int limit) {
        QueryRequest request = query.tableName(name)
                .expressionAttributeNames(words.names())
                .expressionAttributeValues(words.values())
                .exclusiveStartKey(Attributes.place(after))
                .returnConsumedCapacity(TOTAL)
                .limit(limit)
                .build();
        return calls.make(() -> client.query(request))
                .invoke(reply -> reads.add(reply.consumedCapacity()))
                .map(reply -> Attributes.page(reply.items(), reply.lastEvaluatedKey()));
    }
}
