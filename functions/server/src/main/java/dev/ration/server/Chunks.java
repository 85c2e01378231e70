package dev.ration.server;

import dev.ration.api.Reply;
import dev.ration.problem.Outage;
import io.smallrye.mutiny.Uni;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import java.time.Duration;
import java.util.Map;

/** Sends a long answer in pieces. The last piece is an ordinary reply. */
final class Chunks {
    private Chunks() {}

    /** Done when the piece has left. The first sends the head too, with these headers. */
    static Uni<Void> write(HttpServerRequest http, String contentType, Map<String, String> headers, byte[] piece) {
        Outage unread = Outage.lasting("The caller stopped reading");
        return Uni.createFrom()
                .<Void>emitter(out -> Connection.of(http).later(() -> {
                    HttpServerResponse response = http.response();
                    if (!response.headWritten()) {
                        response.setChunked(true)
                                .putHeader(HttpHeaders.CONTENT_TYPE, contentType)
                                .putHeader(HttpHeaders.CACHE_CONTROL, "no-store");
                        headers.forEach(response::putHeader);
                    }
                    response.write(Buffer.buffer(piece)).onComplete(out::complete, closed -> out.fail(unread));
                }))
                .ifNoItem()
                .after(Duration.ofMillis(Connection.Phase.ANSWER.longestMillis))
                .failWith(unread);
    }

    /** Once the head has left, only a broken connection can tell of a failure. */
    static void end(HttpServerRequest http, Reply reply) {
        if (!http.response().headWritten()) {
            Replies.send(http, reply);
        } else if (reply.status() == 200) {
            http.response().end(Buffer.buffer(reply.body()));
        } else {
            Connection.of(http).close();
        }
    }
}
