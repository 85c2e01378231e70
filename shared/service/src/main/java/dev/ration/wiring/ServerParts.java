package dev.ration.wiring;

import dev.ration.api.Handler;
import dev.ration.api.StoredKeys;
import dev.ration.operation.KeyRoutes;
import dev.ration.wire.Route;
import java.util.HashMap;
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

    public static Map<Route, Handler> handlers(Parts parts) {
        var keys = new KeyRoutes(keys(parts), parts.time());
        Map<Route, Handler> handlers = new HashMap<>(EnvoyParts.of(parts).handlers());
        handlers.put(Route.KEYS, keys::list);
        handlers.put(Route.MAKE_KEY, keys::make);
        handlers.put(Route.REVOKE_KEY, keys::revoke);
        return handlers;
    }
}
