package dev.ration.lambda;

import java.util.Set;
import org.eclipse.microprofile.config.spi.ConfigSource;
import org.jspecify.annotations.Nullable;

/** Shows {@link Secrets} to Quarkus's extensions, such as the mailer. It lists no names, so no build records one. */
public final class SecretsSource implements ConfigSource {
    @Override
    public @Nullable String getValue(String name) {
        boolean isSecret = name.startsWith("RATION_") && System.getenv(name + "_SECRET") != null;
        // A build reads the configuration too, and must not fetch anything.
        return isSecret && System.getenv("AWS_LAMBDA_RUNTIME_API") != null
                ? Secrets.environment().get(name)
                : null;
    }

    @Override
    public Set<String> getPropertyNames() {
        return Set.of();
    }

    @Override
    public String getName() {
        return "Secrets Manager";
    }

    /** Above the environment, as in {@link Secrets}. */
    @Override
    public int getOrdinal() {
        return 350;
    }
}
