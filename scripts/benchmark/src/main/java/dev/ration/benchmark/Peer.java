package dev.ration.benchmark;

import dev.ration.testkit.LocalServer;
import dev.ration.testkit.Programs;
import dev.ration.testkit.Project;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** A server that Ration is measured against. */
final class Peer extends LocalServer {
    /** Each library as it comes and with its option for sharing round trips, and a server that decides nothing. */
    static final List<String> NAMES =
            List.of("bucket4j-plain", "bucket4j-batching", "flexible-plain", "flexible-pipelined", "vertx-idle");

    private final String name;
    private final String redisUrl;

    private Peer(String name, String redisUrl) {
        super(name);
        this.name = name;
        this.redisUrl = redisUrl;
    }

    static Peer start(String name, String redisUrl) {
        return started(new Peer(name, redisUrl));
    }

    static boolean decides(String name) {
        return !name.endsWith("-idle");
    }

    @Override
    protected ProcessBuilder command() {
        List<String> program = name.startsWith("flexible")
                ? List.of(
                        Programs.find("node"),
                        Project.file("scripts/benchmark/node/peer.js").toString())
                : List.of(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "@" + Project.file("functions/server/jvm.options"),
                        "-cp",
                        System.getProperty("java.class.path"),
                        Bucket4jPeer.class.getName());
        List<String> arguments = List.of("" + port(), redisUrl, name.substring(name.indexOf('-') + 1));
        return new ProcessBuilder(
                Stream.concat(program.stream(), arguments.stream()).toList());
    }
}
