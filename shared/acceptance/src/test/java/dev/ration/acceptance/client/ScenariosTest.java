package dev.ration.acceptance.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.ration.acceptance.Target;
import dev.ration.acceptance.functions.Packaging;
import dev.ration.testkit.Answer;
import dev.ration.testkit.Project;
import dev.ration.testkit.RationServer;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.yaml.snakeyaml.Yaml;

/** Runs the one table of scenarios with each client. */
class ScenariosTest {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final Map<String, Driver> DRIVERS = new TreeMap<>();
    private static final ExecutorService THREADS = Executors.newCachedThreadPool();

    private static JsonNode table;

    @BeforeAll
    static void define() throws IOException {
        DRIVERS.put("java", new JavaDriver());
        for (String client : List.of("typescript", "python-blocking", "python-asyncio")) {
            DRIVERS.put(client, new ProcessDriver(client));
        }
        table = JSON.valueToTree(new Yaml().load(Files.readString(Project.file("shared/clients/scenarios.yaml"))));
        Target.shared()
                .admin()
                .put("/quota/policies", table.get("policies").toString())
                .expect(200);
        Target.shared()
                .admin()
                .put("/rate-rules", table.get("rateRules").toString())
                .expect(200);
    }

    @AfterAll
    static void stop() {
        THREADS.shutdownNow();
        DRIVERS.values().forEach(Driver::close);
    }

    /** The clients run a scenario side by side, since most of it is waiting. */
    @TestFactory
    Stream<DynamicTest> everyClientPasses() {
        return DynamicTest.stream(table.get("scenarios").propertyStream(), Map.Entry::getKey, scenario -> {
            JsonNode serverOnly = scenario.getValue().path("serverOnly");
            assumeTrue(Packaging.chosen().isEmpty() || serverOnly.isMissingNode(), serverOnly.asText());
            List<Callable<String>> runs = new ArrayList<>();
            DRIVERS.forEach((client, driver) -> runs.add(() -> {
                try (var relay = new Relay(Target.shared())) {
                    new Scenario(Target.shared(), relay, driver).run(scenario.getValue());
                    return client;
                } catch (AssertionError | RuntimeException e) {
                    throw new AssertionError(client + ": " + e.getMessage(), e);
                }
            }));
            for (Future<String> run : THREADS.invokeAll(runs)) {
                run.get();
            }
        });
    }

    @TestFactory
    Stream<DynamicTest> theRateLimitHeadersOfEveryClientAreTheServices() {
        return DynamicTest.stream(
                DRIVERS.keySet().stream(), client -> client, client -> compareHeaders(client, DRIVERS.get(client)));
    }

    /** A shared request has no headers for each call, so a client spells them. A block keeps the figures still. */
    private static void compareHeaders(String client, Driver driver) throws IOException {
        Target target = Target.shared();
        target.admin().put("/rate-rules", """
                [{"api": "s-headers", "limits": [{"limit": 9007199254740991, "per": "1s"}, {"limit": 3, "algorithm": "concurrency"}]},
                 {"api": "s-headers", "by": "all", "limits": [{"limit": 500, "per": "1s"}]},
                 {"api": "s-headers", "user": "blocked", "limits": [{"limit": 0, "per": "1s"}]}]""").expect(200);
        driver.open(target.uri(), RationServer.SERVICE_KEY, Duration.ofMinutes(1));
        for (String user : List.of(client, "blocked")) {
            var call = Map.of("user", user, "api", "s-headers", "cost", user.equals(client) ? 0 : 1);
            Answer own = target.service().post("/rateLimit", JSON.writeValueAsString(call));
            JsonNode spelt = driver.run(List.of(JSON.valueToTree(Map.of("call", "rateLimit", "with", call))))
                    .get(0)
                    .get("headers");
            assertThat(spelt.has("RateLimit")).isTrue();
            for (String name : List.of("RateLimit", "RateLimit-Policy", "Retry-After")) {
                assertThat(spelt.path(name).textValue()).as(name).isEqualTo(own.header(name));
            }
        }
    }
}
