package dev.ration.server;

import dev.ration.api.Reply;
import dev.ration.api.Trace;
import dev.ration.problem.Code;
import dev.ration.problem.Problem;
import dev.ration.wire.Json;
import dev.ration.wire.Route;
import io.netty.buffer.Unpooled;
import io.netty.handler.codec.http.TooLongHttpHeaderException;
import io.netty.handler.codec.http.TooLongHttpLineException;
import io.vertx.core.MultiMap;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Writes replies to Vert.x. */
final class Replies {
    private static final CharSequence NO_STORE = HttpHeaders.createOptimized("no-store");
    private static final CharSequence REQUEST_ID = HttpHeaders.createOptimized(Trace.REQUEST_ID);
    private static final CharSequence TRACEPARENT = HttpHeaders.createOptimized(Trace.TRACEPARENT);
    private static final long MOST_DISCARDED_BYTES = 64L * Json.LARGEST_BODY_BYTES;

    private static final Map<String, CharSequence> PREPARED = new ConcurrentHashMap<>();

    private Replies() {}

    /** Comes first, so that the answer has the request's id whoever writes it. */
    static void repeatTrace(HttpServerRequest http) {
        Trace trace = Trace.of(http.headers().get(REQUEST_ID), http.headers().get(TRACEPARENT));
        MultiMap headers = http.response().headers().add(REQUEST_ID, trace.requestId());
        if (trace.traceparent() != null) {
            headers.add(TRACEPARENT, trace.traceparent());
        }
    }

    static Trace trace(HttpServerRequest http) {
        MultiMap headers = http.response().headers();
        return new Trace(headers.get(REQUEST_ID), headers.get(TRACEPARENT));
    }

    @SuppressWarnings("deprecation") // Every other way to make a Buffer copies the body.
    static void send(HttpServerRequest http, Reply reply) {
        HttpServerResponse response = http.response().setStatusCode(reply.status());
        MultiMap headers = response.headers()
                .add(HttpHeaders.CONTENT_TYPE, prepared(reply.contentType()))
                .add(HttpHeaders.CACHE_CONTROL, NO_STORE);
        reply.headers().forEach((name, value) -> headers.add(prepared(name), value));
        response.end(Buffer.buffer(Unpooled.wrappedBuffer(reply.body())));
    }

    /** The reply to a request whose body will not be read. */
    static Reply refusal(HttpServerRequest http, Problem problem) {
        Reply reply = Reply.problem(problem);
        if (problem.code() == Code.METHOD_NOT_ALLOWED) {
            reply = reply.withHeader("Allow", Route.methodsOf(http.path()));
        }
        if (awaitsContinue(http)) {
            // The body may never come, so the next request could not be told from it.
            return lastOnItsConnection(http, reply);
        }
        discardBody(http);
        return reply;
    }

    static void refuseMalformed(HttpServerRequest http) {
        repeatTrace(http);
        Throwable cause = http.decoderResult().cause();
        Problem problem = cause instanceof TooLongHttpLineException
                ? new Problem(Code.URL_TOO_LARGE, "The URL is too long")
                : cause instanceof TooLongHttpHeaderException
                        ? new Problem(Code.HEADERS_TOO_LARGE, "The headers are too large")
                        : new Problem(Code.MALFORMED_REQUEST, "The request line or a header is not valid HTTP");
        send(http, lastOnItsConnection(http, Reply.problem(problem)));
    }

    /** Reads on for a while: many clients look at the answer only when they have sent everything. */
    static void discardBody(HttpServerRequest http) {
        if (!http.isEnded()) {
            http.handler(chunk -> {
                if (http.bytesRead() > MOST_DISCARDED_BYTES) {
                    http.connection().close();
                }
            });
            http.resume();
        }
    }

    static boolean awaitsContinue(HttpServerRequest http) {
        return http.headers().contains(HttpHeaders.EXPECT, HttpHeaders.CONTINUE, true);
    }

    private static Reply lastOnItsConnection(HttpServerRequest http, Reply reply) {
        http.response().bodyEndHandler(nothing -> http.connection().close());
        return reply.withHeader("Connection", "close");
    }

    /** Header names and content types are constants, so each is hashed and encoded once. */
    private static CharSequence prepared(String constant) {
        return PREPARED.computeIfAbsent(constant, HttpHeaders::createOptimized);
    }
}
