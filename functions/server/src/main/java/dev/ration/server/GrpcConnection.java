package dev.ration.server;

import dev.ration.api.Reply;
import dev.ration.api.Trace;
import dev.ration.problem.Code;
import dev.ration.problem.Problem;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.codec.http2.Http2Connection;
import io.netty.handler.codec.http2.Http2ConnectionAdapter;
import io.netty.handler.codec.http2.Http2ConnectionHandler;
import io.netty.handler.codec.http2.Http2ConnectionHandlerBuilder;
import io.netty.handler.codec.http2.Http2FrameAdapter;
import io.netty.handler.codec.http2.Http2Headers;
import io.netty.handler.codec.http2.Http2Settings;
import io.netty.handler.codec.http2.Http2Stream;
import io.vertx.core.Context;
import io.vertx.core.impl.ContextInternal;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * One HTTP/2 connection of gRPC calls, on its event loop. A call that waits for its caller, to send the rest or to take
 * the answer, counts against the connection; one at work counts in the budget.
 */
final class GrpcConnection extends Http2FrameAdapter implements Connections.Member {
    private static final int MOST_STREAMS = 1024;
    private static final int LARGEST_HEADERS = 8 << 10;
    /** The tables of headers in both directions, and an unfinished frame and block of headers. */
    private static final int CODEC_BYTES = 48 << 10;

    private static final int STREAM_BYTES = 1 << 10;

    private final Channel channel;
    private final ContextInternal loop;
    private final GrpcService service;
    private final boolean needsKey;
    private final Connections.Entry entry;
    private final Http2ConnectionHandler http2;
    private final Http2Connection.PropertyKey callKey;
    private final ChannelHandlerContext out;

    private long heldBytes;
    private boolean flushing;

    GrpcConnection(
            Channel channel, ContextInternal loop, GrpcService service, boolean needsKey, Connections connections) {
        this.channel = channel;
        this.loop = loop;
        this.service = service;
        this.needsKey = needsKey;
        heldBytes = connections.bytesForOne() + CODEC_BYTES;
        http2 = new Http2ConnectionHandlerBuilder()
                .server(true)
                .frameListener(this)
                .initialSettings(
                        new Http2Settings().maxConcurrentStreams(MOST_STREAMS).maxHeaderListSize(LARGEST_HEADERS))
                // Envoy resets every call that it gives up on, and the budget bounds the work that they leave.
                .decoderEnforceMaxRstFramesPerWindow(0, 0)
                .gracefulShutdownTimeoutMillis(0)
                .build();
        callKey = http2.connection().newKey();
        http2.connection().addListener(new Closings());
        String last = channel.pipeline().lastContext().name();
        out = channel.pipeline()
                .addBefore(last, null, http2)
                .addBefore(last, null, new Ends())
                .context(http2);
        entry = connections.add(this);
    }

    /** Until its first call, a connection has only as long as any has for a request's head. */
    void begin() {
        entry.enter(Connection.Phase.HEAD);
        flushSoon();
    }

    @Override
    public void onHeadersRead(
            ChannelHandlerContext own,
            int id,
            Http2Headers headers,
            int dependency,
            short weight,
            boolean exclusive,
            int padding,
            boolean last) {
        Http2Stream stream = http2.connection().stream(id);
        Call call = stream.getProperty(callKey);
        if (call == null) {
            call = new Call(stream, headers);
            stream.setProperty(callKey, call);
            call.admit(headers);
        }
        if (last) {
            call.end();
        }
    }

    @Override
    public int onDataRead(ChannelHandlerContext own, int id, ByteBuf data, int padding, boolean last) {
        int bytes = data.readableBytes();
        Call call = http2.connection().stream(id).getProperty(callKey);
        call.add(data);
        if (last) {
            call.end();
        }
        return bytes + padding;
    }

    @Override
    public Channel channel() {
        return channel;
    }

    @Override
    public Context loop() {
        return loop;
    }

    @Override
    public void giveWay() {
        close();
        entry.gaveWay();
    }

    @Override
    public void closeIfOverdue() {
        if (entry.waitedMillis() > entry.phase.longestMillis) {
            close();
        }
    }

    /** Past the codec, which would wait for a caller that does not read. */
    private void close() {
        var unused = out.close();
    }

    private void account() {
        if (isOpen()) {
            entry.hold(heldBytes);
        }
    }

    /** Answers that are ready in one turn of the loop leave in one write. */
    private void flushSoon() {
        if (!flushing) {
            flushing = true;
            channel.eventLoop().execute(() -> {
                flushing = false;
                http2.flush(out);
                account();
            });
        }
    }

