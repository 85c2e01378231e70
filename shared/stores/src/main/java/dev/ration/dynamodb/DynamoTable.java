package dev.ration.dynamodb;

import static software.amazon.awssdk.services.dynamodb.model.ReturnConsumedCapacity.TOTAL;

import dev.ration.flow.Steps;
import dev.ration.metrics.Metrics;
import dev.ration.problem.Outage;
import dev.ration.table.Condition;
import dev.ration.table.Item;
import dev.ration.table.Key;
import dev.ration.table.Page;
import dev.ration.table.Range;
import dev.ration.table.Schema;
import dev.ration.table.Table;
import dev.ration.table.Update;
import io.smallrye.mutiny.Uni;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.services.dynamodb.DynamoDbAsyncClient;
import software.amazon.awssdk.services.dynamodb.model.AttributeValue;
import software.amazon.awssdk.services.dynamodb.model.ConditionalCheckFailedException;
import software.amazon.awssdk.services.dynamodb.model.GetItemResponse;
import software.amazon.awssdk.services.dynamodb.model.KeysAndAttributes;
import software.amazon.awssdk.services.dynamodb.model.QueryRequest;
import software.amazon.awssdk.services.dynamodb.model.ReturnValue;

/** The table on DynamoDB. Each call is sent once; {@link RetryingTable} decides what is tried again. */
public final class DynamoTable implements Table, AutoCloseable {
    private static final int BATCH = 100;
    private static final int BATCH_ROUNDS = 6;

    private final DynamoDbAsyncClient client;
    private final String name;
    private final ScheduledThreadPoolExecutor timer = new ScheduledThreadPoolExecutor(1, task -> {
        Thread thread = new Thread(task, "dynamodb-deadlines");
        thread.setDaemon(true);
        return thread;
    });
    private final Calls calls;
    private final Spending reads;
    private final Spending writes;

    /** Takes over a client whose own retries are off, as {@link DynamoClients} makes them. */
    public DynamoTable(DynamoDbAsyncClient client, String name, Metrics metrics) {
        this.client = client;
        this.name = name;
        reads = new Spending(metrics, "read");
        writes = new Spending(metrics, "write");
        timer.setRemoveOnCancelPolicy(true);
        calls = new Calls(timer, () -> getItem(client, name, Key.alone("probe")), metrics);
    }

    @Override
    public Uni<Item> get(Key key) {
        return calls.make(() -> getItem(client, name, key))
                .invoke(reply -> reads.add(reply.consumedCapacity()))
                .map(reply -> reply.hasItem() ? Attributes.read(reply.item()) : Item.missing(key));
    }

    @Override
    public Uni<List<Item>> getAll(List<Key> keys) {
        List<List<Key>> batches = IntStream.iterate(0, from -> from < keys.size(), from -> from + BATCH)
                .mapToObj(from -> keys.subList(from, Math.min(keys.size(), from + BATCH)))
                .toList();
        return Uni.createFrom().deferred(() -> {
            Map<Key, Item> found = new ConcurrentHashMap<>();
            return Steps.all(
                            batches,
                            4,
                            batch ->
                                    getBatch(batch.stream().map(Attributes::key).toList(), found, 1))
                    .map(done -> keys.stream()
                            .map(key -> found.getOrDefault(key, Item.missing(key)))
                            .toList());
        });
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
        String keys = words.name(Schema.PARTITION) + "=" + words.value(range.partition()) + " AND "
                + words.name(Schema.SORT) + " BETWEEN " + words.value(range.from()) + " AND " + words.value(range.to());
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
        timer.shutdownNow();
    }

    private static CompletableFuture<GetItemResponse> getItem(DynamoDbAsyncClient client, String table, Key key) {
        return client.getItem(request -> request.tableName(table)
                .key(Attributes.key(key))
                .consistentRead(true)
                .returnConsumedCapacity(TOTAL));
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

    /** A key that DynamoDB leaves unprocessed is not a missing item, so it is asked for again. */
    private Uni<Void> getBatch(List<Map<String, AttributeValue>> keys, Map<Key, Item> found, int round) {
        var wanted = KeysAndAttributes.builder().keys(keys).consistentRead(true).build();
        return calls.make(() -> client.batchGetItem(
                        request -> request.requestItems(Map.of(name, wanted)).returnConsumedCapacity(TOTAL)))
                .chain(reply -> {
                    reads.add(reply.consumedCapacity().stream().findAny().orElse(null));
                    reply.responses().getOrDefault(name, List.of()).stream()
                            .map(Attributes::read)
                            .forEach(item -> found.put(item.key(), item));
                    KeysAndAttributes left = reply.unprocessedKeys().get(name);
                    if (left == null || left.keys().isEmpty()) {
                        return Steps.done();
                    }
                    return round < BATCH_ROUNDS
                            ? getBatch(left.keys(), found, round + 1)
                            : Steps.fail(Outage.passing("DynamoDB is throttling", null));
                });
    }
}
