package dev.ration.testkit;

import java.net.URI;
import java.util.ArrayList;
import java.util.List;

/** A local DynamoDB. It takes any credentials, and tables change state without a delay. */
public final class Dynalite extends LocalServer {
    private Dynalite() {
        super("dynalite");
    }

    public static Dynalite start() {
        return started(new Dynalite());
    }

    /** The one that all tests in this JVM share. Use a table of your own, and never stop or close it. */
    public static Dynalite shared() {
        return Shared.INSTANCE;
    }

    public URI endpoint() {
        return URI.create("http://" + address());
    }

    @Override
    protected ProcessBuilder command() {
        List<String> command = new ArrayList<>(List.of(Programs.find("node"), Programs.find("dynalite")));
        command.addAll(List.of("--host=" + Ports.HOST, "--port=" + port(), "--path=data"));
        command.addAll(List.of("--createTableMs=0", "--updateTableMs=0", "--deleteTableMs=0"));
        return new ProcessBuilder(command);
    }

    private static final class Shared {
        static final Dynalite INSTANCE = start();
    }
}
