package dev.ration.acceptance;

import dev.ration.acceptance.functions.Functions;
import dev.ration.acceptance.functions.Packaging;
import dev.ration.testkit.Dynalite;
import dev.ration.testkit.RationServer;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Starts the kind of {@link Target} that the build asks for. */
final class Targets {
    private Targets() {}

    static Target shared() {
        return Shared.INSTANCE;
    }

    static Target start(Dynalite dynalite, @Nullable String redisUrl, Map<String, String> environment) {
        return Packaging.chosen()
                .<Target>map(packaging -> new Functions(packaging, dynalite, redisUrl, environment))
                .orElseGet(() -> new ServerTarget(RationServer.start(dynalite, redisUrl, environment)));
    }

    private static final class Shared {
        static final Target INSTANCE = Target.start(Map.of());
    }
}
