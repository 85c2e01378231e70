package dev.ration.client;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Duration;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * The answer of a rate limit: allowed, refused, or {@link #unavailable}.
 *
 * @param limit like {@code remaining}, of the tightest limit; {@link Long#MAX_VALUE} if there is none or it is not known
 * @param retryAfter how long a throttled caller must wait; zero when allowed
 * @param limitedBy the name of the limit that refused, or of a shadow one that would have
 * @param by that limit's rule's
 * @param degraded the service decided without one of its stores
 * @param outage why the service gave no answer, if it gave none
 */
public record RateDecision(
        boolean allowed,
        long limit,
        long remaining,
        Duration retryAfter,
        List<Limit> limits,
        @Nullable String limitedBy,
        @Nullable String by,
        boolean degraded,
        @Nullable UnavailableException outage) {
    /** The largest integer that a structured header can hold. */
    private static final long LARGEST_IN_HEADER = 999_999_999_999_999L;

    /**
     * One limit of a rule that binds.
     *
     * @param windowSeconds 0 for a limit on concurrency
     * @param resetSeconds the wait if it refused, and otherwise the time until more is left
     */
    public record Limit(String name, long limit, long remaining, long windowSeconds, long resetSeconds) {}

    public RateDecision(boolean allowed, long limit, long remaining, Duration retryAfter) {
        this(allowed, limit, remaining, retryAfter, List.of(), null, null, false, null);
    }

    /** The service gave no answer. It is not {@code allowed}, and not refused either: the choice is yours. */
    public boolean unavailable() {
        return outage != null;
    }

    /** A shadow rule would have refused. */
    public boolean wouldRefuse() {
        return allowed && limitedBy != null;
    }

    /** For your own caller: {@code RateLimit}, {@code RateLimit-Policy} and, on a refusal, {@code Retry-After}. */
    public Map<String, String> headers() {
        Map<String, String> headers = new LinkedHashMap<>();
        var left = new StringJoiner(", ");
        var policy = new StringJoiner(", ");
        for (Limit each : limits) {
            String name = '"' + each.name + '"';
            left.add(name + ";r=" + Math.min(each.remaining, LARGEST_IN_HEADER) + ";t=" + each.resetSeconds);
            policy.add(name + ";q=" + Math.min(each.limit, LARGEST_IN_HEADER)
                    + (each.windowSeconds == 0 ? ";qu=\"concurrent-requests\"" : ";w=" + each.windowSeconds));
        }
        if (!limits.isEmpty()) {
            headers.put("RateLimit", left.toString());
            headers.put("RateLimit-Policy", policy.toString());
        }
        if (!allowed && outage == null) {
            headers.put("Retry-After", Long.toString(retryAfter.plusMillis(999).toSeconds()));
        }
        return headers;
    }

    static RateDecision read(JsonNode json) {
        long limit = json.path("limit").asLong(Long.MAX_VALUE);
        return new RateDecision(
                json.path("allowed").asBoolean(),
                limit,
                json.path("remaining").asLong(Long.MAX_VALUE),
                Duration.ofSeconds(json.path("retryAfter").asLong()),
                json.has("limits")
                        ? several(json.path("limits"))
                        : json.has("name") ? List.of(limit(json.path("name").asText(), json)) : List.of(),
                json.path("limitedBy").textValue(),
                json.path("by").textValue(),
                json.path("degraded").asBoolean(),
                null);
    }

    static RateDecision of(UnavailableException outage) {
        return new RateDecision(
                false, Long.MAX_VALUE, Long.MAX_VALUE, Duration.ZERO, List.of(), null, null, false, outage);
    }

    /** The same refusal, so much later. */
    RateDecision after(long millis) {
        return new RateDecision(
                allowed, limit, remaining, retryAfter.minusMillis(millis), limits, limitedBy, by, degraded, outage);
    }

    /** The headers pair their items by name, and limits of different rules may have the same. */
    private static List<Limit> several(JsonNode array) {
        Set<String> names = new HashSet<>();
        return array.valueStream()
                .map(json -> {
                    String name = json.path("name").asText();
                    return limit(
                            names.add(name)
                                    ? name
                                    : name + " by " + json.path("by").asText("caller"),
                            json);
                })
                .toList();
    }

    private static Limit limit(String name, JsonNode json) {
        return new Limit(
                name,
                json.path("limit").asLong(),
                json.path("remaining").asLong(),
                json.path("window").asLong(),
                json.path("reset").asLong());
    }
}
