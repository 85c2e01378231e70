package dev.ration.benchmark;

import dev.ration.testkit.LocalServer;
import dev.ration.testkit.Programs;
import dev.ration.testkit.Project;
import dev.ration.testkit.RationServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Load from wrk: one thread and 64 connections, each sending its next request when the last is answered. */
final class Wrk {
    static final int CONNECTIONS = 64;

    private final Path requests;
    private final List<String> headers;

    /** @param refused answers with a status of 400 or more */
    record Run(long answered, long refused, long socketErrors, long micros, long p50Micros, long p99Micros) {}

    /** @param lines each a path and, after a tab, any body to POST */
    Wrk(Stream<String> lines, String... headers) {
        this.headers = List.of(headers);
        try {
            requests = Files.write(Files.createTempFile("ration-requests-", ".txt"), lines.toList());
            requests.toFile().deleteOnExit();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    Run run(LocalServer server, int seconds) {
        long[] n = result(
                server,
                "requests.lua",
                CONNECTIONS,
                seconds,
                Stream.concat(Stream.of(requests.toString()), headers.stream()).toList());
        return new Run(n[0], n[1], n[2], n[3], n[4], n[5]);
    }

    /** Runs a script, and gives the numbers that it prints after "result". */
    static long[] result(LocalServer server, String script, int connections, int seconds, List<String> arguments) {
        List<String> command = new ArrayList<>(List.of(
                Programs.find("wrk"),
                "--threads=1",
                "--connections=" + connections,
                "--duration=" + seconds,
                "--timeout=30",
                "--header=Authorization: Bearer " + RationServer.SERVICE_KEY,
                "--script=" + Project.file("scripts/benchmark/src/main/resources/dev/ration/benchmark/" + script),
                "http://" + server.address(),
                "--"));
        command.addAll(arguments);
        String output = Programs.run(command);
        return Stream.of(output.substring(output.lastIndexOf("result ")).split(" "))
                .skip(1)
                .mapToLong(Long::parseLong)
                .toArray();
    }
}
