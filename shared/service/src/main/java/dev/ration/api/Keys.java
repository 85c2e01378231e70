package dev.ration.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ration.flow.Time;
import dev.ration.problem.Code;
import dev.ration.problem.Problem;
import dev.ration.value.Texts;
import dev.ration.wire.Role;
import dev.ration.wire.Route;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The server's bearer keys: those from the environment, and the stored ones. With none, nobody gets in. */
public final class Keys {
    private static final String BEARER = "Bearer ";
    private static final int SHORTEST = 16;

    private final List<Known> keys = new ArrayList<>();
    private final Function<String, @Nullable Holder> stored;

    /** Whoever holds a key. The name is what the audit shows. */
    public record Holder(String name, Role role, KeyScope scope, long expiresAtMillis) {
        public Holder(String name, Role role, KeyScope scope) {
            this(name, role, scope, Time.NEVER);
        }

        /** As the API shows it. */
        public Map<String, @Nullable Object> fields() {
            Map<String, @Nullable Object> fields = new LinkedHashMap<>();
            fields.put("name", name);
            fields.put("role", Texts.keyword(role));
            fields.put("resources", scope.limited() ? scope.resources().patterns() : null);
            fields.put("apis", scope.limited() ? scope.apis().patterns() : null);
            fields.put("expiresAt", expiresAtMillis == Time.NEVER ? null : Texts.instant(expiresAtMillis));
            return fields;
        }

        public void mustBeAdmittedTo(Route route) {
            if (!route.calledBy(role).admits(role)) {
                throw new Problem(
                        Code.FORBIDDEN,
                        "A " + Texts.keyword(role) + " key may not " + route.method() + " " + route.path());
            }
            LimitedRoutes.mustAdmit(route.calledBy(role), scope);
        }
    }

    @SuppressWarnings("ArrayRecordComponent") // Never compared as a record.
    private record Known(byte[] key, Holder holder) {}

    /** @param entries gives the entries of a variable */
    public Keys(Function<String, List<String>> entries) {
        stored = key -> null;
        Set<String> seen = new HashSet<>();
        for (Role role : Role.values()) {
            String variable = "RATION_" + role.name() + "_KEY";
            for (String entry : entries.apply(variable)) {
                int colon = entry.indexOf(':');
                String key = entry.substring(colon + 1).strip();
                if (key.length() < SHORTEST) {
                    throw new IllegalArgumentException(
                            variable + " has a key of under " + SHORTEST + " characters, which could be guessed");
                }
                if (!seen.add(key)) {
                    throw new IllegalArgumentException(variable + " has a key that is given twice");
                }
                String name = colon > 0 ? entry.substring(0, colon).strip() : Texts.keyword(role);
                keys.add(new Known(key.getBytes(UTF_8), new Holder(name, role, KeyScope.UNLIMITED)));
            }
        }
    }

    private Keys(List<Known> fromEnvironment, StoredKeys stored) {
        keys.addAll(fromEnvironment);
        this.stored = stored::holder;
    }

    public Keys and(StoredKeys more) {
        return new Keys(keys, more);
    }

    /** Compares with every key from the environment, in a time that depends only on the length of what was sent. */
    public Holder holder(@Nullable String authorization) {
        if (authorization == null || !authorization.regionMatches(true, 0, BEARER, 0, BEARER.length())) {
            throw new Problem(Code.UNAUTHORIZED, "Send a key as Authorization: Bearer KEY");
        }
        String key = authorization.substring(BEARER.length()).strip();
        byte[] sent = key.getBytes(UTF_8);
        Holder found = null;
        for (Known known : keys) {
            found = MessageDigest.isEqual(sent, known.key()) ? known.holder() : found;
        }
        found = found != null ? found : stored.apply(key);
        if (found == null) {
            throw new Problem(Code.UNAUTHORIZED, "The key is not known");
        }
        return found;
    }
}
