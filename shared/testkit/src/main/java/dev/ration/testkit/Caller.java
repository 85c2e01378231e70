package dev.ration.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublisher;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/** Calls an HTTP API as an outside program would. Immutable. A call that gets no answer throws UncheckedIOException. */
public final class Caller {
    private static final HttpClient HTTP = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .proxy(HttpClient.Builder.NO_PROXY)
            .build();

    private final URI base;
    private final Map<String, String> headers;

    /** A caller that sends the key as its bearer token, or no Authorization header without one. */
    public Caller(URI base, @Nullable String key) {
        this(key == null ? Map.of() : Map.of("Authorization", "Bearer " + key), base);
    }

    private Caller(Map<String, String> headers, URI base) {
        this.base = base;
        this.headers = headers;
    }

    /** Percent-encodes text for a path segment or a query value. */
    public static String encode(String text) {
        return URLEncoder.encode(text, UTF_8).replace("+", "%20");
    }

    /** A caller that also sends this header, in place of any other of that name. */
    public Caller withHeader(String name, String value) {
        Map<String, String> more = new LinkedHashMap<>(headers);
        more.put(name, value);
        return new Caller(more, base);
    }

    public Answer get(String path) {
        return send("GET", path, null);
    }

    public Answer post(String path) {
        return send("POST", path, null);
    }

    public Answer post(String path, String json) {
        return send("POST", path, json);
    }

    public Answer put(String path, String json) {
        return send("PUT", path, json);
    }

    public Answer delete(String path) {
        return send("DELETE", path, null);
    }

    public Answer send(String method, String path, @Nullable String json) {
        return join(sendAsync(method, path, json));
    }

    /** Sends a body byte for byte, whether or not it is valid text. */
    public Answer sendBytes(String method, String path, byte[] body) {
        return join(exchange(method, path, BodyPublishers.ofByteArray(body)));
    }

    public CompletableFuture<Answer> getAsync(String path) {
        return sendAsync("GET", path, null);
    }

    public CompletableFuture<Answer> postAsync(String path, String json) {
        return sendAsync("POST", path, json);
    }

    public CompletableFuture<Answer> sendAsync(String method, String path, @Nullable String json) {
        return exchange(method, path, json == null ? BodyPublishers.noBody() : BodyPublishers.ofString(json));
    }

    private CompletableFuture<Answer> exchange(String method, String path, BodyPublisher body) {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(base + path))
                .timeout(Duration.ofMinutes(1))
                .method(method, body);
        if (body.contentLength() != 0) {
            request.header("Content-Type", "application/json");
        }
        headers.forEach(request::setHeader);
        return HTTP.sendAsync(request.build(), BodyHandlers.ofString())
                .thenApply(response -> new Answer(response.statusCode(), response.headers(), response.body()));
    }

    private static Answer join(CompletableFuture<Answer> answer) {
        try {
            return answer.join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof IOException cause ? new UncheckedIOException(cause) : e;
        }
    }
}
