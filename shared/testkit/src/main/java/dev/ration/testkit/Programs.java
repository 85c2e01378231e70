package dev.ration.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Finds and runs the machine's programs. */
public final class Programs {
    private static final Map<String, String> FOUND = new ConcurrentHashMap<>();

    private Programs() {}

    /** The path of a program, wherever {@code scripts/test} found or installed it. */
    public static String find(String name) {
        return FOUND.computeIfAbsent(name, Programs::locate);
    }

    /** Runs a command to its end and gives all that it printed. An exit status other than 0 is thrown. */
    public static String run(List<String> command) {
        try {
            Process process =
                    new ProcessBuilder(command).redirectErrorStream(true).start();
            process.getOutputStream().close();
            String output = new String(process.getInputStream().readAllBytes(), UTF_8).strip();
            if (process.onExit().join().exitValue() != 0) {
                throw new IllegalStateException(String.join(" ", command) + " failed: " + output);
            }
            return output;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static String locate(String name) {
        String output = run(List.of(Project.file("scripts/lib/locate").toString(), name));
        return output.substring(output.lastIndexOf('\n') + 1);
    }
}
