package dev.ration.client;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.ProxySelector;
import java.net.Socket;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.SSLSocketFactory;
import org.jspecify.annotations.Nullable;

/**
 * A blocking connection to the service, with the JVM's usual trust and proxy. A timer closes it at its deadline, which
 * ends whatever it is blocked in, or when it has rested for long.
 */
final class Connection {
    /** Gateways drop idle connections in silence, and a rate call that is sent into one cannot be repeated. */
    private static final long LONGEST_REST_NANOS = TimeUnit.SECONDS.toNanos(20);

    private final SocketChannel channel = SocketChannel.open();
    private final ByteBuffer unasked = ByteBuffer.allocate(1);
    private final Workers workers;
    private final long shortestLimitNanos;
    private InputStream in = InputStream.nullInputStream();
    private OutputStream out = OutputStream.nullOutputStream();
    private boolean talksToProxy;
    private long deadlineNanos;

    private Connection(long deadlineNanos, long shortestLimitNanos, Workers workers) throws IOException {
        this.deadlineNanos = deadlineNanos;
        this.shortestLimitNanos = shortestLimitNanos;
        this.workers = workers;
    }

    static Connection open(URI server, int connectMillis, long deadlineNanos, long shortestLimitNanos, Workers workers)
            throws IOException {
        var connection = new Connection(deadlineNanos, shortestLimitNanos, workers);
        connection.watch();
        try {
            connection.connect(server, connectMillis);
            return connection;
        } catch (IOException e) {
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

    HttpAnswer exchange(byte[] request, boolean headOnly) throws IOException {
        try {
            out.write(request);
        } catch (IOException cutOff) {
            // A server that refuses a body says why, and may then hang up on the rest of it.
            return HttpAnswer.read(in, headOnly).asTheLast();
        }
        return HttpAnswer.read(in, headOnly);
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
            return recent && quiet && in.available() == 0;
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
            workers.after(Math.min(left, shortestLimitNanos), this::watch);
        }
    }

    private void connect(URI server, int millis) throws IOException {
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
                tunnel(socket, server.getHost() + ":" + port(server));
            }
            socket = secure(socket, server);
        }
        in = new BufferedInputStream(socket.getInputStream(), 1 << 15);
        out = socket.getOutputStream();
    }

    private static void tunnel(Socket proxy, String to) throws IOException {
        proxy.getOutputStream().write(("CONNECT " + to + " HTTP/1.1\r\nHost: " + to + "\r\n\r\n").getBytes(ISO_8859_1));
        int status = HttpAnswer.read(proxy.getInputStream(), true).status();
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
