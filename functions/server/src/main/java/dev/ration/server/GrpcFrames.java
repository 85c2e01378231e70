package dev.ration.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.CodedInputStream;
import dev.ration.api.Trace;
import dev.ration.problem.Code;
import dev.ration.problem.Problem;
import dev.ration.wire.Statuses;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.handler.codec.http2.DefaultHttp2Headers;
import io.netty.handler.codec.http2.Http2Headers;
import io.netty.handler.codec.http2.ReadOnlyHttp2Headers;
import io.netty.util.AsciiString;
import java.net.URLEncoder;
import java.nio.ByteBuffer;
import java.util.Objects;

/** What gRPC adds to HTTP/2: five bytes before a message, and a status in the trailers. */
final class GrpcFrames {
    static final int LARGEST_BYTES = 256 << 10;

    private static final int PREFIX = 5;
    private static final AsciiString OK = AsciiString.of("200");
    private static final AsciiString CONTENT_TYPE = AsciiString.of("content-type");
    private static final AsciiString GRPC = AsciiString.of("application/grpc");
    private static final AsciiString STATUS = AsciiString.of("grpc-status");
    private static final AsciiString MESSAGE = AsciiString.of("grpc-message");
    private static final AsciiString REQUEST_ID = AsciiString.of(Trace.REQUEST_ID);
    private static final AsciiString TRACEPARENT = AsciiString.of(Trace.TRACEPARENT);

    static final Http2Headers HEAD = ReadOnlyHttp2Headers.serverHeaders(false, OK, CONTENT_TYPE, GRPC);
    static final Http2Headers SUCCESS = ReadOnlyHttp2Headers.trailers(false, STATUS, AsciiString.of("0"));

    private GrpcFrames() {}

    static CodedInputStream message(byte[] body, int length) {
        if (length < PREFIX || ByteBuffer.wrap(body).getInt(1) != length - PREFIX) {
            throw new Problem(Code.MALFORMED_REQUEST, "The body is not one gRPC message");
        }
        if (body[0] != 0) {
            throw new Problem(Code.METHOD_NOT_ALLOWED, "Send the message without compression");
        }
        return CodedInputStream.newInstance(body, PREFIX, length - PREFIX);
    }

    static ByteBuf body(byte[] message) {
        return Unpooled.wrappedBuffer(ByteBuffer.allocate(PREFIX + message.length)
                .put((byte) 0)
                .putInt(message.length)
                .put(message)
                .array());
    }

    static Trace trace(Http2Headers request) {
        return Trace.of(
                Objects.toString(request.get(REQUEST_ID), null), Objects.toString(request.get(TRACEPARENT), null));
    }

    static boolean isTraced(Http2Headers request) {
        return request.contains(REQUEST_ID) || request.contains(TRACEPARENT);
    }

    static Http2Headers traced(Http2Headers head, Trace trace) {
        Http2Headers all = new DefaultHttp2Headers(false).add(head).add(REQUEST_ID, trace.requestId());
        return trace.traceparent() == null ? all : all.add(TRACEPARENT, trace.traceparent());
    }

    /** A refusal has no message, so its head and its trailers are one. */
    static Http2Headers refusal(Problem problem) {
        String detail = URLEncoder.encode(problem.detail(), UTF_8).replace('+', ' ');
        return ReadOnlyHttp2Headers.serverHeaders(
                false,
                OK,
                CONTENT_TYPE,
                GRPC,
                STATUS,
                AsciiString.of(Integer.toString(status(problem))),
                MESSAGE,
                AsciiString.of(detail));
    }

    private static int status(Problem problem) {
        return switch (problem.code() == Code.NO_ROUTE ? 405 : Statuses.of(problem)) {
            case 400 -> 3; // INVALID_ARGUMENT
            case 401 -> 16; // UNAUTHENTICATED
            case 403 -> 7; // PERMISSION_DENIED
            case 404 -> 5; // NOT_FOUND
            case 405 -> 12; // UNIMPLEMENTED
            case 413 -> 8; // RESOURCE_EXHAUSTED
            case 503 -> 14; // UNAVAILABLE
            default -> 13; // INTERNAL
        };
    }
}
