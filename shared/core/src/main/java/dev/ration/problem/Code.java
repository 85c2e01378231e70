package dev.ration.problem;

import java.util.Locale;

/** Why a request was not carried out. The API's docs give each one's meaning. */
public enum Code {
    INVALID,
    MALFORMED_JSON,
    MALFORMED_REQUEST,
    UNAUTHORIZED,
    FORBIDDEN,
    NO_CREDIT,
    NO_GRANT,
    NO_JOB,
    NO_KEY,
    NO_POLICY,
    NO_RESERVATION,
    NO_ROUTE,
    NO_RULE,
    NO_SUBJECT,
    METHOD_NOT_ALLOWED,
    TOO_SLOW,
    AMBIGUOUS,
    CHANGED,
    COMMITTED,
    EXPIRED,
    HAS_CHILDREN,
    HAS_CREDITS,
    HOLDS_OPEN,
    IN_PROGRESS,
    NOT_EMBEDDED,
    RELEASED,
    RESOURCE_CONFLICT,
    BODY_TOO_LARGE("too-large"),
    URL_TOO_LARGE("too-large"),
    BELOW_DESCENDANTS,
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
    TOO_OLD,
    NO_LEASE,
    HEADERS_TOO_LARGE("too-large"),
    INTERNAL,
    OVERLOADED,
    UNAVAILABLE;

    private final String keyword;

    Code() {
        keyword = name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    Code(String keyword) {
        this.keyword = keyword;
    }

    /** As callers see it in {@code code}. */
    public String keyword() {
        return keyword;
    }
}
