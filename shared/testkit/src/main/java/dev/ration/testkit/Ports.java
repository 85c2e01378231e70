package dev.ration.testkit;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Loopback ports. They lie below the range that the kernel gives to outgoing connections, so a killed server finds its
 * port still free when it restarts.
 */
public final class Ports {
    static final String HOST = "127.0.0.1";

    private static final int FIRST = 10_000;

    /** Also how far above its own port a Redis cluster node listens for its peers. */
    private static final int COUNT = 10_000;

    /** Maven numbers the JVMs that run tests side by side, and each starts in a quarter of its own. */
    private static final AtomicInteger NEXT = new AtomicInteger(
            Integer.getInteger("ration.fork", ThreadLocalRandom.current().nextInt(4)) * COUNT / 4
                    + ThreadLocalRandom.current().nextInt(COUNT / 8));

    private Ports() {}

    /** A port that nothing listens on and that this JVM has not handed out lately. */
    public static int free() {
        for (int tried = 0; tried < COUNT; tried++) {
            int port = FIRST + NEXT.getAndIncrement() % COUNT;
            if (canBind(port) && canBind(port + COUNT)) {
                return port;
            }
        }
        throw new IllegalStateException("No loopback port is free");
    }

    static boolean accepts(int port) {
        try (Socket socket = new Socket(HOST, port)) {
            return socket.isConnected();
        } catch (IOException refused) {
            return false;
        }
    }

    private static boolean canBind(int port) {
        try (ServerSocket socket = new ServerSocket(port, 1, InetAddress.getByName(HOST))) {
            return socket.isBound();
        } catch (IOException taken) {
            return false;
        }
    }
}
