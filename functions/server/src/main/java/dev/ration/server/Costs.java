package dev.ration.server;

import dev.ration.api.Request;
import dev.ration.flow.Time;
import dev.ration.quota.Demand;
import dev.ration.terms.TermsCache;
import dev.ration.terms.subject.Profile;
import dev.ration.wire.Json;
import dev.ration.wire.Operation;
import dev.ration.wire.Route;
import dev.ration.wire.Urls;

/** The most memory, in bytes, that a request takes on its way to an answer, reckoned before anything is parsed. */
final class Costs {
    private static final long KB = 1 << 10;
    private static final long MB = 1 << 20;

    /** A health check, the metrics, or a file of the console. */
    static final long OPEN_PAGE = 128 * KB;

    /** Its terms, its counter or account, and its text with the longest names. */
    private static final long STANDING = 2500;

    /** An entry or an item. Its depth is known only once its subject has been read, so the deepest is assumed. */
    private static final long LINE = Profile.DEEPEST * STANDING;

    static final long RATE_CALL = 2 * KB;

    private static final long TABLE_CALL = 12 * KB;
    private static final long JSON_VALUE = 100;
    private static final long PAGE = 2 * MB;
    /** 10,000 entries of the index, and half as many rows of CSV. */
    private static final long REPORT = 8 * PAGE;

    private static final int MOST_OBJECTS = Json.LONGEST_ARRAY * (1 + Demand.MOST_LINES);

    private final TermsCache termsCache;
    private volatile int resources = 1000;

    Costs(TermsCache termsCache) {
        this.termsCache = termsCache;
    }

    long of(Route route, byte[] body) {
        int objects = 0;
        int values = 0;
        // These characters count inside texts too, which errs on the safe side.
        for (byte each : body) {
            objects += each == '{' ? 1 : 0;
            values += each == ',' || each == '[' ? 1 : 0;
        }
        long parsed = 3L * body.length + (objects + values) * JSON_VALUE;
        return parsed + work(route, Math.min(objects, MOST_OBJECTS));
    }

    /** It holds as much of the index as a report does. */
    static long ofPreview(Request request) {
        return request.route().operation() == Operation.ADMIN
                        && Urls.query(request.rawQuery()).has("preview")
                ? REPORT
                : 0;
    }

    private long work(Route route, int objects) {
        return switch (route) {
            case RATE_LIMIT, RATE_LIMIT_BY_PATH, FORWARD_AUTH -> RATE_CALL;
            case ENVOY_JSON, RATE_LIMIT_ARRAY, RATE_LOOK -> Math.max(1, objects) * RATE_CALL;
            // Its record has every limit of every rule that binds.
            case RATE_RESERVE, RATE_COMMIT, RATE_RELEASE, RATE_EXTEND -> 8 * RATE_CALL;
            // The top callers of each of 60 minutes, with the longest names.
            case RATE_ACTIVITY -> 8 * PAGE;
            case COMMIT, RELEASE, EXTEND, RESERVATION, JOBS, RUN_JOB -> Demand.MOST_LINES * TABLE_CALL;
            case USAGE -> 4 * TABLE_CALL + resources() * (STANDING + KB);
            // Up to 10,000 points, in CSV.
            case HISTORY -> 4 * PAGE;
            case REPORT -> REPORT;
            // One resource at a time, with up to 1,600 calls under way.
            case IMPORT -> Math.min(objects, Json.LONGEST_ARRAY) * (STANDING + TABLE_CALL);
            // One page of the table at a time.
            case BACKUP -> 2 * PAGE;
            // All 25,000 in one answer.
            case RATE_RULES, DOMAINS -> 16 * PAGE;
            default -> route.method().startsWith("P") ? TABLE_CALL + objects * LINE : PAGE;
        };
    }

    /** As last read, and many before the first read. That read is the one that the request itself needs. */
    private int resources() {
        termsCache
                .policySet(Time.DAY)
                .subscribe()
                .with(policySet -> resources = policySet.resources().size(), failure -> {});
        return resources;
    }
}
