package dev.ration.flow;

import io.smallrye.mutiny.Uni;
import io.smallrye.mutiny.subscription.UniEmitter;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One run of {@link Steps#all}. Steps may end on any thread, or at once, which must not deepen the stack. */
final class ManySteps<A, B> {
    private final List<A> inputs;
    private final int width;
    private final Function<A, Uni<B>> step;
    private final UniEmitter<? super List<B>> caller;
    private final List<B> results;
    private int started;
    private int ended;

    /** Whether some thread is in {@link #startMore}, and will see what has changed. */
    private boolean starting = true;

    private boolean stopped;
    private @Nullable Throwable failure;

    ManySteps(List<A> inputs, int width, Function<A, Uni<B>> step, UniEmitter<? super List<B>> caller) {
        this.inputs = inputs;
        this.width = width;
        this.step = step;
        this.caller = caller;
        results = new ArrayList<>(Collections.nCopies(inputs.size(), null));
    }

    void start() {
        caller.onTermination(this::stop);
        startMore();
    }

    private void startMore() {
        while (true) {
            int index;
            synchronized (this) {
                boolean more = !stopped && started < inputs.size();
                if (!more && ended == started) {
                    break;
                }
                if (!more || started - ended == width) {
                    starting = false;
                    return;
                }
                index = started++;
            }
            Steps.deferred(() -> step.apply(inputs.get(index)))
                    .subscribe()
                    .with(result -> end(index, result, null), cause -> end(index, null, cause));
        }
        if (failure != null) {
            caller.fail(failure);
        } else {
            caller.complete(Collections.unmodifiableList(results));
        }
    }

    private void end(int index, @Nullable B result, @Nullable Throwable cause) {
        synchronized (this) {
            ended++;
            results.set(index, result);
            if (cause != null && !stopped) {
                failure = cause;
                stopped = true;
            }
            if (starting) {
                return;
            }
            starting = true;
        }
        startMore();
    }

    private synchronized void stop() {
        stopped = true;
    }
}
