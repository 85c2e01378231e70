package dev.ration.client;

import java.io.IOException;
import java.net.ConnectException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpConnectTimeoutException;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Map;

/** One request and its answer, on the JDK's client. */
final class Http {
    private static final long LONGEST_CONNECT_MILLIS = 5000;

    private final HttpClient client;

    Http(Duration timeout) {
        client = HttpClient.newBuilder()
                .version(HttpClient.Version.HTTP_1_1)
                // Reading an answer never blocks, so it needs no hop to another thread.
                .executor(Runnable::run)
                .connectTimeout(Duration.ofMillis(Math.min(LONGEST_CONNECT_MILLIS, timeout.toMillis() / 2 + 1)))
                .build();
    }

    /** Not {@code sendAsync}, which on two cores or fewer starts a thread for every answer. */
    HttpResponse<byte[]> exchange(String method, URI uri, Map<String, String> headers, byte[] body, Duration limit)
            throws Miss {
        var request =
                HttpRequest.newBuilder(uri).timeout(limit).method(method, HttpRequest.BodyPublishers.ofByteArray(body));
        headers.forEach(request::header);
        long deadline = System.nanoTime() + limit.toNanos();
        try {
            return client.send(request.build(), head -> new TimedBody(deadline));
        } catch (ConnectException | HttpConnectTimeoutException e) {
            throw new Miss(0, "no connection could be made", false, false);
        } catch (IOException e) {
            boolean late = System.nanoTime() - deadline >= 0;
            throw new Miss(0, late ? "no answer in " + limit.toMillis() + " ms" : e.toString(), false, true);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new Miss(0, "the thread was interrupted", false, true);
        }
    }
}
