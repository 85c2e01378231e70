package dev.ration.infra;

import static dev.ration.infra.Synthesised.EVERYTHING;
import static dev.ration.infra.Synthesised.PLAIN;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.ration.dynamodb.DynamoClients;
import dev.ration.dynamodb.LocalTables;
import dev.ration.table.Schema;
import dev.ration.testkit.Dynalite;
import dev.ration.wire.Access;
import dev.ration.wire.Operation;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import software.amazon.awscdk.assertions.Match;
import software.amazon.awssdk.services.dynamodb.model.KeySchemaElement;
import software.amazon.awssdk.services.dynamodb.model.TableDescription;

class StorageTest {
    @Test
    void theTableIsTheOneThatIsCreatedLocally() {
        TableDescription local;
        try (var client = DynamoClients.local(Dynalite.shared().endpoint())) {
            LocalTables.createIfMissing(client, "stack");
            local = client.describeTable(table -> table.tableName("stack"))
                    .join()
                    .table();
        }
        JsonNode deployed = PLAIN.only("DynamoDB::GlobalTable");

        assertThat(pairs(deployed.path("AttributeDefinitions"), "AttributeType"))
                .containsExactlyInAnyOrderElementsOf(local.attributeDefinitions().stream()
                        .map(attribute -> attribute.attributeName() + " " + attribute.attributeType())
                        .toList());
        assertThat(pairs(deployed.path("KeySchema"), "KeyType")).isEqualTo(pairs(local.keySchema()));
        assertThat(deployed.path("BillingMode").asText())
                .isEqualTo(local.billingModeSummary().billingModeAsString());
        assertThat(deployed.path("LocalSecondaryIndexes")).hasSameSizeAs(local.localSecondaryIndexes());
        assertThat(deployed.path("GlobalSecondaryIndexes"))
                .map(index -> index.path("IndexName").asText()
                        + pairs(index.path("KeySchema"), "KeyType")
                        + index.at("/Projection/ProjectionType").asText())
                .isEqualTo(local.globalSecondaryIndexes().stream()
                        .map(index -> index.indexName()
                                + pairs(index.keySchema())
                                + index.projection().projectionType())
                        .toList());
    }

    @Test
    void theTableAndItsReplicaAreKeptAndCanBeRestored() {
        var safe = Match.objectLike(Map.of(
                "DeletionProtectionEnabled",
                true,
                "PointInTimeRecoverySpecification",
                Map.of("PointInTimeRecoveryEnabled", true)));
        var properties = Map.of(
                "TimeToLiveSpecification", Map.of("AttributeName", Schema.TTL, "Enabled", true),
                "Replicas", List.of(safe, safe));
        EVERYTHING
                .template()
                .hasResource(
                        "AWS::DynamoDB::GlobalTable",
                        Map.of("DeletionPolicy", "Retain", "UpdateReplacePolicy", "Retain", "Properties", properties));
    }

    @ParameterizedTest
    @EnumSource(Operation.class)
    void aRoleAllowsOnTheTableExactlyWhatItsOperationMayDo(Operation operation) {
        String table = Synthesised.text(PLAIN.function(operation).at("/Environment/Variables/RATION_TABLE"))
                .replace(">", ".Arn>");
        List<String> expected = new ArrayList<>();
        for (String action :
                List.of("GetItem", "BatchGetItem", "Query", "Scan", "PutItem", "UpdateItem", "DeleteItem")) {
            if (Access.of(operation).allows(action, null)) {
                expected.add("dynamodb:" + action + " " + table);
            }
            for (String index : List.of(Schema.DUE_INDEX, Schema.RANK_INDEX)) {
                if (Access.of(operation).allows(action, index)) {
                    expected.add("dynamodb:" + action + " " + table + "/index/" + index);
                }
            }
        }
        assertThat(PLAIN.rights(operation))
                .filteredOn(right -> right.startsWith("dynamodb:"))
                .containsExactlyInAnyOrderElementsOf(expected);
    }

    @ParameterizedTest
    @EnumSource(Operation.class)
    void theReplicaIsOnlyRead(Operation operation) {
        assertThat(EVERYTHING.variables(operation)).containsEntry("RATION_REPLICA_REGION", "eu-central-1");
        assertThat(EVERYTHING.rights(operation))
                .filteredOn(right -> right.contains("eu-central-1"))
                .map(right -> right.split(" ")[0])
                .containsExactlyInAnyOrder("dynamodb:BatchGetItem", "dynamodb:Query");
    }

    private static List<String> pairs(JsonNode attributes, String field) {
        return attributes
                .valueStream()
                .map(attribute -> attribute.path("AttributeName").asText() + " "
                        + attribute.path(field).asText())
                .toList();
    }

    private static List<String> pairs(List<KeySchemaElement> keys) {
        return keys.stream()
                .map(key -> key.attributeName() + " " + key.keyType())
                .toList();
    }
}
