package dev.ration.infra;

import dev.ration.jobs.Job;
import dev.ration.table.Schema;
import dev.ration.value.Texts;
import dev.ration.wire.Operation;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import software.amazon.awscdk.services.cloudwatch.IMetric;
import software.amazon.awscdk.services.cloudwatch.MathExpression;
import software.amazon.awscdk.services.cloudwatch.Metric;
import software.amazon.awscdk.services.cloudwatch.MetricOptions;
import software.amazon.awscdk.services.dynamodb.ITableV2;
import software.amazon.awscdk.services.lambda.IFunction;

/** The metrics that the alarms and the dashboard share. Ration's own reach CloudWatch embedded in its logs. */
final class Figures {
    /** The operations that count their decisions by outcome. */
    static final List<Operation> DECIDERS =
            List.of(Operation.CHECK, Operation.RESERVE, Operation.CONSUME, Operation.RATE_LIMIT);

    private final String namespace;
    private final ITableV2 table;

    Figures(String name, ITableV2 table) {
        namespace = namespace(name);
        this.table = table;
    }

    /** One for each deployment, so that two in an account keep their alarms apart. */
    static String namespace(String name) {
        return "Ration/" + name;
    }

    IMetric decisions(Operation operation, String outcome) {
        return own("decisions", Map.of("operation", operation.keyword(), "outcome", outcome));
    }

    IMetric degraded() {
        return total(
                "degraded",
                DECIDERS.stream()
                        .map(operation -> decisions(operation, "degraded"))
                        .toList());
    }

    IMetric storeErrors(String store) {
        return own("store_errors", Map.of("store", store));
    }

    IMetric setAside() {
        return own("set_aside", Map.of());
    }

    IMetric heldBack() {
        return own("reconcile_held_back", Map.of())
                .with(MetricOptions.builder().statistic("Maximum").build());
    }

    private IMetric runs(Operation job, Job.Status status) {
        return own("job_runs", Map.of("job", job.keyword(), "status", Texts.keyword(status)));
    }

    IMetric backlog(Operation job) {
        return own("job_backlog_seconds", Map.of("job", job.keyword()))
                .with(MetricOptions.builder().statistic("Maximum").build());
    }

    /** A run that leaves work is not sound, except for reconcile, which is meant to take several. */
    IMetric soundRuns(Operation job) {
        return total(
                job.keyword(),
                Arrays.stream(Job.Status.values())
                        .filter(status -> status != Job.Status.FAILED)
                        .filter(status -> status != Job.Status.PARTIAL || job == Operation.RECONCILE)
                        .map(status -> runs(job, status))
                        .toList());
    }

    /** A throttled index throttles the table's writes too. */
    IMetric tableThrottles() {
        Map<String, String> whole = Map.of("TableName", table.getTableName());
        Function<String, Map<String, String>> index =
                name -> Map.of("TableName", table.getTableName(), "GlobalSecondaryIndexName", name);
        return total(
                "throttled",
                List.of(
                        sum("AWS/DynamoDB", "ReadThrottleEvents", whole),
                        sum("AWS/DynamoDB", "WriteThrottleEvents", whole),
                        sum("AWS/DynamoDB", "WriteThrottleEvents", index.apply(Schema.DUE_INDEX)),
                        sum("AWS/DynamoDB", "WriteThrottleEvents", index.apply(Schema.RANK_INDEX))));
    }

    static IMetric streamLag(IFunction aggregate) {
        return aggregate.metric(
                "IteratorAge", MetricOptions.builder().statistic("Maximum").build());
    }

    private Metric own(String name, Map<String, String> labels) {
        return sum(namespace, name, labels);
    }

    private static Metric sum(String namespace, String name, Map<String, String> dimensions) {
        return Metric.Builder.create()
                .namespace(namespace)
                .metricName(name)
                .dimensionsMap(new TreeMap<>(dimensions))
                .statistic("Sum")
                .build();
    }

    /** A count that never rose has no data, which CloudWatch adds as 0. */
    private static IMetric total(String label, List<? extends IMetric> parts) {
        Map<String, IMetric> named = new TreeMap<>();
        parts.forEach(part -> named.put(label + named.size(), part));
        return MathExpression.Builder.create()
                .label(label)
                .expression(String.join(" + ", named.keySet()))
                .usingMetrics(named)
                .build();
    }
}
