package dev.ration.acceptance.client;

import dev.ration.client.RateDecision;
import dev.ration.client.RationClient;
import dev.ration.testkit.LocalServer;
import dev.ration.testkit.RationServer;
import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.LongBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A process that asks for one key as fast as it can. It keeps its counts in a mapped file, where they outlast a kill. */
@SuppressWarnings("EnumOrdinal") // Both sides of the file run this class.
public final class Gateway extends LocalServer {
    enum Count {
        READY,
        GO,
        PASSED,
        /** Those of the passed that were answered at once. */
        LEASED,
        REFUSED
    }

    private static final int IN_FLIGHT = 32;

    private final URI service;
    private final String user;
    private final String api;
    private final LongBuffer counts = map(folder());

    private Gateway(URI service, String user, String api) {
        super("gateway");
        this.service = service;
        this.user = user;
        this.api = api;
    }

    static Gateway start(URI service, String user, String api) {
        return started(new Gateway(service, user, api));
    }

    long get(Count count) {
        return counts.get(count.ordinal());
    }

    void go() {
        add(counts, Count.GO);
    }

    public static void main(String[] arguments) throws InterruptedException {
        LongBuffer counts = map(Path.of(""));
        var ration = new RationClient(URI.create(arguments[0]), RationServer.SERVICE_KEY);
        ration.rateLimitAsync(arguments[1], arguments[2], 0).join();
        add(counts, Count.READY);
        var turns = new Semaphore(IN_FLIGHT);
        while (true) {
            if (counts.get(Count.GO.ordinal()) == 0 || counts.get(Count.REFUSED.ordinal()) > 0) {
                Thread.sleep(5);
            }
            if (counts.get(Count.GO.ordinal()) > 0) {
                turns.acquire();
                CompletableFuture<RateDecision> asked = ration.rateLimitAsync(arguments[1], arguments[2], 1);
                if (asked.isDone() && asked.join().allowed()) {
                    add(counts, Count.LEASED);
                }
                var unused = asked.thenAccept(decision -> {
                    if (!decision.unavailable()) {
                        add(counts, decision.allowed() ? Count.PASSED : Count.REFUSED);
                    }
                    turns.release();
                });
            }
        }
    }

    @Override
    protected ProcessBuilder command() {
        String classes = Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
                .map(entry -> Path.of(entry).toAbsolutePath().toString())
                .collect(Collectors.joining(File.pathSeparator));
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        return new ProcessBuilder(
                java,
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-cp",
                classes,
                Gateway.class.getName(),
                service.toString(),
                user,
                api);
    }

    /** All eight start at the same time, and the test waits for them. */
    @Override
    protected boolean isReady() {
        return true;
    }

    private static synchronized void add(LongBuffer counts, Count count) {
        counts.put(count.ordinal(), counts.get(count.ordinal()) + 1);
    }

    private static LongBuffer map(Path folder) {
        try (var file = new RandomAccessFile(folder.resolve("counts").toFile(), "rw")) {
            return file.getChannel()
                    .map(FileChannel.MapMode.READ_WRITE, 0, (long) Long.BYTES * Count.values().length)
                    .asLongBuffer();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
