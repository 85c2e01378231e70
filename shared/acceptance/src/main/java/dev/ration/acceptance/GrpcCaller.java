package dev.ration.acceptance;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.UnknownFieldSet;
import dev.ration.envoy.DomainLimit;
import dev.ration.envoy.EnvoyCall;
import io.vertx.core.MultiMap;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpVersion;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Calls a gRPC server on loopback. It shares no code with the server's reading and writing of messages. */
public final class GrpcCaller implements AutoCloseable {
    public static final String SHOULD_RATE_LIMIT = "/envoy.service.ratelimit.v3.RateLimitService/ShouldRateLimit";

    private final Vertx vertx = Vertx.vertx();
    private final HttpClient http = vertx.createHttpClient(
            new HttpClientOptions().setProtocolVersion(HttpVersion.HTTP_2).setHttp2ClearTextUpgrade(false));

    /** Its {@code code} is gRPC's status, where 0 is success. */
    public record Reply(int code, String detail, ByteString message) {
        /** The overall code of an answer. */
        public boolean over() {
            return number(parse(message), 1) == 2;
        }

        public List<Status> statuses() {
            return parse(message).getField(2).getLengthDelimitedList().stream()
                    .map(GrpcCaller::status)
                    .toList();
        }
    }

    public record Status(boolean over, String name, long limit, long unit, long remaining, long resetSeconds) {}

    public Reply ask(int port, @Nullable String key, EnvoyCall call) {
        return send(port, key, SHOULD_RATE_LIMIT, body(call)).join();
    }

    public CompletableFuture<Reply> send(int port, @Nullable String key, String method, Buffer body) {
        var reply = new CompletableFuture<Reply>();
        vertx.runOnContext(nothing -> http.request(HttpMethod.POST, port, "127.0.0.1", method)
                .compose(request -> {
                    request.putHeader("content-type", "application/grpc").putHeader("te", "trailers");
                    if (key != null) {
                        request.putHeader("authorization", "Bearer " + key);
                    }
                    return request.send(body)
                            .compose(response -> response.body().map(whole -> reply(response, whole)));
                })
                .onComplete(reply::complete, reply::completeExceptionally));
        return reply.orTimeout(1, TimeUnit.MINUTES);
    }

    /** The metadata that comes back for a call that carries these. */
    public MultiMap head(int port, EnvoyCall call, Map<String, String> metadata) {
        var head = new CompletableFuture<MultiMap>();
        vertx.runOnContext(nothing -> http.request(HttpMethod.POST, port, "127.0.0.1", SHOULD_RATE_LIMIT)
                .compose(request -> {
                    request.headers().add("content-type", "application/grpc").addAll(metadata);
                    return request.send(body(call));
                })
                .onComplete(response -> head.complete(response.headers()), head::completeExceptionally));
        return head.orTimeout(1, TimeUnit.MINUTES).join();
    }

    public static Buffer body(EnvoyCall call) {
        var request = UnknownFieldSet.newBuilder()
                .mergeLengthDelimitedField(1, ByteString.copyFromUtf8(call.domain()))
                .mergeVarintField(3, (int) call.hits());
        call.descriptors().forEach(asked -> request.mergeLengthDelimitedField(2, descriptor(asked)));
        return body(request.build().toByteArray());
    }

    public static Buffer body(byte[] message) {
        return Buffer.buffer().appendByte((byte) 0).appendInt(message.length).appendBytes(message);
    }

    @Override
    public void close() {
        vertx.close().toCompletionStage().toCompletableFuture().join();
    }

    private static ByteString descriptor(EnvoyCall.Asked asked) {
        var descriptor = UnknownFieldSet.newBuilder();
        for (EnvoyCall.Entry entry : asked.entries()) {
            var pair = UnknownFieldSet.newBuilder()
                    .mergeLengthDelimitedField(1, ByteString.copyFromUtf8(entry.key()))
                    .mergeLengthDelimitedField(2, ByteString.copyFromUtf8(entry.value()));
            descriptor.mergeLengthDelimitedField(1, pair.build().toByteString());
        }
        DomainLimit.Rate own =
                asked.override() == null ? null : asked.override().rate();
        if (own != null) {
            descriptor.mergeLengthDelimitedField(
                    2, numbers(own.limit().limit(), own.unit().number()));
        }
        if (asked.hits() != null) {
            descriptor.mergeLengthDelimitedField(3, numbers(asked.hits()));
        }
        if (asked.givesBack()) {
            descriptor.mergeVarintField(4, 1);
        }
        return descriptor.build().toByteString();
    }

    private static ByteString numbers(long... values) {
        var message = UnknownFieldSet.newBuilder();
        for (int i = 0; i < values.length; i++) {
            message.addField(
                    i + 1,
                    UnknownFieldSet.Field.newBuilder().addVarint(values[i]).build());
        }
        return message.build().toByteString();
    }

    private static Reply reply(HttpClientResponse response, Buffer body) {
        var last = response.trailers().contains("grpc-status") ? response.trailers() : response.headers();
        return new Reply(
                Integer.parseInt(last.get("grpc-status")),
                Objects.toString(last.get("grpc-message"), ""),
                body.length() == 0 ? ByteString.EMPTY : ByteString.copyFrom(body.getBytes(5, body.length())));
    }

    private static Status status(ByteString bytes) {
        UnknownFieldSet status = parse(bytes);
        UnknownFieldSet limit = parse(bytes(status, 2));
        return new Status(
                number(status, 1) == 2,
                bytes(limit, 3).toStringUtf8(),
                number(limit, 1),
                number(limit, 2),
                number(status, 3),
                number(parse(bytes(status, 4)), 1));
    }

    private static long number(UnknownFieldSet message, int field) {
        return message.getField(field).getVarintList().stream().findAny().orElse(0L);
    }

    private static ByteString bytes(UnknownFieldSet message, int field) {
        return message.getField(field).getLengthDelimitedList().stream()
                .findAny()
                .orElse(ByteString.EMPTY);
    }

    private static UnknownFieldSet parse(ByteString bytes) {
        try {
            return UnknownFieldSet.parseFrom(bytes);
        } catch (InvalidProtocolBufferException e) {
            throw new UncheckedIOException(e);
        }
    }
}
