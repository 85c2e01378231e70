package com.example.uploads;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.ration.client.ClientOptions;
import dev.ration.client.Credentials;
import dev.ration.client.RationClient;
import dev.ration.testkit.Answer;
import dev.ration.testkit.Caller;
import dev.ration.testkit.Dynalite;
import dev.ration.testkit.Guide;
import dev.ration.testkit.Postgres;
import dev.ration.testkit.RationServer;
import dev.ration.testkit.RedisServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** Runs inside a checkout of Ration whose server and command line have been built. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class UploadServiceTest {
    private final Postgres postgres = Postgres.start();
    private final RationServer server = RationServer.start(
            Dynalite.shared(),
            RedisServer.shared().url(),
            Map.of("RATION_SOURCE_URL", postgres.url(), "RATION_RECONCILE_SETTLE", "1s"));
    private final RationClient admin = client(RationServer.ADMIN_KEY);
    private final UploadService service = start();
    private final Caller caller = new Caller(service.uri(), null);

    UploadServiceTest() throws IOException {}

    /** The guide comes first, since the tests need the limits that it applies. */
    @BeforeAll
    void followTheGuide() throws IOException {
        postgres.sql(Files.readString(Path.of("schema.sql")));
        Guide.follow(
                "docs/storage-guide.md",
                server,
                Map.of("localhost:8090", service.uri().getAuthority()));
    }

    @AfterAll
    void stop() {
        service.close();
        server.close();
        postgres.close();
    }

    @Test
    void storageFollowsTheFilesThatAreKept() {
        putOnTrial("user:bo");
        upload("/bo/a", 600_000).expect(201);
        assertThat(upload("/bo/b", 600_000).expect(507).text()).contains("200000 short of storage");
        upload("/bo/a", 300_000).expect(409);
        upload("/bo/c", 400_000).expect(201);
        caller.delete("/bo/a").expect(200);
        assertThat(used("user:bo", "storage")).isEqualTo(400_000);
    }

    @Test
    void callsStopAtTheDailyBudget() {
        putOnTrial("user:cy");
        await().pollInterval(Duration.ofMillis(1))
                .atMost(Duration.ofMinutes(1))
                .until(() -> caller.delete("/cy/none").status() == 429);
        assertThat(server.admin().get("/quota/usage?subject=user:cy").text()).contains("\"limit\":20");
    }

    @Test
    void nothingIsLeftUnsentAtShutdown() throws IOException {
        try (UploadService other = start()) {
            IntStream.range(0, 5)
                    .forEach(i -> new Caller(other.uri(), null).get("/di/none").expect(405));
        }
        server.admin().post("/jobs/flush").expect(200);
        JsonNode history =
                admin.call("GET", "/quota/history", Map.of("subject", "user:di", "resource", "file-calls"), null);
        assertThat(history.findValues("used").stream()
                        .mapToLong(JsonNode::asLong)
                        .sum())
                .isEqualTo(5);
    }

    @Test
    void reconciliationFindsAFileThatRationNeverHeardOf() {
        upload("/ana/a", 1000).expect(201);
        postgres.sql("insert into files values ('ana', 'restored', 'twelve bytes')");
        await().atMost(Duration.ofMinutes(1)).until(() -> {
            server.admin().post("/jobs/reconcile").expect(200);
            return used("user:ana", "storage") == 1012;
        });
    }

    private UploadService start() throws IOException {
        String jdbcUrl = "jdbc:postgresql://" + postgres.address() + "/postgres?user=ration";
        return new UploadService(client(RationServer.SERVICE_KEY), jdbcUrl, 0);
    }

    private RationClient client(String key) {
        return new RationClient(
                server.uri(), Credentials.key(key), ClientOptions.DEFAULT.withTimeout(Duration.ofMinutes(1)));
    }

    private void putOnTrial(String subject) {
        admin.call("PUT", "/quota/subjects", Map.of(), Map.of("subject", subject, "plan", "trial"));
    }

    private Answer upload(String path, int bytes) {
        return caller.sendBytes("PUT", path, new byte[bytes]);
    }

    private long used(String subject, String resource) {
        return admin.usage(subject).stream()
                .filter(standing -> standing.resource().equals(resource))
                .findAny()
                .orElseThrow()
                .used();
    }
}
