package dev.ration.api;

import dev.ration.problem.Code;
import dev.ration.problem.Problem;
import dev.ration.wire.Route;

/** The routes whose handlers keep to the request's {@link KeyScope}. Every other one refuses a limited key. */
public final class LimitedRoutes {
    private LimitedRoutes() {}

    public static boolean admits(Route route, KeyScope scope) {
        return !scope.limited() || keepsToScope(route);
    }

    static void mustAdmit(Route route, KeyScope scope) {
        if (!admits(route, scope)) {
            throw new Problem(
                    Code.FORBIDDEN,
                    "A key that is limited to resources or APIs may not " + route.method() + " " + route.path());
        }
    }

    private static boolean keepsToScope(Route route) {
        return switch (route) {
            case TRANSFER, USAGE, HISTORY -> true;
            case POLICIES, PUT_POLICIES, DELETE_POLICY, GRANTS, GRANT, REVOKE_GRANT, CORRECT, NOTIFICATIONS -> true;
            case RATE_RULES, PUT_RATE_RULES, DELETE_RATE_RULE, DOMAINS, PUT_DOMAIN, DELETE_DOMAIN, ENVOY_JSON -> true;
            case CHECK, CONSUME, FREE, EVENTS -> true;
            case CREDITS, GIVE_CREDIT, VOID_CREDIT -> true;
            case RESERVE, COMMIT, RELEASE, EXTEND, RESERVATION, OPEN_RESERVATIONS -> true;
            case RATE_LIMIT, RATE_LIMIT_BY_PATH, RATE_LIMIT_ARRAY, RATE_LOOK, FORWARD_AUTH -> true;
            case RATE_RESERVE, RATE_COMMIT, RATE_RELEASE, RATE_EXTEND -> true;
            case RESET_CALLER, RESET_CALLER_BY_PATH, RATE_ACTIVITY -> true;
            case UNDELIVERED, RESEND, AUDIT -> true;
            case SUBJECTS, REPORT -> true;
            default -> false;
        };
    }
}
