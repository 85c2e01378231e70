package dev.ration.infra;

import software.amazon.awscdk.services.secretsmanager.ISecret;
import software.amazon.awscdk.services.secretsmanager.Secret;
import software.amazon.awscdk.services.secretsmanager.SecretStringGenerator;
import software.constructs.Construct;

/** The secrets that the stack makes. Each holds the whole value of one variable. */
final class Secrets {
    private Secrets() {}

    /** Letters and digits alone, which need no escaping in a header and which ElastiCache accepts. */
    static ISecret random(Construct scope, String id, String description) {
        Secret secret = Secret.Builder.create(scope, id)
                .description(description)
                .generateSecretString(SecretStringGenerator.builder()
                        .excludePunctuation(true)
                        .passwordLength(48)
                        .build())
                .build();
        Nag.except(secret, "SMG4", "A process reads its secrets once, so rotation on a timer would lock it out.");
        return secret;
    }
}
