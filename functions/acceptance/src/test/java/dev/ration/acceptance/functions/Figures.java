package dev.ration.acceptance.functions;

import dev.ration.testkit.Dynalite;
import dev.ration.testkit.RedisServer;
import dev.ration.wire.Operation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;

/** Measures cold starts, memory and warm calls of the binaries and of the JVM, for scripts/bench-functions. */
public final class Figures {
    private static final Duration TIMEOUT = Duration.ofSeconds(30);
    private static final int COLD_STARTS = 11;
    private static final int CALLS = 2000;
    private static final int SUBJECTS = 100;
    private static final String POLICIES = """
            [{"resource":"storage","subjectType":"user","limit":"1 TB"},
             {"resource":"calls","subjectType":"user","limit":1000000000,"window":"day"}]""";

    private record Case(String name, Operation function, String path, String resource, int status) {
        String event(int call) {
            String body = "{'subject':'user:" + call % SUBJECTS + "','resource':'" + resource + "','amount':1}";
            return Events.http("POST", path, body).toString();
        }
    }

    private Figures() {}

    public static void main(String[] arguments) throws IOException {
        System.out.println("| Call | Build | First answer, ms | Memory, MB | Warm p50, ms | Warm p99, ms |");
        System.out.println("| --- | --- | --: | --: | --: | --: |");
        for (Case measured : List.of(
                new Case("check, exact", Operation.CHECK, "/quota/check", "storage", 200),
                new Case("check, fast", Operation.CHECK, "/quota/check", "calls", 200),
                new Case("reserve", Operation.RESERVE, "/quota/reserve", "storage", 201))) {
            for (Packaging packaging : Packaging.values()) {
                measure(measured, packaging);
            }
        }
        System.exit(0);
    }

    private static void measure(Case measured, Packaging packaging) throws IOException {
        // Straight to the table: the door that checks roles would add its own time.
        var variables = Map.of(
                "RATION_TABLE",
                "bench-" + UUID.randomUUID(),
                "AWS_ENDPOINT_URL_DYNAMODB",
                Dynalite.shared().endpoint().toString());
        try (var functions =
                new Functions(packaging, Dynalite.shared(), RedisServer.shared().url(), variables)) {
            functions.admin().put("/quota/policies", POLICIES).expect(200);
            long[] cold = IntStream.range(0, COLD_STARTS)
                    .mapToLong(call -> firstAnswerNanos(functions, measured, measured.event(call)))
                    .sorted()
                    .toArray();
            Sandbox sandbox = functions.coldStart(measured.function());
            long[] both = IntStream.range(0, 2 * CALLS)
                    .mapToLong(call ->
                            call(sandbox, measured, measured.event(call)).insideNanos())
                    .toArray();
            long[] warm = Arrays.stream(both).skip(CALLS).sorted().toArray();
            System.out.printf(
                    Locale.ROOT,
                    "| %s | %s | %.0f | %.0f | %.2f | %.2f |%n",
                    measured.name(),
                    packaging == Packaging.JVM ? "JVM" : "native",
                    cold[COLD_STARTS / 2] / 1e6,
                    peakResidentBytes(sandbox) / 1e6,
                    warm[CALLS / 2] / 1e6,
                    warm[CALLS * 99 / 100] / 1e6);
            sandbox.retire();
        }
    }

    private static long firstAnswerNanos(Functions functions, Case measured, String event) {
        Sandbox sandbox = functions.coldStart(measured.function());
        long nanos = call(sandbox, measured, event).sinceSpawnNanos();
        sandbox.retire();
        return nanos;
    }

    private static Outcome call(Sandbox sandbox, Case measured, String event) {
        Outcome outcome = sandbox.invoke(event, TIMEOUT);
        outcome.answer().expect(measured.status());
        return outcome;
    }

    private static long peakResidentBytes(Sandbox sandbox) throws IOException {
        String status = Files.readString(Path.of("/proc/" + sandbox.pid() + "/status"));
        return 1024 * Long.parseLong(status.replaceFirst("(?s).*VmHWM:\\s*(\\d+).*", "$1"));
    }
}
