package dev.ration.infra;

import dev.ration.table.Schema;
import dev.ration.wire.Access;
import dev.ration.wire.Operation;
import java.util.List;
import org.jspecify.annotations.Nullable;
import software.amazon.awscdk.ArnComponents;
import software.amazon.awscdk.RemovalPolicy;
import software.amazon.awscdk.Stack;
import software.amazon.awscdk.services.dynamodb.Attribute;
import software.amazon.awscdk.services.dynamodb.AttributeType;
import software.amazon.awscdk.services.dynamodb.Billing;
import software.amazon.awscdk.services.dynamodb.GlobalSecondaryIndexPropsV2;
import software.amazon.awscdk.services.dynamodb.ITableV2;
import software.amazon.awscdk.services.dynamodb.PointInTimeRecoverySpecification;
import software.amazon.awscdk.services.dynamodb.ProjectionType;
import software.amazon.awscdk.services.dynamodb.ReplicaTableProps;
import software.amazon.awscdk.services.dynamodb.TableV2;
import software.constructs.Construct;

/** The one table, which outlives the stack, and each operation's rights to it. */
final class Storage extends Construct {
    private final TableV2 table;
    private final @Nullable String replicaRegion;

    Storage(Construct scope, @Nullable String replicaRegion) {
        super(scope, "Storage");
        this.replicaRegion = replicaRegion;
        table = TableV2.Builder.create(this, "Table")
                .partitionKey(key(Schema.PARTITION, AttributeType.STRING))
                .sortKey(key(Schema.SORT, AttributeType.STRING))
                .globalSecondaryIndexes(List.of(
                        GlobalSecondaryIndexPropsV2.builder()
                                .indexName(Schema.DUE_INDEX)
                                .partitionKey(key(Schema.DUE_QUEUE, AttributeType.STRING))
                                .sortKey(key(Schema.DUE_AT, AttributeType.NUMBER))
                                .projectionType(ProjectionType.KEYS_ONLY)
                                .build(),
                        GlobalSecondaryIndexPropsV2.builder()
                                .indexName(Schema.RANK_INDEX)
                                .partitionKey(key(Schema.RANKING, AttributeType.STRING))
                                .sortKey(key(Schema.RANK, AttributeType.STRING))
                                .projectionType(ProjectionType.ALL)
                                .build()))
                .timeToLiveAttribute(Schema.TTL)
                .billing(Billing.onDemand())
                .pointInTimeRecoverySpecification(PointInTimeRecoverySpecification.builder()
                        .pointInTimeRecoveryEnabled(true)
                        .build())
                .deletionProtection(true)
                .removalPolicy(RemovalPolicy.RETAIN)
                .build();
        if (replicaRegion != null) {
            table.addReplica(ReplicaTableProps.builder().region(replicaRegion).build());
        }
    }

    ITableV2 table() {
        return table;
    }

    void supply(Operation operation, Supplies supplies) {
        Access access = Access.of(operation);
        supplies.variables.put("RATION_TABLE", table.getTableName());
        supplies.allow(table.getTableArn(), named(access.tableActions()));
        for (String index : access.indexes()) {
            supplies.allow(table.getTableArn() + "/index/" + index, List.of("dynamodb:Query"));
        }
        if (replicaRegion != null) {
            supplies.variables.put("RATION_REPLICA_REGION", replicaRegion);
            supplies.allow(replicaArn(replicaRegion), named(Access.READ_RULES));
        }
    }

    private String replicaArn(String region) {
        return Stack.of(this)
                .formatArn(ArnComponents.builder()
                        .service("dynamodb")
                        .region(region)
                        .resource("table")
                        .resourceName(table.getTableName())
                        .build());
    }

    private static List<String> named(List<String> actions) {
        return actions.stream().map(action -> "dynamodb:" + action).toList();
    }

    private static Attribute key(String name, AttributeType type) {
        return Attribute.builder().name(name).type(type).build();
    }
}
