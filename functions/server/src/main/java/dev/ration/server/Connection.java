package dev.ration.server;

import static java.util.Objects.requireNonNull;

import dev.ration.flow.Time;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelDuplexHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelPromise;
import io.netty.handler.codec.http.DefaultHttpRequest;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.util.AttributeKey;
import io.netty.util.ReferenceCountUtil;
import io.vertx.core.Context;
import io.vertx.core.http.HttpConnection;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.net.impl.ConnectionBase;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Follows one connection from each request's first byte to its answer's last: whom it is waiting for, since when, and
 * what it holds meanwhile. It lives on its event loop.
 */
final class Connection extends ChannelDuplexHandler implements Connections.Member {
    private static final AttributeKey<Connection> KEY = AttributeKey.valueOf(Connection.class.getName());
    /** For an answer whose room another request is waiting for. */
    private static final long HURRIED_ANSWER_MILLIS = 3 * Time.SECOND;

    enum Phase {
        IDLE(15 * Time.MINUTE),
        HEAD(10 * Time.SECOND),
        BODY(30 * Time.SECOND),
        WORK(Long.MAX_VALUE),
        ANSWER(Time.MINUTE);

        final long longestMillis;

        Phase(long longestMillis) {
            this.longestMillis = longestMillis;
        }
    }

    private final Connections connections;
    private final Connections.Entry entry;
    private final Channel channel;
    private final Context loop;
    private final BackPressure backPressure;
    private final ChannelHandlerContext front;

    private @Nullable HttpRequest head;
    private @Nullable Upload upload;
    private HeapShare.@Nullable Room room;
    private long answerBytes;
    private boolean read;
    private boolean inBudget;
    private boolean written;
    private boolean sent;

    private Connection(Channel channel, Context loop, Connections connections) {
        this.connections = connections;
        this.channel = channel;
        this.loop = loop;
        this.entry = connections.add(this);
        this.backPressure = new BackPressure(this, connections);
        this.front = channel.pipeline().addFirst(backPressure).firstContext();
    }

    static void follow(HttpConnection http, Context loop, Connections connections) {
        Channel channel = channelOf(http);
        var connection = new Connection(channel, loop, connections);
        channel.attr(KEY).set(connection);
        channel.pipeline().addBefore(channel.pipeline().lastContext().name(), null, connection);
        connection.account();
    }

    static Connection of(HttpServerRequest http) {
        return requireNonNull(channelOf(http.connection()).attr(KEY).get());
    }

    /** Vert.x has no public way to stop reading a socket, to see an unfinished head, or to close without flushing. */
    private static Channel channelOf(HttpConnection http) {
        return ((ConnectionBase) http).channel();
    }

    @Override
    public Channel channel() {
        return channel;
    }

    @Override
    public Context loop() {
        return loop;
    }

    void showedAKey() {
        entry.showedAKey = true;
    }

    void uploading(@Nullable Upload body) {
        upload = body;
    }

    /** Hands what the connection holds over to its request, which counts it until the answer has been sent. */
    long handOver() {
        inBudget = true;
        if (read) {
            account();
        }
        return ownBytes();
    }

    void keepUntilSent(HeapShare.Room taken) {
        if (isOpen()) {
            room = taken;
        } else {
            taken.release();
        }
    }

    boolean reads() {
        return !read && isOpen();
    }

    boolean isMidRequest() {
        return !read && entry.phase != Phase.IDLE;
    }

    void receiving() {
        if (entry.phase == Phase.IDLE) {
            entry.enter(Phase.HEAD);
        }
    }

    /** The head that has just been decoded, if a body is to follow it. */
    @Nullable
    HttpRequest takeHeadWithBody() {
        HttpRequest taken = head;
        head = null;
        return taken;
    }

    void account() {
        if (isOpen()) {
            entry.hold(backPressure.unreadBytes() + (inBudget && read ? 0 : ownBytes()));
        }
    }

    @Override
    public void giveWay() {
        if (upload != null && upload.bytes() > ownBytes() / 2) {
            upload.refuse(connections.refusal());
            account();
        } else if (entry.bytes > 0) {
            close();
        }
        entry.gaveWay();
    }

    @Override
    public void closeIfOverdue() {
        boolean inTheWay = entry.phase == Phase.ANSWER && room != null && room.isWanted();
        if (entry.waitedMillis() <= (inTheWay ? HURRIED_ANSWER_MILLIS : entry.phase.longestMillis)) {
            return;
        }
        if (upload != null) {
            upload.tooSlow();
        } else {
            close();
        }
    }

    @Override
    public void channelRead(ChannelHandlerContext own, Object message) {
        if (message instanceof DefaultHttpRequest request) {
            if (!isOpen()) {
                // The decoder's report of an unfinished head. Refusing it would cost several stack traces.
                ReferenceCountUtil.release(request);
                return;
            }
            head = request.decoderResult().isSuccess() ? request : null;
            entry.enter(Phase.BODY);
        }
        boolean last = message == LastHttpContent.EMPTY_LAST_CONTENT || message instanceof LastHttpContent;
        if (last) {
            head = null;
            read = true;
            if (entry.phase == Phase.BODY) {
                entry.enter(Phase.WORK);
            }
        }
        own.fireChannelRead(message);
        if (last && sent) {
            next();
        }
    }

    @Override
    public void write(ChannelHandlerContext own, Object message, ChannelPromise promise) {
        if (message instanceof LastHttpContent last
                && !(message instanceof HttpResponse response
                        && response.status().code() == 100)) {
            written = true;
            answerBytes = last.content().readableBytes();
        }
        var unused = own.write(message, promise);
    }

    @Override
    public void flush(ChannelHandlerContext own) {
        own.flush();
        if (!written) {
            return;
        }
        written = false;
        if (channel.bytesBeforeUnwritable() >= channel.config().getWriteBufferHighWaterMark()) {
            sent();
            return;
        }
        entry.enter(Phase.ANSWER);
        if (room != null) {
            room.resize(ownBytes() + answerBytes + Math.min(answerBytes, 2L * BackPressure.SLICE_BYTES));
        }
        var unused = front.writeAndFlush(Unpooled.EMPTY_BUFFER).addListener(done -> sent());
    }

    @Override
    public void channelInactive(ChannelHandlerContext own) {
        entry.remove();
        HeapShare.Room left = room;
        room = null;
        if (left != null) {
            // Quarkus may still be at work on it, and does not say when it is done.
            var unused = own.executor().schedule(left::release, entry.phase == Phase.WORK ? 1 : 0, TimeUnit.SECONDS);
        }
        own.fireChannelInactive();
    }

    private void sent() {
        if (room != null) {
            room.release();
            room = null;
        }
        inBudget = false;
        sent = true;
        if (read) {
            next();
        } else if (entry.phase == Phase.ANSWER) {
            entry.enter(Phase.BODY);
        }
    }

    private void next() {
        read = false;
        sent = false;
        entry.enter(Phase.IDLE);
        backPressure.next();
        account();
    }

    private long ownBytes() {
        return connections.bytesForOne() + backPressure.decodedBytes() + (upload == null ? 0 : upload.bytes());
    }

    void close() {
        backPressure.discard();
        var unused = front.close();
    }
}
