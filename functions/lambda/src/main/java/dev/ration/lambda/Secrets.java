package dev.ration.lambda;

import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.secretsmanager.SecretsManagerClient;

/**
 * Keeps secrets out of a function's configuration. Where {@code RATION_X_SECRET} holds the ARN of a secret in Secrets
 * Manager, {@code RATION_X} is that secret's text.
 */
final class Secrets {
    private static final Pattern NAME = Pattern.compile("(RATION_.+)_SECRET");
    private static final Pattern ARN = Pattern.compile("arn:[^:]+:secretsmanager:([^:]+):.+");

    private static @Nullable Map<String, String> environment;

    private Secrets() {}

    /** This process's variables, with the secrets fetched once. */
    static synchronized Map<String, String> environment() {
        if (environment == null) {
            environment = withSecrets(System.getenv());
        }
        return environment;
    }

    private static Map<String, String> withSecrets(Map<String, String> given) {
        Map<String, String> variables = new HashMap<>(given);
        Map<String, SecretsManagerClient> byRegion = new HashMap<>();
        given.forEach((variable, value) -> {
            Matcher name = NAME.matcher(variable);
            Matcher arn = name.matches() ? ARN.matcher(value.strip()) : null;
            if (arn != null && arn.matches()) {
                SecretsManagerClient client = byRegion.computeIfAbsent(
                        arn.group(1),
                        region -> BlockingClients.build(
                                SecretsManagerClient.builder().region(Region.of(region))));
                variables.remove(variable);
                variables.put(name.group(1), fetch(client, variable, arn.group()));
            }
        });
        byRegion.values().forEach(SecretsManagerClient::close);
        return variables;
    }

    private static String fetch(SecretsManagerClient client, String variable, String arn) {
        String text;
        try {
            text = client.getSecretValue(request -> request.secretId(arn)).secretString();
        } catch (SdkException e) {
            throw new IllegalStateException(variable + ": cannot read " + arn + ": " + e.getMessage(), e);
        }
        if (text == null || text.isBlank()) {
            throw new IllegalStateException(variable + ": " + arn + " holds no text");
        }
        return text;
    }
}
