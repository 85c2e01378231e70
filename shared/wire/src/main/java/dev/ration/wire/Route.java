package dev.ration.wire;

import dev.ration.problem.Code;
import dev.ration.problem.Problem;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Every route of the API. The server, the functions and the deployed gateway are all laid out from this list. */
public enum Route {
    CHECK("POST", "/quota/check", Operation.CHECK, Role.VIEWER),
    RESERVE("POST", "/quota/reserve", Operation.RESERVE, Role.SERVICE),
    COMMIT("POST", "/quota/reservations/{id}/commit", Operation.COMMIT, Role.SERVICE),
    RELEASE("POST", "/quota/reservations/{id}/release", Operation.RELEASE, Role.SERVICE),
    EXTEND("POST", "/quota/reservations/{id}/extend", Operation.EXTEND, Role.SERVICE),
    CONSUME("POST", "/quota/consume", Operation.CONSUME, Role.SERVICE),
    FREE("POST", "/quota/free", Operation.FREE, Role.SERVICE),
    TRANSFER("POST", "/quota/transfer", Operation.TRANSFER, Role.SERVICE),
    EVENTS("POST", "/quota/events", Operation.EVENTS, Role.SERVICE),

    RATE_LIMIT_BY_PATH("GET", "/rateLimit/{user}/{api}", Operation.RATE_LIMIT, Role.SERVICE),
    RATE_LIMIT("GET", "/rateLimit", Operation.RATE_LIMIT, Role.SERVICE),
    RATE_LIMIT_ARRAY("POST", "/rateLimit", Operation.RATE_LIMIT, Role.SERVICE),
    RATE_LOOK("GET", "/rateLimit/look", Operation.RATE_LIMIT, Role.VIEWER),
    RATE_RESERVE("POST", "/rateLimit/reserve", Operation.RATE_LIMIT, Role.SERVICE),
    RATE_COMMIT("POST", "/rateLimit/reservations/{id}/commit", Operation.RATE_LIMIT, Role.SERVICE),
    RATE_RELEASE("POST", "/rateLimit/reservations/{id}/release", Operation.RATE_LIMIT, Role.SERVICE),
    RATE_EXTEND("POST", "/rateLimit/reservations/{id}/extend", Operation.RATE_LIMIT, Role.SERVICE),
    FORWARD_AUTH("GET", "/forward-auth", Operation.RATE_LIMIT, Role.SERVICE),

    ENVOY_JSON("POST", "/json", Operation.RATE_LIMIT, Role.SERVICE),

    USAGE("GET", "/quota/usage", Operation.USAGE, Role.VIEWER),
    HISTORY("GET", "/quota/history", Operation.USAGE, Role.VIEWER),
    NOTIFICATIONS("GET", "/quota/notifications", Operation.USAGE, Role.VIEWER),
    RESERVATION("GET", "/quota/reservations/{id}", Operation.USAGE, Role.VIEWER),
    OPEN_RESERVATIONS("GET", "/quota/reservations", Operation.USAGE, Role.VIEWER),

    REPORT("GET", "/quota/report", Operation.ADMIN, Role.VIEWER),
    POLICIES("GET", "/quota/policies", Operation.ADMIN, Role.VIEWER),
    PUT_POLICIES("PUT", "/quota/policies", Operation.ADMIN, Role.ADMIN),
    DELETE_POLICY("DELETE", "/quota/policies", Operation.ADMIN, Role.ADMIN),
    SUBJECTS("GET", "/quota/subjects", Operation.ADMIN, Role.VIEWER),
    PUT_SUBJECTS("PUT", "/quota/subjects", Operation.ADMIN, Role.SERVICE),
    DELETE_SUBJECT("DELETE", "/quota/subjects", Operation.ADMIN, Role.SERVICE),
    DELETE_SUBJECT_WITH_BLOCKS("DELETE", "/quota/subjects/with-blocks", Operation.ADMIN, Role.ADMIN),
    GRANTS("GET", "/quota/grants", Operation.ADMIN, Role.VIEWER),
    GRANT("POST", "/quota/grants", Operation.ADMIN, Role.SUPPORT),
    REVOKE_GRANT("DELETE", "/quota/grants/{id}", Operation.ADMIN, Role.SUPPORT),
    CREDITS("GET", "/quota/credits", Operation.ADMIN, Role.VIEWER),
    GIVE_CREDIT("POST", "/quota/credits", Operation.ADMIN, Role.SERVICE, Role.SUPPORT),
    VOID_CREDIT("DELETE", "/quota/credits/{id}", Operation.ADMIN, Role.SERVICE, Role.SUPPORT),
    CORRECT("POST", "/quota/corrections", Operation.ADMIN, Role.ADMIN),
    IMPORT("POST", "/quota/import", Operation.ADMIN, Role.ADMIN),
    RATE_RULES("GET", "/rate-rules", Operation.ADMIN, Role.VIEWER),
    PUT_RATE_RULES("PUT", "/rate-rules", Operation.ADMIN, Role.ADMIN),
    DELETE_RATE_RULE("DELETE", "/rate-rules", Operation.ADMIN, Role.ADMIN),
    RESET_CALLER_BY_PATH("DELETE", "/rateLimit/{user}/{api}", Operation.ADMIN, Role.SUPPORT),
    RESET_CALLER("DELETE", "/rateLimit", Operation.ADMIN, Role.SUPPORT),
    RATE_ACTIVITY("GET", "/rate-activity", Operation.ADMIN, Role.VIEWER),
    DOMAINS("GET", "/rate-domains", Operation.ADMIN, Role.VIEWER),
    PUT_DOMAIN("PUT", "/rate-domains", Operation.ADMIN, Role.ADMIN),
    DELETE_DOMAIN("DELETE", "/rate-domains", Operation.ADMIN, Role.ADMIN),
    UNDELIVERED("GET", "/undelivered", Operation.ADMIN, Role.VIEWER),
    RESEND("POST", "/undelivered/resend", Operation.ADMIN, Role.ADMIN),
    RECONCILIATION("GET", "/reconciliation", Operation.ADMIN, Role.VIEWER),
    AUDIT("GET", "/audit", Operation.ADMIN, Role.VIEWER),
    BACKUP("GET", "/backup", Operation.ADMIN, Role.ADMIN),
    KEYS("GET", "/keys", Operation.ADMIN, Role.ADMIN),
    MAKE_KEY("POST", "/keys", Operation.ADMIN, Role.ADMIN),
    REVOKE_KEY("DELETE", "/keys/{id}", Operation.ADMIN, Role.ADMIN),
    JOBS("GET", "/jobs", Operation.ADMIN, Role.VIEWER),
    RUN_JOB("POST", "/jobs/{name}", Operation.ADMIN, Role.ADMIN);

