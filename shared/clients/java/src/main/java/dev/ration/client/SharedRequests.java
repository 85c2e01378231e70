package dev.ration.client;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;

/**
 * Sends the calls of one route that wait at the same moment as one array. There is no timer: a call leaves at once
 * unless enough requests are under way, and then it leaves with all others that came meanwhile.
 *
 * <p>A request has one attempt, and calls that it did not decide queue again. So no request keeps its turn for longer
 * than the timeout, which is what bounds the wait of those behind it.
 */
final class SharedRequests {
    /** One is worked on here while the other is at the service. More would only make each smaller. */
    private static final int USUAL_REQUESTS = 2;
    /** Beyond the usual ones, only full requests leave. */
    private static final int MOST_REQUESTS = 16;

    private static final int MOST_CALLS = 256;
    /** Far below what the service refuses a whole body for. A longer call goes alone. */
    private static final int MOST_CHARACTERS = 32_000;

    private final ArrayRoute route;
    private final Workers workers;
    private final Queue<SharedCall<?>> waiting = new ArrayDeque<>();
    private int requests;
    private boolean senderStarting;

    SharedRequests(ArrayRoute route, Workers workers) {
        this.route = route;
        this.workers = workers;
    }

    <T> CompletableFuture<T> start(SharedCall<T> call) {
        if (admit(call)) {
            enqueue(call);
        }
        return call.result;
    }

    /** A caller who finds nobody else sends on its own thread. */
    <T> T await(SharedCall<T> call) {
        call.awaited = true;
        if (admit(call)) {
            if (takeTurnAlone()) {
                call.queuedAtNanos = System.nanoTime();
                try {
                    attempt(List.of(call));
                } finally {
                    endTurn();
                }
            } else {
                enqueue(call);
            }
        }
        boolean interrupted = false;
        try {
            while (true) {
                try {
                    return call.result.get();
                } catch (InterruptedException e) {
                    interrupted = true;
                    call.finish(workers, new UnavailableException(0, "The thread was interrupted", true));
                }
            }
        } catch (ExecutionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : new IllegalStateException(e);
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private boolean admit(SharedCall<?> call) {
        try {
            if (!workers.enter()) {
                throw Workers.overloaded(false);
            }
            call.begin(route.begin());
            return true;
        } catch (UnavailableException outage) {
            call.finish(workers, outage);
            return false;
        }
    }

    private void enqueue(SharedCall<?> call) {
        call.queuedAtNanos = System.nanoTime();
        boolean start;
        synchronized (this) {
            waiting.add(call);
            start = takeTurn();
        }
        if (start) {
            workers.send(this::drain);
        }
    }

    private synchronized boolean takeTurnAlone() {
        boolean alone = requests < USUAL_REQUESTS && waiting.isEmpty();
        requests += alone ? 1 : 0;
        return alone;
    }

    /** True if a sender is to be started for those who wait. */
    private synchronized boolean takeTurn() {
        if (senderStarting
                || waiting.isEmpty()
                || requests >= (waiting.size() < MOST_CALLS ? USUAL_REQUESTS : MOST_REQUESTS)) {
            return false;
        }
        requests++;
        senderStarting = true;
        return true;
    }

    private void endTurn() {
        synchronized (this) {
            requests--;
        }
        startSenderIfDue();
    }

    private void startSenderIfDue() {
        if (takeTurn()) {
            workers.send(this::drain);
        }
    }

    /** Callbacks run only once the turn is given up, so one that blocks, or calls the client, stops no request. */
    private void drain() {
        List<SharedCall<?>> unawaited = List.of();
        try {
            for (boolean first = true; unawaited.isEmpty(); first = false) {
                List<SharedCall<?>> calls = take(first);
                if (calls.isEmpty()) {
                    break;
                }
                startSenderIfDue();
                unawaited = attempt(calls);
            }
        } finally {
            endTurn();
        }
        unawaited.forEach(call -> call.finish(workers));
    }

    private synchronized List<SharedCall<?>> take(boolean first) {
        senderStarting &= !first;
        List<SharedCall<?>> calls = new ArrayList<>(Math.min(MOST_CALLS, waiting.size()));
        long characters = 0;
        for (SharedCall<?> next = waiting.peek(); next != null && calls.size() < MOST_CALLS; next = waiting.peek()) {
            characters += next.length();
            if (characters > MOST_CHARACTERS && !calls.isEmpty()) {
                break;
            }
            calls.add(waiting.remove());
        }
        return calls;
    }

    /** Finishes the calls that are awaited, and gives the others that have an outcome. */
    private List<SharedCall<?>> attempt(List<SharedCall<?>> calls) {
        long now = System.nanoTime();
        List<SharedCall<?>> sent = new ArrayList<>(calls.size());
        for (SharedCall<?> call : calls) {
            if (call.result.isDone() || workers.isOverdue(call.queuedAtNanos, now)) {
                call.fail(Workers.overloaded(call.attempts().mayHaveLanded()));
            } else {
                sent.add(call);
            }
        }
        long pauseMillis = sent.isEmpty() ? 0 : route.attempt(sent);
        List<SharedCall<?>> unawaited = new ArrayList<>();
        List<SharedCall<?>> again = new ArrayList<>();
        for (SharedCall<?> call : calls) {
            if (!call.hasOutcome()) {
                again.add(call);
            } else if (call.awaited) {
                call.finish(workers);
            } else {
                unawaited.add(call);
            }
        }
        if (!again.isEmpty()) {
            workers.after(TimeUnit.MILLISECONDS.toNanos(pauseMillis), () -> again.forEach(this::enqueue));
        }
        return unawaited;
    }
}