    private final class Call implements GrpcService.Caller {
        private final Http2Stream stream;
        private final Trace trace;

        /** An id that nobody asked for would only churn the table of headers. */
        private final boolean traced;

        private boolean isHealthCheck;
        /** Null once the call has been refused or is at work. */
        private GrpcService.@Nullable Admitted admitted;

        private byte[] body = Upload.NO_BODY;
        private int length;
        private long bytes;

        Call(Http2Stream stream, Http2Headers headers) {
            this.trace = GrpcFrames.trace(headers);
            this.traced = GrpcFrames.isTraced(headers);
            this.stream = stream;
            hold(STREAM_BYTES);
        }

        void admit(Http2Headers headers) {
            try {
                admitted = service.admit(headers, needsKey);
                isHealthCheck = admitted.method() == GrpcService.Method.CHECK_HEALTH;
                entry.showedAKey |= admitted.method() == GrpcService.Method.SHOULD_RATE_LIMIT;
            } catch (Problem problem) {
                refuse(problem);
            }
        }

        void add(ByteBuf data) {
            int whole = length + data.readableBytes();
            if (admitted != null && whole > GrpcFrames.LARGEST_BYTES) {
                refuse(new Problem(Code.BODY_TOO_LARGE, "The message is over " + GrpcFrames.LARGEST_BYTES + " bytes"));
            } else if (admitted != null) {
                body = whole <= body.length ? body : Arrays.copyOf(body, Math.max(whole, 2 * length));
                data.getBytes(data.readerIndex(), body, length, whole - length);
                length = whole;
                hold(STREAM_BYTES + body.length);
            }
        }

        void end() {
            GrpcService.Admitted asked = admitted;
            byte[] whole = body;
            if (asked == null) {
                return;
            }
            admitted = null;
            body = Upload.NO_BODY;
            hold(0);
            // The stores find their connections by the context, which Vert.x has no public way to enter at once.
            loop.dispatch(() -> {
                try {
                    service.serve(asked, GrpcFrames.message(whole, length), length, this);
                } catch (Problem problem) {
                    refuse(problem);
                }
            });
        }

        @Override
        public void onLoop(Runnable task) {
            later(task);
        }

        @Override
        public void answer(byte[] message) {
            if (!isHealthCheck) {
                service.answered(null, trace);
            }
            if (begin(message.length)) {
                Http2Headers head = traced ? GrpcFrames.traced(GrpcFrames.HEAD, trace) : GrpcFrames.HEAD;
                var encoder = http2.encoder();
                var unused = encoder.writeHeaders(out, stream.id(), head, 0, false, out.newPromise());
                unused = encoder.writeData(out, stream.id(), GrpcFrames.body(message), 0, false, out.newPromise());
                unused = encoder.writeHeaders(out, stream.id(), GrpcFrames.SUCCESS, 0, true, out.newPromise());
            }
        }

        @Override
        public void refuse(Throwable failure) {
            admitted = null;
            body = Upload.NO_BODY;
            Problem problem = Reply.explain(failure, trace);
            service.answered(problem, trace);
            Http2Headers refusal = GrpcFrames.traced(GrpcFrames.refusal(problem), trace);
            if (begin(0)) {
                var unused = http2.encoder().writeHeaders(out, stream.id(), refusal, 0, true, out.newPromise());
            }
        }

        /** False if the caller has given the call up. */
        private boolean begin(int answerBytes) {
            if (stream.state() == Http2Stream.State.CLOSED) {
                return false;
            }
            hold(STREAM_BYTES + answerBytes);
            entry.enter(Connection.Phase.IDLE);
            flushSoon();
            return true;
        }

        private void hold(long now) {
            heldBytes += now - bytes;
            bytes = now;
        }
    }

    private final class Closings extends Http2ConnectionAdapter {
        @Override
        public void onStreamClosed(Http2Stream stream) {
            Call call = stream.getProperty(callKey);
            if (call != null) {
                call.hold(0);
            }
        }
    }

    private final class Ends extends ChannelInboundHandlerAdapter {
        @Override
        public void channelReadComplete(ChannelHandlerContext own) {
            account();
        }

        @Override
        public void channelInactive(ChannelHandlerContext own) {
            entry.remove();
            own.fireChannelInactive();
        }

        /** A caller that resets its connection must not be able to fill the log. */
        @Override
        public void exceptionCaught(ChannelHandlerContext own, Throwable cause) {
            close();
        }
    }
}
