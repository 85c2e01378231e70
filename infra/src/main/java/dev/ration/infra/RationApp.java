package dev.ration.infra;

import dev.ration.problem.Problem;
import dev.ration.value.Texts;
import dev.ration.wire.Role;
import io.github.cdklabs.cdknag.AwsSolutionsChecks;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import software.amazon.awscdk.App;
import software.amazon.awscdk.Aspects;
import software.amazon.awscdk.CfnOutput;
import software.amazon.awscdk.Environment;
import software.amazon.awscdk.Stack;
import software.amazon.awscdk.cxapi.CloudFormationStackArtifact;
import software.amazon.awscdk.cxapi.SynthesisMessageLevel;

/** The CDK app that scripts/deploy runs: one stack that holds a {@link RationService}, checked by cdk-nag. */
@SuppressWarnings("deprecation") // CDK deprecates the types of its messages, yet a stack still gives them as those.
public final class RationApp {
    private RationApp() {}

    /** Takes the checkout, the folder to write, {@code placeholders} or {@code built}, and perhaps an options file. */
    public static void main(String[] args) {
        try {
            var props = new RationProps(Path.of(args[0])).placeholders(args[2].equals("placeholders"));
            CloudFormationStackArtifact stack =
                    synthesise(props, args.length > 3 ? Path.of(args[3]) : null, Path.of(args[1]));
            warnings(stack).forEach(warning -> System.err.println("warning: " + warning));
            System.out.println(stack.getTemplateFullPath());
        } catch (Problem problem) {
            System.err.println("error: " + problem.detail());
            System.exit(1);
        }
    }

    static CloudFormationStackArtifact synthesise(RationProps props, @Nullable Path options, Path folder) {
        return options == null
                ? build(props, OptionsFile.none(), folder)
                : OptionsFile.use(options, file -> build(props, file, folder));
    }

    private static CloudFormationStackArtifact build(RationProps props, OptionsFile options, Path folder) {
        App app = App.Builder.create().outdir(folder.toString()).build();
        // The account is left open, or CDK would ask AWS for its zones.
        Stack stack = Stack.Builder.create(app, "Ration")
                .stackName(options.name(props).name)
                .env(Environment.builder().region(options.region()).build())
                .description("Ration: usage quotas and rate limits")
                .build();
        options.applyTo(props, stack);
        addOutputs(stack, new RationService(stack, "Service", props));
        Aspects.of(app).add(new AwsSolutionsChecks());
        CloudFormationStackArtifact artifact = app.synth().getStackArtifact(stack.getArtifactId());
        List<String> errors = messages(artifact, SynthesisMessageLevel.ERROR);
        if (!errors.isEmpty()) {
            throw Problem.invalid(String.join("\n", errors));
        }
        return artifact;
    }

    static List<String> warnings(CloudFormationStackArtifact stack) {
        return messages(stack, SynthesisMessageLevel.WARNING);
    }

    private static List<String> messages(CloudFormationStackArtifact stack, SynthesisMessageLevel level) {
        return stack.getMessages().stream()
                .filter(message -> message.getLevel() == level)
                .map(message -> message.getId() + ": "
                        + String.valueOf(message.getEntry().getData()).strip())
                .toList();
    }

    private static void addOutputs(Stack stack, RationService ration) {
        Map<String, String> outputs = new TreeMap<>(Map.of(
                "Url", ration.api().getApiEndpoint(),
                "Table", ration.table().getTableName(),
                "Stream", ration.stream().getStreamName(),
                "NotificationTopic", ration.notificationTopic().getTopicArn(),
                "AlarmTopic", ration.alarmTopic().getTopicArn()));
        for (Role role : Role.values()) {
            outputs.put(Texts.keyword(role) + "Policy", ration.policy(role).getManagedPolicyArn());
        }
        ration.serverBalancer().ifPresent(balancer -> outputs.put("Server", balancer.getLoadBalancerDnsName()));
        ration.serverKeys().forEach((role, key) -> outputs.put(Texts.keyword(role) + "Key", key.getSecretArn()));
        outputs.forEach((name, value) ->
                CfnOutput.Builder.create(stack, name).value(value).build());
    }
}
