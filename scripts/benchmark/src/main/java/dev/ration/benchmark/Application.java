package dev.ration.benchmark;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ration.testkit.RationServer;
import dev.ration.testkit.RedisServer;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;

/**
 * A program in one language that makes decisions as it is told. It finds {@code RATION_URL}, {@code RATION_KEY},
 * {@code REDIS_URL} and {@code LIMIT} in its environment, answers each line of its input with one line, and ends with
 * its input.
 *
 * <ul>
 *   <li>{@code run OPERATION PREFIX KEYS CALLERS STYLE SECONDS}: so many callers each make one call after another, on the
 *       keys from {@code PREFIX0} up. It answers {@code CALLS NANOSECONDS} when all have finished, and fails if a call was
 *       not allowed. The operation is {@code rate} (the key as user, on the API {@code search}), {@code check} or
 *       {@code consume} (1 of {@code calls} for {@code project:KEY}), or {@code peer}. The style is {@code async} or
 *       {@code threads}.
 *   <li>{@code counted PREFIX KEYS}: answers how many calls the peer has counted on those keys.
 * </ul>
 */
final class Application implements AutoCloseable {
    private final Process process;
    private final PrintStream orders;
    private final BufferedReader answers;

    Application(List<String> command, RationServer ration, RedisServer redis, long limit) {
        var builder = new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT);
        builder.environment()
                .putAll(Map.of(
                        "RATION_URL", ration.uri().toString(),
                        "RATION_KEY", RationServer.SERVICE_KEY,
                        "REDIS_URL", redis.url(),
                        "LIMIT", Long.toString(limit)));
        try {
            process = builder.start();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        orders = new PrintStream(process.getOutputStream(), true, UTF_8);
        answers = process.inputReader(UTF_8);
    }

    long pid() {
        return process.pid();
    }

    List<Long> ask(String order) {
        orders.println(order);
        try {
            String answer = answers.readLine();
            if (answer == null) {
                throw new IllegalStateException("The application ended at: " + order);
            }
            return List.of(answer.split(" ")).stream().map(Long::valueOf).toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        orders.close();
        process.onExit().join();
    }
}
