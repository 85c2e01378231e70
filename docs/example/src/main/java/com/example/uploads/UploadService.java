package com.example.uploads;

import static java.util.Objects.requireNonNull;

import com.sun.net.httpserver.HttpServer;
import dev.ration.client.RationClient;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Serves {@link Uploads} on loopback only, because it takes a caller's word for who they are. */
public final class UploadService implements AutoCloseable {
    private final RationClient ration;
    private final HttpServer server;
    private final ExecutorService threads = Executors.newFixedThreadPool(8);

    UploadService(RationClient ration, String jdbcUrl, int port) throws IOException {
        this.ration = ration;
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), port), 0);
        server.createContext("/", new Uploads(ration, new FileTable(jdbcUrl)));
        server.setExecutor(threads);
        server.start();
    }

    public static void main(String[] arguments) throws IOException {
        var ration = new RationClient(URI.create(setting("RATION_URL")), setting("RATION_KEY"));
        var service = new UploadService(ration, setting("JDBC_URL"), 8090);
        Runtime.getRuntime().addShutdownHook(new Thread(service::close));
        System.out.println("Serving at " + service.uri());
    }

    URI uri() {
        return URI.create("http://localhost:" + server.getAddress().getPort());
    }

    /** The client is closed last, so that it sends the calls that were metered up to the end. */
    @Override
    public void close() {
        server.stop(1);
        threads.shutdown();
        ration.close();
    }

    private static String setting(String name) {
        return requireNonNull(System.getenv(name), "Set " + name);
    }
}
