package dev.ration.client;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.ProxySelector;
import java.net.Socket;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.SSLSocketFactory;
import org.apache.hc.core5.http.ClassicHttpRequest;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.HttpEntity;
import org.apache.hc.core5.http.HttpException;
import org.apache.hc.core5.http.Method;
import org.apache.hc.core5.http.config.Http1Config;
import org.apache.hc.core5.http.impl.DefaultConnectionReuseStrategy;
import org.apache.hc.core5.http.impl.io.DefaultBHttpClientConnection;
import org.apache.hc.core5.http.message.BasicClassicHttpRequest;
import org.apache.hc.core5.http.message.MessageSupport;
import org.apache.hc.core5.http.protocol.HttpCoreContext;
import org.jspecify.annotations.Nullable;

/**
 * A blocking connection to the service, with the JVM's usual trust and proxy. A timer closes it at its deadline, which
 * ends whatever it is blocked in, or when it has rested for long.
 */
final class Connection {
    /** Gateways drop idle connections in silence, and a rate call that is sent into one cannot be repeated. */
    private static final long LONGEST_REST_NANOS = TimeUnit.SECONDS.toNanos(20);

    private static final int LARGEST_BODY = 1 << 28;
    /** A shared request leaves in one write. */
    private static final Http1Config SIZES = Http1Config.custom()
            .setBufferSize(1 << 15)
            .setChunkSizeHint(1 << 15)
            .setMaxLineLength(1 << 16)
            .setMaxHeaderCount(256)
            .build();

    private final SocketChannel channel = SocketChannel.open();
    private final ByteBuffer unasked = ByteBuffer.allocate(1);
    private final ScheduledExecutorService timer;
    private final long shortestLimitNanos;
    private final DefaultBHttpClientConnection http = new DefaultBHttpClientConnection(SIZES);
    private boolean talksToProxy;
    private long deadlineNanos;

    @SuppressWarnings("ArrayRecordComponent") // Parsed once, and never compared.
    record Response(int status, byte[] body, boolean keepsConnection) {}

    private Connection(long deadlineNanos, long shortestLimitNanos, ScheduledExecutorService timer) throws IOException {
        this.deadlineNanos = deadlineNanos;
        this.shortestLimitNanos = shortestLimitNanos;
        this.timer = timer;
    }

    static Connection open(
            URI server, int connectMillis, long deadlineNanos, long shortestLimitNanos, ScheduledExecutorService timer)
            throws IOException, HttpException {
        var connection = new Connection(deadlineNanos, shortestLimitNanos, timer);
        connection.watch();
        try {
            connection.connect(server, connectMillis);
            return connection;
        } catch (IOException | HttpException e) {
            connection.close();
            throw e;
        }
    }

    static int port(URI server) {
        return server.getPort() < 0 ? usualPort(server) : server.getPort();
    }

    static int usualPort(URI server) {
        return isSecure(server) ? 443 : 80;
    }

    /** What the request's first line names. */
    String target(URI uri) {
        String whole = uri.toASCIIString();
        int path = whole.indexOf('/', "https://".length());
        return talksToProxy ? whole : path < 0 ? "/" : whole.substring(path);
    }

    Response exchange(ClassicHttpRequest request) throws IOException, HttpException {
        try {
            http.sendRequestHeader(request);
            http.sendRequestEntity(request);
            http.flush();
        } catch (IOException cutOff) {
            // A server that refuses a body says why, and may then hang up on the rest of it.
            return receive(request, false);
        }
        return receive(request, true);
    }

    private Response receive(ClassicHttpRequest request, boolean sentWhole) throws IOException, HttpException {
        ClassicHttpResponse response;
        do {
            response = http.receiveResponseHeader();
        } while (response.getCode() < 200);
        if (MessageSupport.canResponseHaveBody(request.getMethod(), response)) {
            http.receiveResponseEntity(response);
        }
        HttpEntity entity = response.getEntity();
        byte[] body = entity == null ? new byte[0] : entity.getContent().readNBytes(LARGEST_BODY);
        return new Response(
                response.getCode(),
                body,
                sentWhole
                        && body.length < LARGEST_BODY
                        && DefaultConnectionReuseStrategy.INSTANCE.keepAlive(
                                request, response, HttpCoreContext.create()));
    }

    synchronized void rest() {
        deadlineNanos = System.nanoTime() + LONGEST_REST_NANOS;
    }

    /** False if it has rested too long, or the other side has hung up or spoken meanwhile. */
    synchronized boolean resume(long deadline) {
        boolean recent = deadlineNanos - System.nanoTime() > 0;
        deadlineNanos = deadline;
        try {
            channel.configureBlocking(false);
            boolean quiet = channel.read(unasked) == 0;
            channel.configureBlocking(true);
            return recent && quiet;
        } catch (IOException e) {
            return false;
        }
    }

    void close() {
        try {
            channel.close();
        } catch (IOException e) {
            BacklogSender.LOG.log(System.Logger.Level.DEBUG, "A connection did not close", e);
        }
    }

    /** No deadline is set nearer than the shortest limit, so a request never has to wake the timer. */
    private synchronized void watch() {
        long left = deadlineNanos - System.nanoTime();
        if (left <= 0) {
            close();
        } else if (channel.isOpen()) {
            var unused = timer.schedule(this::watch, Math.min(left, shortestLimitNanos), TimeUnit.NANOSECONDS);
        }
    }

    private void connect(URI server, int millis) throws IOException, HttpException {
        InetSocketAddress proxy = proxy(server);
        Socket socket = channel.socket();
        socket.setTcpNoDelay(true);
        socket.connect(
                proxy == null
                        ? new InetSocketAddress(server.getHost(), port(server))
                        : new InetSocketAddress(proxy.getHostString(), proxy.getPort()),
                millis);
        talksToProxy = proxy != null && !isSecure(server);
        if (isSecure(server)) {
            if (proxy != null) {
                http.bind(socket);
                tunnel(server.getHost() + ":" + port(server));
            }
            socket = secure(socket, server);
        }
        http.bind(socket);
    }

    private void tunnel(String to) throws IOException, HttpException {
        var request = new BasicClassicHttpRequest(Method.CONNECT, (String) null);
        request.setPath(to);
        request.addHeader("Host", to);
        int status = exchange(request).status();
        if (status != 200) {
            throw new IOException("The proxy answered " + status);
        }
    }

    private static Socket secure(Socket plain, URI server) throws IOException {
        var factory = (SSLSocketFactory) SSLSocketFactory.getDefault();
        var socket = (SSLSocket) factory.createSocket(plain, server.getHost(), port(server), true);
        SSLParameters parameters = socket.getSSLParameters();
        parameters.setEndpointIdentificationAlgorithm("HTTPS");
        socket.setSSLParameters(parameters);
        socket.startHandshake();
        return socket;
    }

    private static @Nullable InetSocketAddress proxy(URI server) {
        ProxySelector selector = ProxySelector.getDefault();
        Proxy first =
                selector == null ? Proxy.NO_PROXY : selector.select(server).get(0);
        return first.type() == Proxy.Type.HTTP ? (InetSocketAddress) first.address() : null;
    }

    private static boolean isSecure(URI server) {
        return server.getScheme().equalsIgnoreCase("https");
    }
}
