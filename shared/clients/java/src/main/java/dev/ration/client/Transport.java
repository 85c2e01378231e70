package dev.ration.client;

import com.fasterxml.jackson.databind.JsonNode;
import java.net.URI;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Sends a request until the service itself has answered it. */
final class Transport {
    private final String base;
    private final Credentials credentials;
    private final Duration timeout;
    private final Http http;
    private final Breaker breaker = new Breaker();

    private final AtomicLong changes = new AtomicLong();

    /** A success or a refusal. The time of asking puts answers that overtook each other back in order. */
    record Answer(JsonNode body, long askedAtNanos) {}

    Transport(URI url, Credentials credentials, Duration timeout) {
        this.base = url.toString().replaceFirst("/+$", "");
        this.credentials = credentials;
        this.timeout = timeout;
        this.http = new Http(url, timeout);
    }

    /** Rises with each change by this client that may have made room, and so ends the refusals remembered before it. */
    long changes() {
        return changes.get();
    }

    void noteChange() {
        changes.incrementAndGet();
    }

    Answer post(String path, Object body) {
        return send("POST", path, body, timeout);
    }

    Answer send(String method, String path, @Nullable Object body) {
        return send(method, path, body, timeout);
    }

    /** The service decides an array entry by entry, so it gets longer. */
    Answer postArray(String path, List<?> entries) {
        return send("POST", path, entries, timeout.multipliedBy(5));
    }

    /** One attempt at the calls of separate callers, each of which keeps count of its own attempts. */
    Answer postShared(String path, Json.Content array) throws Miss {
        return attempt("POST", path, Map.of("Prefer", "shared"), Json.bytes(array), timeout);
    }

    /** Starts a call. Throws while the service is known to be down. */
    Attempts begin(boolean hasId) {
        return new Attempts(breaker.admit() ? Attempts.MOST : 1, hasId);
    }

    UnavailableException giveUp(Attempts attempts, Miss last) {
        String detail = "Ration at " + base + " is unavailable: " + last.getMessage();
        if (!last.fromRation) {
            breaker.tripIfSilent(detail);
        }
        return new UnavailableException(last.status, detail, attempts.mayHaveLanded());
    }

    static RationException notRation(String path) {
        return new RationException(200, "not-ration", "The answer to " + path + " is not a decision of Ration's");
    }

    private Answer send(String method, String path, @Nullable Object body, Duration limit) {
        byte[] bytes = Json.bytes(body);
        Attempts attempts = begin(true);
        while (true) {
            try {
                return attempt(method, path, Map.of(), bytes, limit);
            } catch (Miss miss) {
                long pauseMillis = attempts.pauseAfter(miss);
                if (pauseMillis == Attempts.GIVE_UP || !Workers.sleep(pauseMillis)) {
                    throw giveUp(attempts, miss);
                }
            }
        }
    }

    private Answer attempt(String method, String path, Map<String, String> more, byte[] body, Duration limit)
            throws Miss {
        URI uri = URI.create(base + path);
        Map<String, String> headers = new HashMap<>(more);
        if (body.length > 0) {
            headers.put("Content-Type", "application/json");
        }
        try {
            headers.putAll(credentials.headers(method, uri, body));
        } catch (RuntimeException e) {
            throw new RationException(401, "no-credentials", "No credentials could be had: " + e.getMessage());
        }
        long askedAt = System.nanoTime();
        try {
            return new Answer(read(http.exchange(method, uri, headers, body, limit)), askedAt);
        } catch (Miss miss) {
            if (!miss.fromRation && !Thread.currentThread().isInterrupted()) {
                breaker.noteSilence();
            }
            throw miss;
        }
    }

    private JsonNode read(Connection.Response response) throws Miss {
        int status = response.status();
        JsonNode body = Json.read(response.body());
        // A gateway's 429 or 503 has none of these.
        boolean fromRation = body.has("allowed") || (body.has("code") && body.has("detail"));
        if (fromRation || status < 400) {
            breaker.reset();
        }
        if (status / 100 == 2 && !body.isContainerNode()) {
            throw new RationException(status, "not-ration", base + " did not answer in JSON. Is it Ration's address?");
        }
        if (status / 100 == 2 || (status == 429 && fromRation)) {
            return body;
        }
        String code = body.path("code").asText("http-" + status);
        String detail = body.path("detail")
                .asText(("HTTP " + status + " " + body.path("message").asText()).strip());
        if (status == 429 || Miss.isMiss(status, code)) {
            // What a gateway turned away, or the server shed, changed nothing.
            throw new Miss(status, detail, fromRation, status != 429 && !code.equals("overloaded"));
        }
        throw new RationException(status, code, detail);
    }
}