    private static final Map<String, List<Route>> BY_METHOD =
            Stream.of(values()).collect(Collectors.groupingBy(Route::method));

    private final String method;
    private final String path;
    /** The path's text around its placeholders. */
    @SuppressWarnings("ImmutableEnumChecker") // Never written to.
    private final String[] pieces;

    private final Operation operation;
    private final Role role;
    private final Role otherRole;

    /** A route, with the decoded values of its path's placeholders in order. */
    public record Match(Route route, List<String> pathValues) {}

    Route(String method, String path, Operation operation, Role role) {
        this(method, path, operation, role, role);
    }

    Route(String method, String path, Operation operation, Role role, Role otherRole) {
        this.method = method;
        this.path = path;
        this.pieces = path.split("\\{\\w+}", -1);
        this.operation = operation;
        this.role = role;
        this.otherRole = otherRole;
    }

    /** Those that the functions have too: all but Envoy's and the keys'. */
    public static Route[] ofFunctions() {
        return EnumSet.complementOf(
                        EnumSet.of(ENVOY_JSON, DOMAINS, PUT_DOMAIN, DELETE_DOMAIN, KEYS, MAKE_KEY, REVOKE_KEY))
                .toArray(Route[]::new);
    }

    /** Finds the route for a path that is still percent-encoded, or throws 404 or 405. */
    public static Match match(String method, String rawPath) {
        for (Route route : BY_METHOD.getOrDefault(method, List.of())) {
            List<String> values = route.valuesIn(rawPath);
            if (values != null) {
                return new Match(route, values);
            }
        }
        String methods = methodsOf(rawPath);
        throw methods.isEmpty()
                ? new Problem(Code.NO_ROUTE, "There is no route " + Problem.quote(rawPath))
                : new Problem(Code.METHOD_NOT_ALLOWED, Problem.quote(rawPath) + " takes " + methods);
    }

    /** The methods that a path takes, as an Allow header lists them. */
    public static String methodsOf(String rawPath) {
        return Stream.of(values())
                .filter(route -> route.valuesIn(rawPath) != null)
                .map(Route::method)
                .collect(Collectors.joining(", "));
    }

    public String method() {
        return method;
    }

    public String path() {
        return path;
    }

    public Operation operation() {
        return operation;
    }

    /** Every role may do what a viewer may, and an admin may do everything. */
    public boolean admits(Role caller) {
        return role == Role.VIEWER || caller == role || caller == otherRole || caller == Role.ADMIN;
    }

    /** What this route means from a caller whose role is known. A function learns a role only from the route. */
    public Route calledBy(Role caller) {
        return switch (this) {
            case DELETE_SUBJECT -> caller == Role.ADMIN ? DELETE_SUBJECT_WITH_BLOCKS : this;
            case RATE_LIMIT, RATE_LIMIT_BY_PATH, RATE_LIMIT_ARRAY -> admits(caller) ? this : RATE_LOOK;
            default -> this;
        };
    }

    private @Nullable List<String> valuesIn(String rawPath) {
        if (pieces.length == 1) {
            return path.equals(rawPath) ? List.of() : null;
        }
        if (!rawPath.startsWith(pieces[0])) {
            return null;
        }
        List<String> values = new ArrayList<>(2);
        int from = pieces[0].length();
        for (int i = 1; i < pieces.length; i++) {
            int slash = rawPath.indexOf('/', from);
            int end = slash < 0 ? rawPath.length() : slash;
            if (end == from || !rawPath.startsWith(pieces[i], end)) {
                return null;
            }
            values.add(Urls.decodeSegment(rawPath.substring(from, end)));
            from = end + pieces[i].length();
        }
        return from == rawPath.length() ? values : null;
    }
}
