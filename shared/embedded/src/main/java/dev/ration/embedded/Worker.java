package dev.ration.embedded;

import dev.ration.problem.Outage;
import io.netty.util.concurrent.EventExecutor;
import io.netty.util.internal.ThreadExecutorMap;
import io.smallrye.mutiny.Uni;
import io.smallrye.mutiny.subscription.UniEmitter;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A thread that takes the waiting calls, makes them in order as one round, and then answers each on its caller's event
 * loop. A loop hands over its calls when it has nothing else to do, and gets its answers as one task, so that threads
 * wake each other once for many calls.
 *
 * @param <R> what the calls of a round work on
 */
final class Worker<R> {
    static final int MOST_WAITING = 16_384;

    /** Enough to be worth a round, which then runs while the loop works on the rest. */
    private static final int MOST_GATHERED = 96;

    private final Consumer<Consumer<R>> round;
    private final int mostInRound;
    private final EventExecutor spareLoop;
    private final Consumer<Throwable> failures;
    private final ThreadLocal<List<Call<?>>> gathered = ThreadLocal.withInitial(ArrayList::new);
    private final Thread thread;

    /** Also the lock of itself and of the two fields below. */
    private final Deque<Call<?>> waiting = new ArrayDeque<>();

    /** The calls of the present round, until the thread or {@link #giveUp} takes them to be answered. */
    private List<Call<?>> running = List.of();

    private boolean closed;

    private final class Call<T> {
        final Function<R, T> work;
        final UniEmitter<? super T> caller;
        final EventExecutor loop;
        long sentAtNanos;

        @Nullable
        T result;

        @Nullable
        Throwable failure;

        Call(Function<R, T> work, UniEmitter<? super T> caller, EventExecutor loop) {
            this.work = work;
            this.caller = caller;
            this.loop = loop;
        }

        void make(R on) {
            try {
                result = work.apply(on);
            } catch (RuntimeException e) {
                failure = e;
            }
        }

        void answer(@Nullable Throwable ofAll) {
            Throwable cause = ofAll != null ? ofAll : failure;
            if (cause == null) {
                caller.complete(result);
            } else {
                failures.accept(cause);
                caller.fail(cause);
            }
        }
    }

    /**
     * @param round begins a round, passes it to the calls, and ends it. If it throws, they all fail
     * @param spareLoop answers the callers that are on no event loop
     * @param failures is told of each call that fails
     */
    Worker(
            String name,
            int mostInRound,
            EventExecutor spareLoop,
            Consumer<Throwable> failures,
            Consumer<Consumer<R>> round) {
        this.round = round;
        this.mostInRound = mostInRound;
        this.spareLoop = spareLoop;
        this.failures = failures;
        thread = new Thread(this::work, name);
        thread.setDaemon(true);
        thread.start();
    }

    <T> Uni<T> call(Function<R, T> work) {
        return Uni.createFrom().emitter(caller -> {
            // Netty has no public way to find the loop of a thread that is outside a Vert.x context.
            EventExecutor loop = ThreadExecutorMap.currentExecutor();
            if (loop == null || loop.isShuttingDown()) {
                handOver(List.of(new Call<>(work, caller, spareLoop)));
                return;
            }
            List<Call<?>> calls = gathered.get();
            calls.add(new Call<>(work, caller, loop));
            if (calls.size() == 1) {
                loop.execute(this::handOverGathered);
            } else if (calls.size() == MOST_GATHERED) {
                handOverGathered();
            }
        });
    }

    /** Fails the calls that were made before an instant. Those of the present round may still land. */
    void giveUp(long beforeNanos) {
        List<Call<?>> overdue = new ArrayList<>();
        synchronized (waiting) {
            if (!running.isEmpty() && running.get(0).sentAtNanos - beforeNanos < 0) {
                overdue.addAll(running);
                running = List.of();
            }
            while (!waiting.isEmpty() && waiting.getFirst().sentAtNanos - beforeNanos < 0) {
                overdue.add(waiting.removeFirst());
            }
        }
        answer(overdue, Outage.lasting("The table's disk did not answer in time"));
    }

    /** Takes no more calls, and waits for those that it has. */
    void close() throws InterruptedException {
        synchronized (waiting) {
            closed = true;
            waiting.notifyAll();
        }
        thread.join();
    }

    private void handOverGathered() {
        List<Call<?>> calls = gathered.get();
        if (!calls.isEmpty()) {
            gathered.set(new ArrayList<>());
            handOver(calls);
        }
    }

    private void handOver(List<Call<?>> calls) {
        long now = System.nanoTime();
        int taken = 0;
        Outage refusal;
        synchronized (waiting) {
            for (; !closed && taken < calls.size() && waiting.size() < MOST_WAITING; taken++) {
                calls.get(taken).sentAtNanos = now;
                waiting.add(calls.get(taken));
            }
            waiting.notifyAll();
            if (taken == calls.size()) {
                return;
            }
            refusal = closed
                    ? Outage.lasting("The table is closed")
                    : Outage.busy("The table has as many calls waiting as it can take");
        }
        answer(calls.subList(taken, calls.size()), refusal);
    }

    private void work() {
        for (List<Call<?>> calls = next(); !calls.isEmpty(); calls = next()) {
            Throwable failure = run(calls);
            synchronized (waiting) {
                calls = running;
                running = List.of();
            }
            answer(calls, failure);
        }
    }

    private @Nullable Throwable run(List<Call<?>> calls) {
        try {
            round.accept(on -> calls.forEach(call -> call.make(on)));
            return null;
        } catch (RuntimeException e) {
            return e;
        }
    }

    /** Empty once it is closed and nothing waits. */
    private List<Call<?>> next() {
        synchronized (waiting) {
            try {
                while (waiting.isEmpty() && !closed) {
                    waiting.wait();
                }
            } catch (InterruptedException e) {
                closed = true;
            }
            running = new ArrayList<>(Math.min(waiting.size(), mostInRound));
            while (!waiting.isEmpty() && running.size() < mostInRound) {
                running.add(waiting.removeFirst());
            }
            return running;
        }
    }

    private void answer(List<Call<?>> calls, @Nullable Throwable ofAll) {
        Map<EventExecutor, List<Call<?>>> byLoop = new HashMap<>(2);
        calls.forEach(call ->
                byLoop.computeIfAbsent(call.loop, loop -> new ArrayList<>()).add(call));
        byLoop.forEach((loop, its) -> {
            Runnable answers = () -> its.forEach(call -> call.answer(ofAll));
            try {
                loop.execute(answers);
            } catch (RejectedExecutionException stopped) {
                answers.run();
            }
        });
    }
}
