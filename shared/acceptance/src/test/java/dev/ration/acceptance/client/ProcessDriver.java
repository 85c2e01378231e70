package dev.ration.acceptance.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.ration.testkit.Project;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** A client in another language, as a process that answers each line of JSON with one, and ends with its input. */
final class ProcessDriver implements Driver {
    private static final ObjectMapper JSON =
            JsonMapper.builder().enable(JsonWriteFeature.ESCAPE_NON_ASCII).build();

    private final Process process;

    ProcessDriver(String client) throws IOException {
        process = new ProcessBuilder(Project.file("scripts/lib/client-driver").toString(), client).start();
    }

    @Override
    public void open(URI url, String key, Duration timeout) {
        var options = Map.of("url", url.toString(), "key", key, "timeoutMillis", timeout.toMillis());
        run(List.of(JSON.valueToTree(Map.of("call", "open", "with", options))));
    }

    @Override
    public List<JsonNode> run(List<JsonNode> calls) {
        try {
            process.outputWriter(UTF_8)
                    .append(JSON.writeValueAsString(calls))
                    .append('\n')
                    .flush();
            String line = process.inputReader(UTF_8).readLine();
            if (line == null) {
                throw new AssertionError("The driver ended: "
                        + new String(process.getErrorStream().readAllBytes(), UTF_8));
            }
            return JSON.readTree(line).valueStream().toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        process.destroyForcibly();
    }
}
