package dev.ration.infra;

import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
import software.amazon.awscdk.services.iam.IRole;
import software.amazon.awscdk.services.iam.PolicyStatement;
import software.amazon.awscdk.services.secretsmanager.ISecret;

/** What a function or the server must be given to do its work. Each part of the stack adds its share. */
final class Supplies {
    final Map<String, String> variables = new TreeMap<>();

    /** By the variable whose value each one holds. */
    final Map<String, ISecret> secrets = new TreeMap<>();

    final Set<Network.Destination> destinations = new LinkedHashSet<>();

    private final Map<String, Set<String>> actionsByResource = new LinkedHashMap<>();

    void secret(String variable, @Nullable ISecret secret) {
        if (secret != null) {
            secrets.put(variable, secret);
        }
    }

    void allow(String resourceArn, List<String> actions) {
        actionsByResource.computeIfAbsent(resourceArn, arn -> new TreeSet<>()).addAll(actions);
    }

    void grantTo(IRole role) {
        actionsByResource.forEach((arn, actions) -> role.addToPrincipalPolicy(statement(List.copyOf(actions), arn)));
    }

    static PolicyStatement statement(List<String> actions, String... resourceArns) {
        return PolicyStatement.Builder.create()
                .actions(actions)
                .resources(List.of(resourceArns))
                .build();
    }
}
