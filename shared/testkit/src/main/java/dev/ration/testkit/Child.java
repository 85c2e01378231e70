package dev.ration.testkit;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/**
 * A process that cannot outlive this JVM. No shutdown hook runs after a SIGKILL, so a shell waits on a pipe from the
 * JVM, and kills the process when that pipe closes.
 */
final class Child {
    private static final String WATCH = "trap '' INT TERM HUP; read -r line; kill -KILL $(pgrep -P $0) $0";

    private final Process process;

    Child(ProcessBuilder builder) {
        try {
            process = builder.start();
            Process watcher = new ProcessBuilder("sh", "-c", WATCH, Long.toString(process.pid()))
                    .redirectOutput(Redirect.DISCARD)
                    .redirectError(Redirect.DISCARD)
                    .start();
            var unused = process.onExit().thenRun(watcher::destroyForcibly);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    long pid() {
        return process.pid();
    }

    boolean isAlive() {
        return process.isAlive();
    }

    /** Signals the process and its workers. A worker that has just ended is no failure. */
    void signal(String name) {
        List<String> command = new ArrayList<>(List.of("sh", "-c", "kill -" + name + " \"$@\"; kill -0 $1", "sh"));
        family().forEach(member -> command.add(Long.toString(member.pid())));
        Programs.run(command);
    }

    void kill() {
        if (process.isAlive()) {
            family().toList().forEach(member -> member.destroyForcibly());
        }
        awaitExit();
    }

    int terminate() {
        process.toHandle().destroy();
        return awaitExit();
    }

    private Stream<ProcessHandle> family() {
        return Stream.concat(Stream.of(process.toHandle()), process.descendants());
    }

    private int awaitExit() {
        return process.onExit().orTimeout(1, TimeUnit.MINUTES).join().exitValue();
    }
}
