package dev.ration.infra;

import static dev.ration.infra.Synthesised.EVERYTHING;
import static dev.ration.infra.Synthesised.EXISTING;
import static dev.ration.infra.Synthesised.PLAIN;
import static dev.ration.infra.Synthesised.text;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.ration.wire.Access;
import dev.ration.wire.Json;
import dev.ration.wire.Operation;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import software.amazon.awscdk.assertions.Match;

class FunctionsTest {
    @Test
    void eachOperationHasAFunctionAndARoleOfItsOwn() {
        assertThat(PLAIN.all("Lambda::Function"))
                .hasSize(Operation.values().length)
                .allMatch(function -> text(function.path("Runtime")).equals("provided.al2023"))
                .allMatch(function -> !PLAIN.follow(function.path("Role")).has("ManagedPolicyArns"))
                .map(function -> text(function.path("Role")))
                .doesNotHaveDuplicates();
    }

    @Test
    void eachFunctionGetsItsPackagingAndThatBinarysArchitecture() {
        assertThat(Arrays.stream(Operation.values())
                        .collect(Collectors.groupingBy(
                                operation -> EVERYTHING.function(operation).path("Code"), Collectors.counting()))
                        .values())
                .containsExactlyInAnyOrder(12L, 5L, 1L);
        for (Operation operation : Operation.values()) {
            assertThat(text(EVERYTHING.function(operation).at("/Architectures/0")))
                    .isEqualTo(operation.trigger() == Operation.Trigger.HTTP ? "arm64" : "x86_64");
        }
    }

    @ParameterizedTest
    @EnumSource(Operation.class)
    void aRoleReachesOnlyTheServicesThatItsOperationCalls(Operation operation) {
        Set<String> expected = new HashSet<>(Set.of("dynamodb", "logs", "ec2"));
        expected.addAll(
                switch (operation) {
                    case ADMIN -> Set.of("lambda");
                    case AGGREGATE -> Set.of("kinesis", "s3");
                    case NOTIFY -> Set.of("sns", "sqs", "lambda");
                    case FLUSH, EXPIRE, ROLLOVER -> Set.of("sqs", "lambda");
                    case RECONCILE -> Set.of("sqs");
                    default -> Set.of();
                });
        if (Access.of(operation).redis()) {
            expected.add("secretsmanager");
        }
        assertThat(PLAIN.rights(operation))
                .noneMatch(right -> right.endsWith(" *") && !right.startsWith("ec2:"))
                .map(right -> right.split(":")[0])
                .hasSameElementsAs(expected);
    }

    @ParameterizedTest
    @EnumSource(Operation.class)
    void aFunctionMayReadTheSecretsThatItIsGivenAndNoOthers(Operation operation) {
        for (Synthesised stack : Synthesised.values()) {
            assertThat(stack.rights(operation))
                    .filteredOn(right -> right.startsWith("secretsmanager:GetSecretValue "))
                    .map(right -> right.split(" ")[1])
                    .containsExactlyInAnyOrderElementsOf(stack.variables(operation).entrySet().stream()
                            .filter(variable -> variable.getKey().endsWith("_SECRET"))
                            .map(Map.Entry::getValue)
                            .toList());
        }
    }

    @Test
    void channelsGoToNotifyAndTheSourceToReconcile() {
        assertThat(EVERYTHING.variables(Operation.NOTIFY))
                .containsEntry("RATION_WEBHOOK_URL_2", "https://example.com/b")
                .containsEntry("RATION_MAIL_FROM", "Quotas <quotas@example.com>")
                .containsKeys("RATION_WEBHOOK_SECRET_SECRET", "RATION_SMTP_PASSWORD_SECRET", "RATION_SNS_TOPIC");
        assertThat(EXISTING.variables(Operation.RECONCILE))
                .containsKeys("RATION_SOURCE_URL", "RATION_SOURCE_PASSWORD_SECRET", "RATION_SOURCE_CA_SECRET");
        assertThat(EXISTING.variables(Operation.RELEASE))
                .containsOnlyKeys("RATION_FUNCTION", "RATION_TABLE", "RATION_METRICS_NAMESPACE");
    }

