package dev.ration.client;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinWorkerThread;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.Supplier;

/** The client's daemon threads, which exist only while there is work, and the bound on the calls that wait for them. */
final class Workers {
    static final int MOST_UNDER_WAY = 100_000;

    private static final int MOST_SENDERS = 256;
    private static final int CALLERS = 64;
    private static final int MOST_CALLERS = 4096;
    private static final int IDLE_SECONDS = 5;

    /** Few are busy, unless callers block them in their callbacks. */
    private final ThreadPoolExecutor senders = new ThreadPoolExecutor(
            0,
            MOST_SENDERS,
            IDLE_SECONDS,
            TimeUnit.SECONDS,
            new SynchronousQueue<>(),
            daemons("ration-sender"),
            new ThreadPoolExecutor.CallerRunsPolicy());

    /** Adds a thread for each that waits for a future, or else callbacks that wait for a commit would leave it none. */
    private final ForkJoinPool callers = new ForkJoinPool(
            CALLERS, Caller::new, null, true, 0, MOST_CALLERS, CALLERS, full -> true, IDLE_SECONDS, TimeUnit.SECONDS);

    private final ScheduledThreadPoolExecutor timer = timer("ration-timer");
    private final AtomicInteger underWay = new AtomicInteger();
    private final long longestWaitNanos;

    Workers(Duration longestWait) {
        longestWaitNanos = longestWait.toNanos();
    }

    static ScheduledThreadPoolExecutor timer(String name) {
        var timer = new ScheduledThreadPoolExecutor(1, daemons(name));
        timer.setKeepAliveTime(IDLE_SECONDS, TimeUnit.SECONDS);
        timer.allowCoreThreadTimeOut(true);
        return timer;
    }

    /** False if the thread was interrupted. */
    static boolean sleep(long millis) {
        try {
            Thread.sleep(millis);
            return true;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return false;
        }
    }

    static UnavailableException overloaded(boolean mayHaveLanded) {
        return new UnavailableException(0, "Too many calls are waiting for Ration", mayHaveLanded);
    }

    /** Counts a call in, until {@link #leave}, whatever the answer. False if it is one too many. */
    boolean enter() {
        return underWay.incrementAndGet() <= MOST_UNDER_WAY;
    }

    void leave() {
        underWay.decrementAndGet();
    }

    boolean isOverdue(long queuedAtNanos, long nowNanos) {
        return nowNanos - queuedAtNanos > longestWaitNanos;
    }

    void send(Runnable sender) {
        senders.execute(sender);
    }

    /** The task must not block. */
    void after(long nanos, Runnable task) {
        var unused = timer.schedule(task, nanos, TimeUnit.NANOSECONDS);
    }

    /** Makes a blocking call on another thread. One that gets no turn in time ends as {@code unsent} says. */
    <T> CompletableFuture<T> call(Supplier<T> call, Function<UnavailableException, T> unsent) {
        var result = new CompletableFuture<T>();
        long queuedAt = System.nanoTime();
        Supplier<T> turnedAway = () -> unsent.apply(overloaded(false));
        if (enter()) {
            callers.execute(() -> finish(result, isOverdue(queuedAt, System.nanoTime()) ? turnedAway : call));
        } else {
            finish(result, turnedAway);
        }
        return result;
    }

    <T> CompletableFuture<T> call(Supplier<T> call) {
        return call(call, outage -> {
            throw outage;
        });
    }

    /** What ends work that was already allowed always gets its turn. */
    CompletableFuture<Void> end(Runnable ending) {
        return surely(() -> {
                    ending.run();
                    return true;
                })
                .thenAccept(done -> {});
    }

    <T> CompletableFuture<T> surely(Supplier<T> call) {
        var result = new CompletableFuture<T>();
        enter();
        callers.execute(() -> finish(result, call));
        return result;
    }

    /** Counts the call out before its callbacks run, since one of them may close the client. */
    <T> void finish(CompletableFuture<T> result, Supplier<T> value) {
        T made;
        try {
            made = value.get();
        } catch (RuntimeException e) {
            leave();
            result.completeExceptionally(e);
            return;
        }
        leave();
        // Nobody else will close a hold whose future was cancelled or timed out.
        if (!result.complete(made) && made instanceof AbstractHold hold) {
            var unused = hold.closeAsync();
        }
    }

    /** Waits until no call is under way, and gives the time that is left. */
    Duration awaitIdle(Duration patience) {
        long deadline = System.nanoTime() + patience.toNanos();
        boolean awake = true;
        while (awake && underWay.get() > 0 && deadline - System.nanoTime() > 0) {
            awake = sleep(1);
        }
        return Duration.ofNanos(Math.max(0, deadline - System.nanoTime()));
    }

    private static ThreadFactory daemons(String name) {
        return work -> {
            var daemon = new Thread(work, name);
            daemon.setDaemon(true);
            return daemon;
        };
    }

    private static final class Caller extends ForkJoinWorkerThread {
        Caller(ForkJoinPool pool) {
            super(pool);
            setName("ration-caller");
        }
    }
}
