package dev.ration.acceptance.client;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.ration.acceptance.Target;
import dev.ration.testkit.Answer;
import dev.ration.testkit.Project;
import dev.ration.testkit.RationServer;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.yaml.snakeyaml.Yaml;

/** Runs the one table of scenarios with each client. */
class ScenariosTest {
    private static final ObjectMapper JSON = new ObjectMapper();

    private static JsonNode table;

    @BeforeAll
    static void define() throws IOException {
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

    @TestFactory
    Stream<DynamicTest> java() {
        return all("java", new JavaDriver());
    }

    @TestFactory
    Stream<DynamicTest> typescript() throws IOException {
        return inProcessOfItsOwn("typescript");
    }

    @TestFactory
    Stream<DynamicTest> pythonBlocking() throws IOException {
        return inProcessOfItsOwn("blocking");
    }

    @TestFactory
    Stream<DynamicTest> pythonAsyncio() throws IOException {
        return inProcessOfItsOwn("asyncio");
    }

    private static Stream<DynamicTest> inProcessOfItsOwn(String client) throws IOException {
        var driver = new ProcessDriver(client);
        return all(client, driver).onClose(driver::close);
    }

    private static Stream<DynamicTest> all(String client, Driver driver) {
        var headers = DynamicTest.dynamicTest(
                "Its RateLimit headers are the service's", () -> compareHeaders(client, driver));
        return Stream.concat(scenarios(driver), Stream.of(headers));
    }

    private static Stream<DynamicTest> scenarios(Driver driver) {
        return DynamicTest.stream(table.get("scenarios").propertyStream(), Map.Entry::getKey, scenario -> {
            try (var relay = new Relay(Target.shared())) {
                new Scenario(Target.shared(), relay, driver).run(scenario.getValue());
            }
        });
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
