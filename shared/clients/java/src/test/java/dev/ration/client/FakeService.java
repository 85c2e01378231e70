package dev.ration.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Answers 200 with what a test makes of each request, or of each entry of an array, and can hold its answers back. */
final class FakeService implements AutoCloseable {
    record Seen(String path, JsonNode body) {}

    final List<Seen> seen = new CopyOnWriteArrayList<>();

    private final Semaphore answers = new Semaphore(1 << 20);
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final HttpServer server = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 256);

    FakeService(Function<Seen, String> answer) throws IOException {
        server.setExecutor(threads);
        server.createContext("/", exchange -> {
            var request = new Seen(
                    exchange.getRequestURI().getPath(),
                    Json.read(exchange.getRequestBody().readAllBytes()));
            seen.add(request);
            answers.acquireUninterruptibly();
            String text = request.body.isArray()
                    ? request.body
                            .valueStream()
                            .map(entry -> answer.apply(new Seen(request.path, entry)))
                            .collect(Collectors.joining(",", "[", "]"))
                    : answer.apply(request);
            // On a kept connection each small reply would wait 40 ms for an acknowledgement.
            exchange.getResponseHeaders().set("Connection", "close");
            exchange.sendResponseHeaders(200, 0);
            exchange.getResponseBody().write(text.replace('\'', '"').getBytes(UTF_8));
            exchange.close();
        });
        server.start();
    }

    RationClient client(Duration timeout) {
        URI url = URI.create("http://127.0.0.1:" + server.getAddress().getPort());
        return new RationClient(url, Credentials.key("a-key"), ClientOptions.DEFAULT.withTimeout(timeout));
    }

    void hold() {
        answers.drainPermits();
    }

    void resume() {
        answers.release(1 << 20);
    }

    List<Seen> seen(String pathEnd) {
        return seen.stream().filter(request -> request.path.endsWith(pathEnd)).toList();
    }

    void await(String pathEnd, int requests) {
        for (int look = 0; seen(pathEnd).size() < requests; look++) {
            if (look > 30_000 || !Workers.sleep(2)) {
                throw new AssertionError("Only " + seen(pathEnd) + " came to " + pathEnd);
            }
        }
    }

    @Override
    public void close() {
        resume();
        server.stop(0);
        threads.shutdownNow();
    }
}
