package dev.ration.wiring;

import dev.ration.api.Handler;
import dev.ration.api.StoredKeys;
import dev.ration.envoy.DomainLimiter;
import dev.ration.envoy.Domains;
import dev.ration.operation.DomainRoutes;
import dev.ration.operation.KeyRoutes;
import dev.ration.wire.DomainJson;
import dev.ration.wire.Route;
import java.util.EnumMap;
import java.util.Map;

/** What only a server has. No function asks for it, which keeps it out of their binaries. */
public final class ServerParts {
    private ServerParts() {}

    public static StoredKeys keys(Parts parts) {
        return parts.once(
                StoredKeys.class,
                () -> new StoredKeys(
                        parts.table(), parts.rules(), parts.stamps(), parts.changes(), parts.time(), parts.random()));
    }

    public static Domains domains(Parts parts) {
        return parts.once(
                Domains.class,
                () -> new Domains(
                        parts.table(),
                        parts.rules(),
                        parts.stamps(),
                        parts.changes(),
                        new DomainJson(),
                        parts.time(),
                        parts.random()));
    }

    public static DomainLimiter limiter(Parts parts) {
        return parts.once(
                DomainLimiter.class,
                () -> new DomainLimiter(domains(parts), parts.rateEngine(), parts.metrics(), parts.time()));
    }

    public static Map<Route, Handler> handlers(Parts parts) {
        var keys = new KeyRoutes(keys(parts), parts.time());
        var envoy = new DomainRoutes(domains(parts), limiter(parts));
        Map<Route, Handler> handlers = new EnumMap<>(Route.class);
        handlers.put(Route.ENVOY_JSON, envoy::decide);
        handlers.put(Route.DOMAINS, envoy::list);
        handlers.put(Route.PUT_DOMAIN, envoy::put);
        handlers.put(Route.DELETE_DOMAIN, envoy::delete);
        handlers.put(Route.KEYS, keys::list);
        handlers.put(Route.MAKE_KEY, keys::make);
        handlers.put(Route.REVOKE_KEY, keys::revoke);
        return handlers;
    }
}
