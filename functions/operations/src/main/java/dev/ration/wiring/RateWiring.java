package dev.ration.wiring;

import dev.ration.api.Settings;
import dev.ration.redis.Redis;
import dev.ration.redis.RedisAddress;
import dev.ration.value.Durations;
import org.jspecify.annotations.Nullable;

/** Puts together Redis and the rate limiter. */
public final class RateWiring {
    private final Redis redis;

    public RateWiring(Base base) {
        Settings settings = base.settings();
        redis = new Redis(
                base.vertx(),
                address(settings),
                settings.get("RATION_TABLE", "ration"),
                settings.get("RATION_REDIS_TIMEOUT", Durations::parseMillis, "1s"),
                base.metrics());
        base.closers().add(redis::close);
    }

    public Redis redis() {
        return redis;
    }

    private static @Nullable RedisAddress address(Settings settings) {
        String password = settings.optional("RATION_REDIS_PASSWORD");
        String caFile = settings.optional("RATION_REDIS_CA_FILE");
        return settings.optional("RATION_REDIS_URL") == null
                ? null
                : settings.get("RATION_REDIS_URL", url -> new RedisAddress(url, password, caFile), "");
    }
}
