package dev.ration.dynamodb;

import static java.util.Objects.requireNonNull;

import dev.ration.flow.Steps;
import dev.ration.problem.Outage;
import dev.ration.table.Item;
import dev.ration.table.Key;
import io.smallrye.mutiny.Uni;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.services.dynamodb.model.BatchGetItemResponse;

/**
 * Lets the reads that are wanted together share one BatchGetItem, and those of one key share its item. A batch leaves
 * at once unless several are unanswered: then it gathers reads until one of those returns, for a few milliseconds at
 * most. A read joins only a batch that has not left, so it still sees every write that came before it.
 */
final class Gets {
    static final long LONGEST_WAIT_MILLIS = 3;

    private static final int BUSY = 2;
    private static final int MOST_KEYS = 100;

    private final Executor soon;
    private final Executor later;
    private final Function<Collection<Key>, Uni<BatchGetItemResponse>> call;
    private @Nullable Map<Key, CompletableFuture<Item>> open;
    private int unanswered;

    /** {@code later} runs its tasks after the longest wait. */
    Gets(Executor soon, Executor later, Function<Collection<Key>, Uni<BatchGetItemResponse>> call) {
        this.soon = soon;
        this.later = later;
        this.call = call;
    }

    Uni<Item> get(Key key) {
        return Steps.deferred(() -> Steps.join(join(key)));
    }

    private synchronized CompletableFuture<Item> join(Key key) {
        Map<Key, CompletableFuture<Item>> batch = open == null ? new HashMap<>() : open;
        if (open == null) {
            open = batch;
            (unanswered < BUSY ? soon : later).execute(() -> leave(batch));
        }
        CompletableFuture<Item> read = batch.computeIfAbsent(key, unused -> new CompletableFuture<>());
        if (batch.size() == MOST_KEYS && close(batch)) {
            soon.execute(() -> send(batch));
        }
        return read;
    }

    private void leave(Map<Key, CompletableFuture<Item>> batch) {
        if (close(batch)) {
            send(batch);
        }
    }

    /** False if it has left already. */
    @SuppressWarnings("ReferenceEquality")
    private synchronized boolean close(Map<Key, CompletableFuture<Item>> batch) {
        if (open != batch) {
            return false;
        }
        open = null;
        unanswered++;
        return true;
    }

    private void send(Map<Key, CompletableFuture<Item>> batch) {
        call.apply(batch.keySet())
                .eventually(this::answered)
                .invoke(reply -> answer(batch, reply))
                .subscribe()
                .with(reply -> {}, failure -> batch.values().forEach(read -> read.completeExceptionally(failure)));
    }

    private synchronized void answered() {
        Map<Key, CompletableFuture<Item>> waiting = open;
        if (--unanswered < BUSY && waiting != null) {
            soon.execute(() -> leave(waiting));
        }
    }

    /** Each key has its own fate: one that is throttled or damaged fails no other. */
    private static void answer(Map<Key, CompletableFuture<Item>> batch, BatchGetItemResponse reply) {
        reply.unprocessedKeys().values().stream()
                .flatMap(left -> left.keys().stream())
                .forEach(key -> requireNonNull(batch.get(Attributes.keyOf(key)))
                        .completeExceptionally(Outage.passing("DynamoDB is throttling", null)));
        reply.responses().values().stream().flatMap(List::stream).forEach(stored -> {
            CompletableFuture<Item> read = requireNonNull(batch.get(Attributes.keyOf(stored)));
            try {
                read.complete(Attributes.read(stored));
            } catch (Item.Unreadable damage) {
                read.completeExceptionally(damage);
            }
        });
        batch.forEach((key, read) -> read.complete(Item.missing(key)));
    }
}
