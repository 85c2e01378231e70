package dev.ration.client;

import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.concurrent.ScheduledExecutorService;
import org.apache.hc.core5.http.HttpException;
import org.apache.hc.core5.http.Method;
import org.apache.hc.core5.http.io.entity.ByteArrayEntity;
import org.apache.hc.core5.http.message.BasicClassicHttpRequest;
import org.jspecify.annotations.Nullable;

/**
 * HTTP/1.1 by HttpCore, on kept connections and on the caller's own thread. The JDK's client passes every answer through a thread of its
 * own, and takes several times the CPU for a request.
 */
final class Http {
    private static final int MOST_IDLE = 128;
    private static final long LONGEST_CONNECT_MILLIS = 5000;

    private final URI server;
    private final String host;
    private final Duration shortestLimit;
    /** Not the workers' timer, which sends a repeat itself when all senders are busy, and could not end that one. */
    private final ScheduledExecutorService deadlines = Workers.timer("ration-deadlines");

    private final Deque<Connection> idle = new ArrayDeque<>();

    Http(URI server, Duration shortestLimit) {
        this.server = server;
        // A signature covers the host as the AWS SDK spells it, which is without a usual port.
        host = server.getHost()
                + (Connection.port(server) == Connection.usualPort(server) ? "" : ":" + server.getPort());
        this.shortestLimit = shortestLimit;
    }

    Connection.Response exchange(String method, URI uri, Map<String, String> headers, byte[] body, Duration limit)
            throws Miss {
        long deadline = System.nanoTime() + limit.toNanos();
        Method verb = Method.normalizedValueOf(method);
        Connection connection = connection(deadline);
        boolean kept = false;
        try {
            var request = new BasicClassicHttpRequest(verb, (String) null);
            request.setPath(connection.target(uri));
            request.addHeader("Host", host);
            request.addHeader("User-Agent", "ration-java");
            request.addHeader("Content-Length", body.length);
            headers.forEach(request::addHeader);
            request.setEntity(new ByteArrayEntity(body, null));
            Connection.Response answer = connection.exchange(request);
            kept = answer.keepsConnection() && keep(connection);
            return answer;
        } catch (IOException | HttpException e) {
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
            return Connection.open(server, connectMillis, deadlineNanos, shortestLimit.toNanos(), deadlines);
        } catch (IOException | HttpException e) {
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
}
