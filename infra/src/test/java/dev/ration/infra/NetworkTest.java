package dev.ration.infra;

import static dev.ration.infra.Synthesised.EVERYTHING;
import static dev.ration.infra.Synthesised.EXISTING;
import static dev.ration.infra.Synthesised.PLAIN;
import static dev.ration.infra.Synthesised.text;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.ration.wire.Access;
import dev.ration.wire.Operation;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class NetworkTest {
    @Test
    void withoutOptionsThereIsNoWayOutButAnEndpointForEachServiceCalled() {
        assertThat(PLAIN.all("EC2::InternetGateway")).isEmpty();
        assertThat(endpoints(PLAIN)).containsExactlyInAnyOrder("dynamodb", "secretsmanager", "lambda", "sns");
    }

    @Test
    void channelsBringANatGatewayInEachZoneAndOnlyNotifyMayUseEveryPort() {
        assertThat(EVERYTHING.all("EC2::NatGateway")).hasSize(2);
        assertThat(Operation.values())
                .filteredOn(operation -> ports(EVERYTHING, operation).contains("0-65535"))
                .containsExactly(Operation.NOTIFY);
    }

    @Test
    void addingAWayOutLeavesThePrivateSubnetsAsTheyWere() {
        PLAIN.json().path("Resources").forEachEntry((id, resource) -> {
            if (resource.path("Type").asText().equals("AWS::EC2::Subnet")) {
                assertThat(EVERYTHING.json().at("/Resources/" + id + "/Properties/CidrBlock"))
                        .isEqualTo(resource.at("/Properties/CidrBlock"));
            }
        });
    }

    @ParameterizedTest
    @EnumSource(Operation.class)
    void aFunctionReachesOnlyTheStoresThatItUses(Operation operation) {
        boolean redis = Access.of(operation).redis();
        assertThat(ports(PLAIN, operation)).isEqualTo(redis ? Set.of("443-443", "6379-6380") : Set.of("443-443"));
        assertThat(ports(EXISTING, operation).contains("6400-6400")).isEqualTo(redis);
        assertThat(ports(EXISTING, operation).contains("5432-5432")).isEqualTo(operation == Operation.RECONCILE);
    }

    @Test
    void noFunctionExistsBeforeItsWaysOutAreOpen() {
        List<String> ways = PLAIN.json()
                .path("Resources")
                .propertyStream()
                .filter(resource -> text(resource.getValue().path("Type")).matches(".*(VPCEndpoint|Ingress|Egress)"))
                .map(Map.Entry::getKey)
                .toList();
        assertThat(PLAIN.json().path("Resources"))
                .filteredOn(resource -> resource.path("Properties").equals(PLAIN.function(Operation.ADMIN)))
                .flatMap(resource -> Synthesised.texts(resource.path("DependsOn")))
                .containsAll(ways);
    }

    @Test
    void theCacheTakesTlsAndOneUserWhosePasswordIsInNoTemplate() {
        JsonNode users = PLAIN.follow(PLAIN.only("ElastiCache::ServerlessCache").path("UserGroupId"));
        assertThat(users.path("UserIds")).hasSize(1);
        assertThat(text(PLAIN.follow(users.at("/UserIds/0")).at("/Passwords/0")))
                .startsWith("{{resolve:secretsmanager:"
                        + PLAIN.variables(Operation.CHECK).get("RATION_REDIS_PASSWORD_SECRET"));
        assertThat(PLAIN.variables(Operation.CHECK).get("RATION_REDIS_URL"))
                .matches("rediss://ration@<\\w+.Endpoint.Address>:<\\w+.Endpoint.Port>");
    }

    @Test
    void whatIsTheUsersOwnIsUsedAndLetsRationIn() {
        for (String type : List.of("EC2::VPC", "EC2::VPCEndpoint", "EC2::Route", "ElastiCache::ServerlessCache")) {
            assertThat(EXISTING.all(type)).as(type).isEmpty();
        }
        assertThat(Synthesised.texts(EXISTING.function(Operation.CHECK).at("/VpcConfig/SubnetIds")))
                .containsExactly("subnet-0123456789abcdef1", "subnet-0123456789abcdef2");
        assertThat(EXISTING.all("EC2::SecurityGroupIngress"))
                .map(rule -> text(rule.path("GroupId")) + " " + rule.path("ToPort"))
                .contains("sg-0123456789abcdef1 6400", "sg-0123456789abcdef2 5432");
    }

    static List<String> endpoints(Synthesised stack) {
        return stack.all("EC2::VPCEndpoint").stream()
                .map(endpoint -> text(endpoint.path("ServiceName")).split("\\.", 4)[3])
                .toList();
    }

    private static Set<String> ports(Synthesised stack, Operation operation) {
        JsonNode group = stack.function(operation).at("/VpcConfig/SecurityGroupIds/0");
        return Stream.concat(
                        stack.follow(group).path("SecurityGroupEgress").valueStream(),
                        stack.all("EC2::SecurityGroupEgress").stream()
                                .filter(rule -> rule.path("GroupId").equals(group)))
                .map(rule -> rule.path("FromPort") + "-" + rule.path("ToPort"))
                .collect(Collectors.toSet());
    }
}
