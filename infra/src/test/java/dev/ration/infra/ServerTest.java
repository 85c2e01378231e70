package dev.ration.infra;

import static dev.ration.infra.Synthesised.EVERYTHING;
import static dev.ration.infra.Synthesised.EXISTING;
import static dev.ration.infra.Synthesised.PLAIN;
import static dev.ration.infra.Synthesised.text;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.ration.wire.Json;
import dev.ration.wire.Operation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ServerTest {
    @Test
    void theServerSharesTheFunctionsStoresAndLeavesTheJobsToThem() {
        JsonNode container = EVERYTHING.only("ECS::TaskDefinition").at("/ContainerDefinitions/0");
        Map<String, String> check = EVERYTHING.variables(Operation.CHECK);
        assertThat(container.path("Environment"))
                .map(variable -> text(variable.path("Name")) + "=" + text(variable.path("Value")))
                .contains(
                        "RATION_SCHEDULE=off",
                        "RATION_TABLE=" + check.get("RATION_TABLE"),
                        "RATION_REDIS_URL=" + check.get("RATION_REDIS_URL"));
        assertThat(container.path("Secrets"))
                .map(secret -> text(secret.path("Name")))
                .contains("RATION_ADMIN_KEY", "RATION_VIEWER_KEY", "RATION_REDIS_PASSWORD", "RATION_WEBHOOK_SECRET_2");
        assertThat(NetworkTest.endpoints(EVERYTHING)).contains("ecr.api", "ecr.dkr", "s3", "logs");
        assertThat(PLAIN.all("ECS::Service")).isEmpty();
    }

    @Test
    void keysTravelOnlyByHttpsAndOnlyFromTheRangesGiven() {
        assertThat(text(EVERYTHING.only("ElasticLoadBalancingV2::Listener").path("Protocol")))
                .isEqualTo("HTTPS");
        JsonNode balancer = EVERYTHING.only("ElasticLoadBalancingV2::LoadBalancer");
        assertThat(EVERYTHING.follow(balancer.at("/SecurityGroups/0")).path("SecurityGroupIngress"))
                .map(rule -> text(rule.path("CidrIp")) + " " + rule.path("ToPort"))
                .containsExactly("203.0.113.0/24 443");
        assertThat(text(EXISTING.only("ElasticLoadBalancingV2::LoadBalancer").path("Scheme")))
                .isEqualTo("internal");
    }

    @Test
    void theImagesContextHoldsWhatTheContainerfileCopiesAndNoMore() throws IOException {
        Path out = Path.of(EVERYTHING.artifact().getAssembly().getDirectory());
        JsonNode image =
                Json.read(Files.readAllBytes(out.resolve("Ration.assets.json"))).path("dockerImages");
        Path context = out.resolve(image.findPath("directory").asText());
        try (Stream<Path> files = Files.walk(context)) {
            assertThat(files.filter(Files::isRegularFile)
                            .map(file -> context.relativize(file).toString()))
                    .containsExactlyInAnyOrder(
                            "Containerfile",
                            "jvm.options",
                            "target/quarkus-app/quarkus-run.jar",
                            "target/quarkus-app/lib/a.jar");
        }
    }
}
