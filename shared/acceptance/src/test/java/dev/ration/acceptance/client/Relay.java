package dev.ration.acceptance.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.ration.acceptance.Target;
import dev.ration.testkit.Answer;
import dev.ration.testkit.Caller;
import dev.ration.testkit.Ports;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;

/** Stands between a client and the service, and fails as a network or a gateway does. */
final class Relay implements AutoCloseable {
    enum Mode {
        PASS,
        /** The request never arrives, and the client cannot know that. */
        LOSE_REQUEST,
        LOSE_REPLY,
        LOSE_ONE_REPLY,
        /** A gateway's own 429, which tells the client that the request did not arrive. */
        THROTTLE,
        THROTTLE_ONCE,
        /** What an overloaded server answers. */
        SHED_ONCE,
        /** Requests pass late, so that further calls are made meanwhile. */
        SLOW,
        HANG,
        /** Nothing listens. */
        DOWN
    }

    private static final long SLOW_MILLIS = 50;
    private static final Set<Mode> ONCE = Set.of(Mode.LOSE_ONE_REPLY, Mode.THROTTLE_ONCE, Mode.SHED_ONCE);

    private final Target target;
    private final int port = Ports.free();
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final AtomicInteger requests = new AtomicInteger();
    private final AtomicReference<Mode> mode = new AtomicReference<>(Mode.PASS);
    private HttpServer server;

    Relay(Target target) {
        this.target = target;
        server = listen();
    }

    URI uri() {
        return URI.create("http://127.0.0.1:" + port);
    }

    void set(Mode next) {
        Mode was = mode.getAndSet(next);
        if (next == Mode.DOWN) {
            server.stop(0);
        } else if (was == Mode.DOWN) {
            server = listen();
        }
    }

    int requests() {
        return requests.get();
    }

    @Override
    public void close() {
        server.stop(0);
        threads.shutdownNow();
    }

    private HttpServer listen() {
        try {
            HttpServer listener = HttpServer.create(new InetSocketAddress("127.0.0.1", port), 256);
            listener.setExecutor(threads);
            listener.createContext("/", this::relay);
            listener.start();
            return listener;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void relay(HttpExchange exchange) throws IOException {
        requests.incrementAndGet();
        byte[] body = exchange.getRequestBody().readAllBytes();
        Mode now = mode.getAndUpdate(was -> ONCE.contains(was) ? Mode.PASS : was);
        switch (now) {
            case PASS, SLOW -> {
                LockSupport.parkNanos(now == Mode.SLOW ? MILLISECONDS.toNanos(SLOW_MILLIS) : 0);
                Answer answer = forward(exchange, body);
                reply(exchange, answer.status(), answer.text());
            }
            case THROTTLE, THROTTLE_ONCE -> reply(exchange, 429, "{\"code\": 8, \"message\": \"Too Many Requests\"}");
            case SHED_ONCE -> reply(exchange, 503, "{\"code\": \"overloaded\", \"detail\": \"No room\"}");
            case LOSE_REPLY, LOSE_ONE_REPLY -> {
                forward(exchange, body);
                exchange.close();
            }
            case LOSE_REQUEST, DOWN -> exchange.close();
            case HANG -> {}
        }
    }

    private Answer forward(HttpExchange exchange, byte[] body) {
        Caller caller = target.caller(null);
        for (String name : List.of("Authorization", "Prefer")) {
            String value = exchange.getRequestHeaders().getFirst(name);
            caller = value == null ? caller : caller.withHeader(name, value);
        }
        return caller.sendBytes(
                exchange.getRequestMethod(), exchange.getRequestURI().toString(), body);
    }

    private static void reply(HttpExchange exchange, int status, String text) throws IOException {
        // On a kept connection each small reply would wait 40 ms for an acknowledgement.
        exchange.getResponseHeaders().set("Connection", "close");
        exchange.sendResponseHeaders(status, 0);
        exchange.getResponseBody().write(text.getBytes(UTF_8));
        exchange.close();
    }
}
