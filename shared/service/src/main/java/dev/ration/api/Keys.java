package dev.ration.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ration.problem.Code;
import dev.ration.problem.Problem;
import dev.ration.value.Texts;
import dev.ration.wire.Role;
import dev.ration.wire.Route;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The server's bearer keys. With none configured, nobody gets in. */
public final class Keys {
    private static final String BEARER = "Bearer ";
    private static final int SHORTEST = 16;

    private final List<Known> keys = new ArrayList<>();

    /** Whoever holds a key. The name is what the audit shows. */
    public record Holder(String name, Role role, KeyScope scope) {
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

    /** Compares with every key, in a time that depends only on the length of what was sent. */
    public Holder holder(@Nullable String authorization) {
        if (authorization == null || !authorization.regionMatches(true, 0, BEARER, 0, BEARER.length())) {
            throw new Problem(Code.UNAUTHORIZED, "Send a key as Authorization: Bearer KEY");
        }
        byte[] sent = authorization.substring(BEARER.length()).strip().getBytes(UTF_8);
        Holder found = null;
        for (Known known : keys) {
            found = MessageDigest.isEqual(sent, known.key()) ? known.holder() : found;
        }
        if (found == null) {
            throw new Problem(Code.UNAUTHORIZED, "The key is not known");
        }
        return found;
    }
}
