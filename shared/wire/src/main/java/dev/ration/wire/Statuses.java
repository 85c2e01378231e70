package dev.ration.wire;

import dev.ration.problem.Problem;

/** The HTTP status of each refusal. */
public final class Statuses {
    private Statuses() {}

    public static int of(Problem problem) {
        return switch (problem.code()) {
            case INVALID, MALFORMED_JSON, MALFORMED_REQUEST -> 400;
            case UNAUTHORIZED -> 401;
            case FORBIDDEN -> 403;
            case NO_CREDIT, NO_GRANT, NO_JOB, NO_KEY, NO_POLICY, NO_RESERVATION, NO_ROUTE, NO_RULE, NO_SUBJECT -> 404;
            case METHOD_NOT_ALLOWED -> 405;
            case TOO_SLOW -> 408;
            case AMBIGUOUS,
                    CHANGED,
                    COMMITTED,
                    EXPIRED,
                    HAS_CHILDREN,
                    HAS_CREDITS,
                    HOLDS_OPEN,
                    IN_PROGRESS,
                    NOT_EMBEDDED,
                    RELEASED,
                    RESOURCE_CONFLICT -> 409;
            case BODY_TOO_LARGE -> 413;
            case URL_TOO_LARGE -> 414;
            case BELOW_DESCENDANTS,
                    CYCLE,
                    EXCEEDS_RESERVATION,
                    EXCEEDS_USAGE,
                    FAST_NEEDS_WINDOW,
                    ID_REUSED,
                    IN_THE_FUTURE,
                    MIXED_COUNTING,
                    NEEDS_WINDOW,
                    NOT_A_LEVEL,
                    NOT_EXACT,
                    NOT_LIMITED,
                    NOT_RESERVED,
                    NO_EFFECT,
                    SIMILAR_PLAN,
                    TOO_LARGE,
                    TOO_MANY_CREDITS,
                    TOO_MANY_GRANTS,
                    TOO_MANY_KEYS,
                    TOO_MANY_RULES,
                    TOO_OLD -> 422;
            case NO_LEASE -> 429;
            case HEADERS_TOO_LARGE -> 431;
            case INTERNAL -> 500;
            case OVERLOADED, UNAVAILABLE -> 503;
        };
    }
}
