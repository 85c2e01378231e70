package dev.ration.acceptance.console;

import com.icegreen.greenmail.util.GreenMail;
import com.icegreen.greenmail.util.ServerSetup;
import com.sun.net.httpserver.HttpServer;
import dev.ration.testkit.Ports;
import dev.ration.testkit.Postgres;
import dev.ration.testkit.RationServer;
import dev.ration.testkit.RedisServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.extension.ExtensionContext;

/** The server and the browser of the console's tests, with real channels and a real source. */
final class Stage implements AutoCloseable {
    final RedisServer redis = RedisServer.start();
    final GreenMail mail;
    final Postgres source;
    final RationServer ration;
    final Gateway gateway;
    final Browser browser;
    volatile int webhookStatus = 200;
    boolean consoleLoaded;

    private final HttpServer webhook;

    Stage() throws IOException {
        CompletableFuture<Postgres> postgres = CompletableFuture.supplyAsync(Postgres::start);
        browser = new Browser();
        var smtp = new ServerSetup(Ports.free(), "127.0.0.1", "smtp");
        smtp.setServerStartupTimeout(60_000);
        mail = new GreenMail(smtp);
        mail.start();
        webhook = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        webhook.createContext("/", exchange -> {
            exchange.sendResponseHeaders(webhookStatus, -1);
            exchange.close();
        });
        webhook.start();
        source = postgres.join();
        ration = RationServer.embedded(
                redis.url(),
                Map.of(
                        "RATION_SUPPORT_KEY",
                        "sam:" + RationServer.SUPPORT_KEY,
                        "RATION_SMTP_URL",
                        "smtp://127.0.0.1:" + mail.getSmtp().getPort(),
                        "RATION_MAIL_FROM",
                        "quota@example.com",
                        "RATION_WEBHOOK_URL",
                        "http://127.0.0.1:" + webhook.getAddress().getPort(),
                        "RATION_WEBHOOK_SECRET",
                        "whsec_" + "QUJD".repeat(10),
                        "RATION_NOTIFY_RETRIES",
                        "0",
                        "RATION_SOURCE_URL",
                        source.url(),
                        "RATION_RECONCILE_SETTLE",
                        "0"));
        gateway = new Gateway(ration.uri());
        Scene.set(ration);
    }

    /** Started by the first test that asks, and closed when JUnit's run ends. With several forks, each class is a run. */
    static Stage of(ExtensionContext context) {
        return context.getRoot().getStore(ExtensionContext.Namespace.GLOBAL).getOrComputeIfAbsent(Stage.class);
    }

    @Override
    public void close() {
        try (redis;
                source;
                ration;
                gateway;
                browser) {
            mail.stop();
            webhook.stop(0);
        }
    }
}
