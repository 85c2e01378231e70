package dev.ration.cli;

import java.io.PrintWriter;
import java.util.concurrent.TimeUnit;

/** Says how long work is going: a line every two seconds, so none for short work and few in a log. */
final class Progress {
    private static final long EVERY_NANOS = TimeUnit.SECONDS.toNanos(2);

    private final PrintWriter err;
    private long lastAtNanos = System.nanoTime();

    Progress(PrintWriter err) {
        this.err = err;
    }

    synchronized void update(String line) {
        if (System.nanoTime() - lastAtNanos >= EVERY_NANOS) {
            lastAtNanos = System.nanoTime();
            say(line);
        }
    }

    void say(String line) {
        err.println(line);
    }
}
