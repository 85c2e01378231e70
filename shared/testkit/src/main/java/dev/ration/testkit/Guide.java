package dev.ration.testkit;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Runs the commands in a page's {@code console} blocks, which must print what it shows. A "…" stands for any text. */
public final class Guide {
    private static final Pattern BLOCK = Pattern.compile("(?ms)^```console\n(.*?)^```");
    private static final Pattern STEP = Pattern.compile("(?m)^\\$ ((?:.*\\\\\n)*.*)\n((?:(?!\\$ ).*\n)*)");

    private Guide() {}

    /** {@code addresses} has, for each address on the page other than Ration's, the one to use. */
    public static void follow(String page, RationServer server, Map<String, String> addresses) throws IOException {
        Map<String, String> swaps = new HashMap<>(addresses);
        swaps.put("localhost:8080", server.address());
        swaps.put("$(cat .ration/keys/service)", RationServer.SERVICE_KEY);
        // The script would build the jar first, if it took it to be stale.
        swaps.put("scripts/ration", "\"$JAVA\" -XX:TieredStopAtLevel=1 -jar shared/cli/target/ration-cli.jar");
        String steps = BLOCK.matcher(Files.readString(Project.file(page)))
                .results()
                .map(block -> block.group(1))
                .collect(joining());
        if (!steps.startsWith("$ ")) {
            throw new AssertionError(page + " has no commands");
        }
        for (Matcher step = STEP.matcher(steps); step.find(); ) {
            String command = step.group(1);
            for (var swap : swaps.entrySet()) {
                command = command.replace(swap.getKey(), swap.getValue());
            }
            String printed = run(command, server).replace("\r\n", "\n");
            if (!printed.matches(pattern(step.group(2).strip()))) {
                throw new AssertionError(
                        "%s shows\n%sbut this was printed:\n%s".formatted(page, step.group(), printed));
            }
        }
    }

    private static String run(String command, RationServer server) {
        return Programs.run(List.of(
                "env",
                "RATION_URL=" + server.uri(),
                "RATION_KEY=" + RationServer.ADMIN_KEY,
                "JAVA=" + Path.of(System.getProperty("java.home"), "bin", "java"),
                "bash",
                "-c",
                "cd \"$0\" && " + command,
                Project.file(".").toString()));
    }

    private static String pattern(String shown) {
        return Stream.of(shown.split("…", -1)).map(Pattern::quote).collect(joining(".*", "(?s)", ""));
    }
}
