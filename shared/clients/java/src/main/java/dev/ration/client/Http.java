package dev.ration.client;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * HTTP/1.1 on kept connections, on the caller's own thread. The JDK's client passes every answer through a thread of its
 * own, and takes several times the CPU for a request.
 */
final class Http {
    private static final int MOST_IDLE = 128;
    private static final long LONGEST_CONNECT_MILLIS = 5000;

    private final URI server;
    private final Duration shortestLimit;
    private final Workers workers;
    private final Deque<Connection> idle = new ArrayDeque<>();

    Http(URI server, Duration shortestLimit, Workers workers) {
        this.server = server;
        this.shortestLimit = shortestLimit;
        this.workers = workers;
    }

    HttpAnswer exchange(String method, URI uri, Map<String, String> headers, byte[] body, Duration limit) throws Miss {
        long deadline = System.nanoTime() + limit.toNanos();
        String rest = headers(method, headers, body.length);
        Connection connection = connection(deadline);
        boolean kept = false;
        try {
            byte[] head = (method + " " + connection.target(uri) + rest).getBytes(ISO_8859_1);
            byte[] request = Arrays.copyOf(head, head.length + body.length);
            System.arraycopy(body, 0, request, head.length, body.length);
            HttpAnswer answer = connection.exchange(request, method.equals("HEAD"));
            kept = answer.keepsConnection() && keep(connection);
            return answer;
        } catch (IOException e) {
            boolean late = System.nanoTime() - deadline >= 0;
            throw new Miss(0, late ? "no answer in " + limit.toMillis() + " ms" : e.toString(), false, true);
        } finally {
            if (!kept) {
                connection.close();
            }
        }
    }

    private Connection connection(long deadlineNanos) throws Miss {
        for (Connection kept = lastUsed(); kept != null; kept = lastUsed()) {
            if (kept.resume(deadlineNanos)) {
                return kept;
            }
            kept.close();
        }
        try {
            int connectMillis = (int) Math.min(LONGEST_CONNECT_MILLIS, shortestLimit.toMillis() / 2 + 1);
            return Connection.open(server, connectMillis, deadlineNanos, shortestLimit.toNanos(), workers);
        } catch (IOException e) {
            throw new Miss(0, "no connection could be made (" + e + ")", false, false);
        }
    }

    private synchronized @Nullable Connection lastUsed() {
        return idle.pollLast();
    }

    private synchronized boolean keep(Connection connection) {
        connection.rest();
        return idle.size() < MOST_IDLE && idle.add(connection);
    }

    /** All of the head that follows the request's target. */
    private String headers(String method, Map<String, String> headers, int length) {
        mustBePrintable(method, '!', "The method");
        var head = new StringBuilder(256).append(" HTTP/1.1\r\nHost: ").append(server.getHost());
        // A signature covers the host as the AWS SDK spells it, which is without a usual port.
        if (Connection.port(server) != Connection.usualPort(server)) {
            head.append(':').append(server.getPort());
        }
        headers.forEach((name, value) -> {
            mustBePrintable(name, '!', "A header's name");
            mustBePrintable(value, ' ', "A header's value");
            head.append("\r\n").append(name).append(": ").append(value);
        });
        return head.append("\r\nUser-Agent: ration-java\r\nContent-Length: ")
                .append(length)
                .append("\r\n\r\n")
                .toString();
    }

    private static void mustBePrintable(String text, char lowest, String what) {
        for (int i = 0; i < text.length(); i++) {
            if (text.charAt(i) < lowest || text.charAt(i) > '~') {
                throw new IllegalArgumentException(what + " has a character that HTTP does not allow there");
            }
        }
    }
}
