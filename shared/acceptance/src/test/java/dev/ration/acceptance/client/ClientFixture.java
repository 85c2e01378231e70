package dev.ration.acceptance.client;

import com.fasterxml.jackson.databind.JsonNode;
import dev.ration.acceptance.Target;
import dev.ration.client.ClientOptions;
import dev.ration.client.Credentials;
import dev.ration.client.RationClient;
import dev.ration.testkit.RationServer;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.UUID;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;

/** A subject of the test's own, and a client that reaches the real service through a relay. */
abstract class ClientFixture {
    static final String STORAGE = "client-storage";
    static final String FILES = "client-files";
    static final String CALLS = "client-calls";
    /** The window is so long that no test meets its end. */
    static final String POLICIES = """
                [{"resource": "client-storage", "subjectType": "client", "limit": 10000},
                 {"resource": "client-files", "subjectType": "client", "limit": 1000},
                 {"resource": "client-calls", "subjectType": "client", "limit": 20000, "window": "36500d"}]""";

    static final ClientOptions PATIENT =
            ClientOptions.DEFAULT.withTimeout(Duration.ofMinutes(1)).withCloseTimeout(Duration.ofMinutes(1));

    final Target target = Target.shared();
    final String subject = "client:" + UUID.randomUUID();
    Relay relay;
    RationClient ration;

    @BeforeAll
    static void definePolicies() {
        Target.shared().admin().put("/quota/policies", POLICIES).expect(200);
    }

    @BeforeEach
    void connect() throws IOException {
        relay = new Relay(target);
        ration = client(relay.uri(), PATIENT);
    }

    @AfterEach
    void disconnect() {
        relay.close();
    }

    static RationClient client(URI uri, ClientOptions options) {
        return new RationClient(uri, Credentials.key(RationServer.SERVICE_KEY), options);
    }

    long used(String resource) {
        return standing(resource).path("used").asLong();
    }

    long reserved(String resource) {
        return standing(resource).path("reserved").asLong();
    }

    /** Uses quota behind the client's back. */
    void consumeElsewhere(String resource, long amount) {
        target.service().post("/quota/consume", demand(resource, amount)).expect(200);
    }

    private JsonNode standing(String resource) {
        return target.service()
                .post("/quota/check", demand(resource, 0))
                .expect(200)
                .json();
    }

    private String demand(String resource, long amount) {
        return "{\"subject\": \"%s\", \"resource\": \"%s\", \"amount\": %d}".formatted(subject, resource, amount);
    }
}
