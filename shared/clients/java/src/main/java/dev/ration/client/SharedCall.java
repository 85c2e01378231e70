package dev.ration.client;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** One caller's entry of a shared request, and what it makes of the outcome. One thread at a time works on it. */
abstract class SharedCall<T> {
    final CompletableFuture<T> result = new CompletableFuture<>();
    /** The sender and an interrupted caller can both try to finish it. */
    private final AtomicBoolean finished = new AtomicBoolean();

    /** Its caller is blocked on it, so finishing it runs no callback. */
    boolean awaited;

    long queuedAtNanos;
    private @Nullable Attempts attempts;
    private @Nullable JsonNode entry;
    private long askedAtNanos;
    private @Nullable RuntimeException failure;

    abstract void writeFields(JsonGenerator out) throws IOException;

    /** How many characters of it are the caller's own text. */
    abstract int length();

    abstract T answered(JsonNode entry, long askedAtNanos);

    abstract T unanswered(UnavailableException outage);

    void begin(Attempts allowed) {
        attempts = allowed;
    }

    Attempts attempts() {
        return requireNonNull(attempts);
    }

    void answer(JsonNode answer, long askedAt) {
        entry = answer;
        askedAtNanos = askedAt;
    }

    void fail(RuntimeException cause) {
        failure = cause;
    }

    /** False while it is to be tried again. */
    boolean hasOutcome() {
        return entry != null || failure != null;
    }

    void finish(Workers workers) {
        finish(workers, failure);
    }

    void finish(Workers workers, @Nullable RuntimeException cause) {
        if (finished.compareAndSet(false, true)) {
            workers.finish(result, () -> value(cause));
        }
    }

    private T value(@Nullable RuntimeException cause) {
        if (cause == null) {
            return answered(requireNonNull(entry), askedAtNanos);
        }
        // A caller who has given up must not be charged from the outage allowance.
        if (cause instanceof UnavailableException outage && !result.isDone()) {
            return unanswered(outage);
        }
        throw cause;
    }
}
