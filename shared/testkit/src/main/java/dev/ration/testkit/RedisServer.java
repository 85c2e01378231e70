package dev.ration.testkit;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A Redis or Valkey server. Its data survives {@link #kill}; {@code cli("FLUSHALL")} loses it. */
public final class RedisServer extends LocalServer {
    private final boolean tls;
    private final List<String> options;

    private RedisServer(boolean tls, List<String> options) {
        super("redis");
        this.tls = tls;
        this.options = options;
    }

    /** Starts a server, with any further options as on its command line: {@code "--maxmemory", "2mb"}. */
    public static RedisServer start(String... options) {
        return started(new RedisServer(false, List.of(options)));
    }

    /** Starts a server that speaks only TLS, with a self-signed {@link #certificate} for the name localhost alone. */
    public static RedisServer startTls(String... options) {
        return started(new RedisServer(true, List.of(options)));
    }

    /** The one that all tests in this JVM share. Use keys of your own, and never stop or close it. */
    public static RedisServer shared() {
        return Shared.INSTANCE;
    }

    public String url() {
        return tls ? "rediss://localhost:" + port() : "redis://" + address();
    }

    /** The PEM file that a client of a TLS server must trust. */
    public Path certificate() {
        return folder().resolve("certificate.pem");
    }

    /** Runs {@code redis-cli} against this server and gives what it printed. */
    public String cli(String... arguments) {
        List<String> command =
                new ArrayList<>(List.of(Programs.find("redis-cli"), "-h", Ports.HOST, "-p", "" + port()));
        if (tls) {
            command.addAll(List.of("--tls", "--cacert", certificate().toString()));
        }
        command.addAll(List.of(arguments));
        return Programs.run(command);
    }

    @Override
    protected void prepare() {
        if (tls) {
            List<String> command = new ArrayList<>(List.of(Programs.find("openssl"), "req", "-x509", "-nodes"));
            command.addAll(List.of(
                    "-newkey",
                    "rsa:2048",
                    "-keyout",
                    key(),
                    "-out",
                    certificate().toString()));
            command.addAll(List.of("-subj", "/CN=localhost", "-addext", "subjectAltName=DNS:localhost"));
            Programs.run(command);
        }
    }

    @Override
    protected ProcessBuilder command() {
        List<String> command = new ArrayList<>(List.of(Programs.find("redis-server"), "--bind", Ports.HOST));
        command.addAll(List.of("--save", "", "--appendonly", "yes", "--appendfsync", "no"));
        command.addAll(List.of("--port", tls ? "0" : "" + port()));
        if (tls) {
            command.addAll(List.of("--tls-port", "" + port(), "--tls-auth-clients", "no"));
            command.addAll(List.of("--tls-cert-file", certificate().toString(), "--tls-key-file", key()));
        }
        command.addAll(options);
        return new ProcessBuilder(command);
    }

    @Override
    protected boolean isReady() {
        return super.isReady() && !cli("PING").contains("LOADING");
    }

    private String key() {
        return folder().resolve("key.pem").toString();
    }

    private static final class Shared {
        static final RedisServer INSTANCE = start();
    }
}
