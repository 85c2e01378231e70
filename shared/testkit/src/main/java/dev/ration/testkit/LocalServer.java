package dev.ration.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * A real server process on a free loopback port, with a temporary folder for its data and log. A subclass gives the
 * command, and its factory calls {@link #started}. Whatever is still open when the JVM ends is closed then.
 */
public abstract class LocalServer implements AutoCloseable {
    private static final Set<LocalServer> OPEN = ConcurrentHashMap.newKeySet();

    static {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> OPEN.forEach(LocalServer::close)));
    }

    private final String name;
    private final int port = Ports.free();
    private final Path folder;
    private volatile @Nullable Child child;

    protected LocalServer(String name) {
        this.name = name;
        try {
            folder = Files.createTempDirectory("ration-" + name + "-");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Starts a server for the first time, and cleans up if that fails. */
    protected static <S extends LocalServer> S started(S server) {
        OPEN.add(server);
        try {
            server.prepare();
            server.restart();
            return server;
        } catch (RuntimeException e) {
            server.close();
            throw e;
        }
    }

    /** Waits for something that takes a moment on an idle machine and may take long on a busy one. */
    static void waitUntil(String what, Callable<Boolean> condition) {
        await(what)
                .pollInSameThread()
                .dontCatchUncaughtExceptions()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(25))
                .atMost(Duration.ofMinutes(2))
                .until(condition);
    }

    /** Makes the files that the first start needs. */
    protected void prepare() {}

    /** The command, which must stay in the foreground. It runs in {@link #folder}. */
    protected abstract ProcessBuilder command();

    protected boolean isReady() {
        return Ports.accepts(port);
    }

    protected final Path folder() {
        return folder;
    }

    public final int port() {
        return port;
    }

    /** {@code 127.0.0.1:port}. */
    public final String address() {
        return Ports.HOST + ":" + port;
    }

    public final long pid() {
        return child().pid();
    }

    public final boolean isAlive() {
        return child().isAlive();
    }

    public final Path logFile() {
        return folder.resolve(name + ".log");
    }

    /** All that the server has printed, over all its restarts. */
    public final String log() {
        try {
            return new String(Files.readAllBytes(logFile()), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** SIGKILL. Returns once the process is gone. */
    public final void kill() {
        Child running = child;
        if (running != null) {
            running.kill();
        }
    }

    /** SIGTERM. Waits for the process to end and gives its exit status. */
    public final int terminate() {
        return child().terminate();
    }

    /** SIGSTOP: connections stay open and nothing answers. */
    public final void freeze() {
        child().signal("STOP");
    }

    /** SIGCONT. */
    public final void thaw() {
        child().signal("CONT");
    }

    /** Kills the server if it runs, starts it on the same port and data, and waits until it serves. */
    public final void restart() {
        kill();
        child = new Child(command()
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(Redirect.appendTo(logFile().toFile())));
        try {
            waitUntil(name + " is ready", () -> !isAlive() || isReady());
        } catch (RuntimeException e) {
            throw new IllegalStateException(name + " did not become ready:\n" + log(), e);
        }
        if (!isAlive()) {
            throw new IllegalStateException(name + " ended while starting:\n" + log());
        }
    }

    /** Kills the server and deletes its folder. */
    @Override
    public final void close() {
        if (OPEN.remove(this)) {
            kill();
            Programs.run(List.of("rm", "-rf", folder.toString()));
        }
    }

    private Child child() {
        Child running = child;
        if (running == null) {
            throw new IllegalStateException(name + " was never started");
        }
        return running;
    }
}
