package dev.ration.infra;

import dev.ration.wire.Operation;
import java.util.EnumMap;
import java.util.Map;
import software.amazon.awscdk.Aws;
import software.amazon.awscdk.Duration;
import software.amazon.awscdk.services.iam.Role;
import software.amazon.awscdk.services.iam.ServicePrincipal;
import software.amazon.awscdk.services.lambda.EventInvokeConfigOptions;
import software.amazon.awscdk.services.lambda.Function;
import software.amazon.awscdk.services.lambda.destinations.SqsDestination;
import software.amazon.awscdk.services.scheduler.Schedule;
import software.amazon.awscdk.services.scheduler.ScheduleExpression;
import software.amazon.awscdk.services.scheduler.ScheduleTargetInput;
import software.amazon.awscdk.services.scheduler.targets.LambdaInvoke;
import software.amazon.awscdk.services.sqs.Queue;
import software.amazon.awscdk.services.sqs.QueueEncryption;
import software.constructs.Construct;

/** Starts each job every minute. A start or a run that fails leaves a message in the job's dead-letter queue. */
final class Schedules extends Construct {
    private final Map<Operation, Queue> deadLetters = new EnumMap<>(Operation.class);

    Schedules(Construct scope, Functions functions) {
        super(scope, "Schedules");
        for (Operation job : Operation.jobs()) {
            deadLetters.put(job, schedule(new Construct(this, job.keyword()), functions.get(job)));
        }
    }

    Map<Operation, Queue> deadLetters() {
        return deadLetters;
    }

    private static Queue schedule(Construct scope, Function job) {
        Queue queue = Queue.Builder.create(scope, "DeadLetters")
                .retentionPeriod(Duration.days(14))
                .encryption(QueueEncryption.SQS_MANAGED)
                .enforceSsl(true)
                .build();
        Nag.except(queue, "SQS3", "This is itself a dead-letter queue.");
        var ours = Map.of("StringEquals", Map.of("aws:SourceAccount", Aws.ACCOUNT_ID));
        Role role = Role.Builder.create(scope, "Role")
                .assumedBy(new ServicePrincipal("scheduler.amazonaws.com").withConditions(Map.copyOf(ours)))
                .build();
        // Nothing is retried: the next minute's run takes up the same work.
        LambdaInvoke target = LambdaInvoke.Builder.create(job)
                .input(ScheduleTargetInput.fromObject(Map.of("scheduled", true)))
                .role(role)
                .retryAttempts(0)
                .deadLetterQueue(queue)
                .build();
        Schedule.Builder.create(scope, "Schedule")
                .schedule(ScheduleExpression.rate(Duration.minutes(1)))
                .target(target)
                .build();
        Nag.exceptWildcard(role, "Function\\w+\\.Arn>:\\*$", "CDK grants the versions of this one function too.");
        // The scheduler invokes asynchronously and never learns of a failed run, so Lambda reports those.
        job.configureAsyncInvoke(EventInvokeConfigOptions.builder()
                .retryAttempts(0)
                .maxEventAge(Duration.minutes(5))
                .onFailure(new SqsDestination(queue))
                .build());
        return queue;
    }
}
