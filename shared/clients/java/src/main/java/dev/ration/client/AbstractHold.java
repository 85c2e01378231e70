package dev.ration.client;

import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** What the holds on quotas and on rate limits share: they end once, and their asynchronous steps keep their order. */
abstract class AbstractHold implements AutoCloseable {
    private final Workers workers;
    private final Object order = new Object();
    private CompletableFuture<?> last = CompletableFuture.completedFuture(true);
    private boolean committed;
    private boolean open;

    AbstractHold(Workers workers, boolean open) {
        this.workers = workers;
        this.open = open;
    }

    /** Ask this before doing the work. */
    public abstract boolean allowed();

    /** Releases the hold, unless it was committed or an asynchronous commit, for which this waits, succeeds. */
    @Override
    public void close() {
        CompletableFuture<?> before;
        synchronized (order) {
            before = last;
        }
        before.join();
        releaseIfOpen();
    }

    public CompletableFuture<Void> closeAsync() {
        return inOrder(this::releaseIfOpen);
    }

    abstract Object decision();

    abstract void release();

    CompletableFuture<Void> inOrder(Runnable step) {
        return askInOrder(() -> {
                    step.run();
                    return true;
                })
                .thenAccept(done -> {});
    }

    <T> CompletableFuture<T> askInOrder(Supplier<T> step) {
        var done = new CompletableFuture<Boolean>();
        synchronized (order) {
            CompletableFuture<?> before = last;
            last = done;
            return workers.surely(() -> {
                before.join();
                try {
                    return step.get();
                } finally {
                    done.complete(true);
                }
            });
        }
    }

    synchronized void commitBy(Runnable commit) {
        mustBeOpen();
        commit.run();
        committed = true;
        open = false;
    }

    synchronized void mustBeOpen() {
        if (!open) {
            throw new IllegalStateException(
                    !allowed()
                            ? "Nothing is held; ask allowed() before doing the work. The decision was " + decision()
                            : "The hold was already " + (committed ? "committed" : "released"));
        }
    }

    private synchronized void releaseIfOpen() {
        if (open) {
            open = false;
            release();
        }
    }
}
