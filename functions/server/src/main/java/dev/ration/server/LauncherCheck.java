package dev.ration.server;

import jakarta.inject.Singleton;
import java.nio.file.Files;
import java.nio.file.Path;
import org.eclipse.microprofile.health.HealthCheck;
import org.eclipse.microprofile.health.HealthCheckResponse;
import org.eclipse.microprofile.health.Readiness;

/**
 * Holds readiness back while {@code scripts/run} loads the example through the API. A caller that went ahead would
 * find no policy, or have its own overwritten.
 */
@Readiness
@Singleton
class LauncherCheck implements HealthCheck {
    @Override
    public HealthCheckResponse call() {
        String marker = System.getenv("RATION_STARTING_FILE");
        return HealthCheckResponse.named("launcher")
                .status(marker == null || !Files.exists(Path.of(marker)))
                .build();
    }
}
