package dev.ration.acceptance.console;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Stands between the browser and the server, and holds back or replaces the answers that a test names. */
final class Gateway implements AutoCloseable {
    /** In place of a status: the connection breaks in the middle of the answer. */
    static final int BROKEN = 0;

    private final HttpClient client =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private final Map<String, CompletableFuture<Integer>> faults = new ConcurrentHashMap<>();
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final HttpServer listener;
    private final URI server;

    Gateway(URI server) throws IOException {
        this.server = server;
        listener = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        listener.setExecutor(threads);
        listener.createContext("/", this::relay);
        listener.start();
    }

    String url() {
        return "http://127.0.0.1:" + listener.getAddress().getPort();
    }

    /**
     * The next such call, as in {@code PUT /quota/policies} with no query, takes effect. Its answer waits for the future,
     * and has that status.
     */
    CompletableFuture<Integer> hold(String call) {
        return faults.computeIfAbsent(call, first -> new CompletableFuture<>());
    }

    @Override
    public void close() {
        listener.stop(0);
        threads.shutdownNow();
    }

    private void relay(HttpExchange exchange) throws IOException {
        var request = HttpRequest.newBuilder(server.resolve(exchange.getRequestURI()))
                .method(
                        exchange.getRequestMethod(),
                        HttpRequest.BodyPublishers.ofByteArray(
                                exchange.getRequestBody().readAllBytes()));
        for (String name : List.of("Authorization", "Accept", "Content-Type")) {
            exchange.getRequestHeaders().getOrDefault(name, List.of()).forEach(value -> request.header(name, value));
        }
        HttpResponse<byte[]> answer = client.sendAsync(request.build(), HttpResponse.BodyHandlers.ofByteArray())
                .join();
        CompletableFuture<Integer> fault = faults.remove(exchange.getRequestMethod() + " "
                + exchange.getRequestURI().toString().replaceFirst("\\?$", ""));
        int status = fault == null ? answer.statusCode() : fault.join();
        for (String name : List.of("Content-Type", "Content-Security-Policy")) {
            answer.headers()
                    .firstValue(name)
                    .ifPresent(value -> exchange.getResponseHeaders().set(name, value));
        }
        // On a kept connection each small answer would wait 40 ms for an acknowledgement.
        exchange.getResponseHeaders().set("Connection", "close");
        try (exchange) {
            exchange.sendResponseHeaders(status == BROKEN ? 200 : status, status == BROKEN ? 1000 : 0);
            if (status == answer.statusCode()) {
                exchange.getResponseBody().write(answer.body());
            }
        }
    }
}