    @Test
    void adminMayStartEachJobUnderTheNameThatItWorksOut() {
        String prefix = EVERYTHING.variables(Operation.ADMIN).get("RATION_FUNCTION_PREFIX");
        assertThat(EVERYTHING.rights(Operation.ADMIN))
                .filteredOn(right -> right.startsWith("lambda:"))
                .map(right -> text(EVERYTHING.follow(TextNode.valueOf(right)).path("FunctionName")))
                .containsExactlyInAnyOrderElementsOf(Operation.jobs().stream()
                        .map(job -> prefix + job.keyword())
                        .toList());
    }

    @Test
    void aJobWithShardsMayStartItselfAndNoOtherFunction() {
        for (Operation job : Operation.shardedJobs()) {
            String name = PLAIN.variables(job).get("RATION_FUNCTION_PREFIX") + job.keyword();
            assertThat(text(PLAIN.function(job).path("FunctionName"))).isEqualTo(name);
            assertThat(PLAIN.rights(job))
                    .filteredOn(right -> right.startsWith("lambda:"))
                    .singleElement()
                    .asString()
                    .startsWith("lambda:InvokeFunction ")
                    .endsWith(":function:" + name);
        }
    }

    @Test
    void everyJobStartsEachMinuteAndAFailedStartOrRunIsKept() {
        assertThat(PLAIN.all("Scheduler::Schedule"))
                .allMatch(schedule -> text(schedule.path("ScheduleExpression")).equals("rate(1 minute)"))
                .allMatch(schedule -> PLAIN.follow(schedule.at("/Target/DeadLetterConfig/Arn"))
                        .isObject())
                .map(schedule -> PLAIN.follow(schedule.at("/Target/Arn")))
                .containsExactlyInAnyOrderElementsOf(
                        Operation.jobs().stream().map(PLAIN::function).toList());
        assertThat(PLAIN.all("Lambda::EventInvokeConfig"))
                .hasSameSizeAs(Operation.jobs())
                .allMatch(config -> PLAIN.follow(config.at("/DestinationConfig/OnFailure/Destination"))
                        .isObject());
    }

    @Test
    void aShardIsReadInOrderAndABatchIsSavedBeforeTheStreamDropsIt() {
        PLAIN.template()
                .hasResourceProperties(
                        "AWS::Lambda::EventSourceMapping",
                        Map.of(
                                "ParallelizationFactor",
                                1,
                                "StartingPosition",
                                "TRIM_HORIZON",
                                "FunctionResponseTypes",
                                List.of("ReportBatchItemFailures"),
                                "MaximumRetryAttempts",
                                Match.absent()));
        JsonNode mapping = PLAIN.only("Lambda::EventSourceMapping");
        assertThat(mapping.path("MaximumRecordAgeInSeconds").asInt())
                .isBetween(
                        1,
                        PLAIN.only("Kinesis::Stream")
                                                .path("RetentionPeriodHours")
                                                .asInt()
                                        * 3600
                                - 3600);
        assertThat(PLAIN.follow(mapping.at("/DestinationConfig/OnFailure/Destination")))
                .isEqualTo(PLAIN.only("S3::Bucket"));
    }

    @Test
    void theLimitsFileIsSentInOrderWithItsTextLeftAsText() {
        JsonNode calls = EVERYTHING.only("Custom::RationLimits").path("Calls");
        assertThat(calls)
                .map(call -> text(call.path("Method")) + " " + text(call.path("Path")))
                .containsExactly("PUT /quota/policies", "PUT /rate-rules", "PUT /quota/subjects");
        String subjects = calls.at("/2/Body").asText();
        assertThat(subjects).matches("[ -~]+").doesNotContain("{{", "${");
        assertThat(Json.read(subjects.getBytes(UTF_8)).findValuesAsText("subject"))
                .containsExactly("org:acme", "user:Zoë 🙂 {{resolve:ssm:x}} ${Token[TOKEN.1]}");
        assertThat(PLAIN.all("Custom::RationLimits")).isEmpty();
    }
}
