package dev.ration.rate;

import dev.ration.flow.Steps;
import dev.ration.problem.Outage;
import io.smallrye.mutiny.Uni;
import io.smallrye.mutiny.infrastructure.Infrastructure;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Reads that a decision can do without. Only so many are under way, whether or not anyone still waits for them. The
 * rest take turns, and a read is timed from its turn, so a rush of callers is not mistaken for a slow table.
 */
final class BoundedReads {
    static final int MOST = 64;

    private static final Duration PATIENT = Duration.ofSeconds(1);
    private static final Duration HURRIED = Duration.ofMillis(50);
    private static final Duration FOR_A_TURN = Duration.ofSeconds(5);
    private static final long HURRY_FOR_NANOS = TimeUnit.SECONDS.toNanos(5);

    private final Deque<CompletableFuture<Boolean>> turns = new ArrayDeque<>();
    private int underWay;
    private volatile long hurryUntilNanos = System.nanoTime();

    /**
     * What {@code read} gives, or {@code lastKnown} if the table is slow or down. A read that is given up goes on, and
     * fills the cache if it can.
     *
     * @param alone it is its request's only read, and goes ahead of those of arrays
     */
    <T> Uni<T> orElse(boolean alone, Supplier<Uni<T>> read, Supplier<T> lastKnown) {
        // Joined, so that a caller who cancels cannot drop a turn.
        return Steps.deferred(() -> Steps.join(turn(alone)
                .chain(given -> given ? start(read) : Steps.<T>fail(slow()))
                .onFailure(Outage.class)
                .recoverWithItem(lastKnown)
                .subscribeAsCompletionStage()));
    }

    private synchronized Uni<Boolean> turn(boolean alone) {
        if (underWay < MOST) {
            underWay++;
            return Steps.just(true);
        }
        if (hurried()) {
            return Steps.just(false);
        }
        var turn = new CompletableFuture<Boolean>();
        if (alone) {
            turns.addFirst(turn);
        } else {
            turns.addLast(turn);
        }
        // On another thread, or each read that the cache answers would start the next one deeper in the stack.
        return Steps.join(turn)
                .ifNoItem()
                .after(FOR_A_TURN)
                .recoverWithUni(() -> giveUp(turn))
                .emitOn(Infrastructure.getDefaultExecutor());
    }

    /** A turn that came at the last moment is taken, since only a read can pass it on. */
    @SuppressWarnings("CollectionUndefinedEquality") // By identity.
    private synchronized Uni<Boolean> giveUp(CompletableFuture<Boolean> turn) {
        return turns.remove(turn) ? Steps.just(false) : Steps.join(turn);
    }

    private <T> Uni<T> start(Supplier<Uni<T>> read) {
        boolean hurried = hurried();
        Uni<T> watched = within(PATIENT, Steps.deferred(read::get).eventually(this::passTurn))
                .onItemOrFailure()
                .invoke((value, failure) -> note(failure));
        return hurried ? within(HURRIED, watched) : watched;
    }

    private synchronized void passTurn() {
        CompletableFuture<Boolean> next = turns.poll();
        if (next == null) {
            underWay--;
        } else {
            next.complete(true);
        }
    }

    /** Hurry lasts only while reads go on failing or taking too long: one that is answered in time ends it. */
    private synchronized void note(@Nullable Throwable failure) {
        boolean slow = failure instanceof Outage;
        hurryUntilNanos = System.nanoTime() + (slow ? HURRY_FOR_NANOS : 0);
        while (slow && !turns.isEmpty()) {
            turns.remove().complete(false);
        }
    }

    private boolean hurried() {
        return System.nanoTime() - hurryUntilNanos < 0;
    }

    private static <T> Uni<T> within(Duration wait, Uni<T> read) {
        return Steps.join(read.subscribeAsCompletionStage())
                .ifNoItem()
                .after(wait)
                .failWith(BoundedReads::slow);
    }

    private static Outage slow() {
        return Outage.lasting("The table is slow");
    }
}
