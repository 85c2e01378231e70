package dev.ration.benchmark;

import dev.ration.cli.Main;
import dev.ration.testkit.RationServer;
import dev.ration.testkit.RedisServer;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * Times {@code ration import} in a heap of 64 MB, against a server with 256 MB whose jobs are running. Each row has a
 * parent, a plan, an email and a level, and the members of an organisation are scattered over the file.
 */
public final class ImportBenchmark {
    private static final long USED = 1_000_000;

    private ImportBenchmark() {}

    public static void main(String... arguments) throws IOException, InterruptedException {
        Options options = Options.parse(arguments, Map.of("rows", "1000000", "members", "100", "runs", "2"));
        int rows = options.number("rows");
        int members = options.number("members");
        int organisations = Math.max(1, rows / members);
        Path file = Files.createTempFile("ration-import", ".csv");
        try (RedisServer redis = RedisServer.start();
                RationServer server = RationServer.embedded(
                        redis.url(), Map.of("RATION_SCHEDULE", "on"), List.of("-Xmx256m"), table -> {})) {
            write(file, rows, organisations);
            server.admin().put("/quota/policies", """
                    [{"resource": "storage", "subjectType": "user", "limit": "15 GB"},
                     {"resource": "storage", "subjectType": "org", "limit": "1 TB"}]""").expect(200);
            System.out.println("| Run | Rows | Organisations | Seconds | Rows/s |");
            System.out.println("| --- | --: | --: | --: | --: |");
            for (int run = 0; run < options.number("runs"); run++) {
                double seconds = secondsToImport(file, server);
                long used = server.viewer()
                        .get("/quota/usage?subject=org:0")
                        .expect(200)
                        .json()
                        .at("/usage/0/used")
                        .asLong();
                if (used != USED * ((rows - 1) / organisations + 1)) {
                    throw new IllegalStateException("The first organisation uses " + used);
                }
                System.out.printf(
                        Locale.ROOT,
                        "| %s | %,d | %,d | %.1f | %,.0f |%n",
                        run == 0 ? "first" : "repeat",
                        rows,
                        organisations,
                        seconds,
                        rows / seconds);
            }
        } finally {
            Files.delete(file);
        }
    }

    private static void write(Path file, int rows, int organisations) throws IOException {
        try (Writer out = Files.newBufferedWriter(file)) {
            out.write("subject,parent,plan,email,storage\n");
            for (int i = 0; i < rows; i++) {
                out.write("user:" + i + ",org:" + i % organisations + ",pro,user" + i + "@example.com," + USED + "\n");
            }
        }
    }

    private static double secondsToImport(Path file, RationServer server) throws IOException, InterruptedException {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        // But for the heap, these are the flags of scripts/ration.
        var command = new ProcessBuilder(
                        java,
                        "-Xmx64m",
                        "-XX:TieredStopAtLevel=1",
                        "-XX:+UseSerialGC",
                        "-cp",
                        System.getProperty("java.class.path"),
                        Main.class.getName(),
                        "import",
                        file.toString())
                .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                .redirectError(ProcessBuilder.Redirect.INHERIT);
        command.environment()
                .putAll(Map.of("RATION_URL", server.uri().toString(), "RATION_KEY", RationServer.ADMIN_KEY));
        long startedAt = System.nanoTime();
        if (command.start().waitFor() != 0) {
            throw new IllegalStateException("The import failed");
        }
        return (System.nanoTime() - startedAt) / 1e9;
    }
}
