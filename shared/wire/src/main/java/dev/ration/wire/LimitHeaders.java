package dev.ration.wire;

import dev.ration.flow.Time;
import dev.ration.quota.Standing;
import dev.ration.rate.Limit;
import dev.ration.rate.Reading;
import dev.ration.rate.Verdict;
import dev.ration.rate.Verdict.Figure;
import dev.ration.terms.Resource;
import dev.ration.terms.Terms;
import dev.ration.terms.Window;
import java.util.List;
import java.util.Map;

/** The RateLimit headers of IETF draft 10, which are spelt only here. */
public final class LimitHeaders {
    /** The largest integer that a structured header can hold. */
    private static final long LARGEST = 999_999_999_999_999L;

    private String left = "";
    private String policy = "";

    private LimitHeaders() {}

    /** An item for each limit of a rate decision, and {@code Retry-After} if it refuses. */
    public static Map<String, String> of(Verdict.Decided verdict, long nowMillis) {
        var headers = new LimitHeaders();
        List<Figure> figures = verdict.figures();
        for (int i = 0; i < figures.size(); i++) {
            Reading reading = figures.get(i).reading();
            Limit limit = reading.limit();
            String name = distinctName(figures, i);
            headers.left(name, reading.remaining(), reading.moreAtMillis() - nowMillis);
            if (limit.isConcurrency()) {
                headers.policy(name, limit.limit(), ";qu=\"concurrent-requests\"");
            } else {
                headers.policy(name, limit.limit(), "", limit.perMillis());
            }
        }
        Reading refusing = verdict.allowed() ? null : verdict.tightest();
        if (refusing == null) {
            return headers.both();
        }
        String retryAfter = Long.toString(seconds(refusing.moreAtMillis() - nowMillis));
        return Map.of("RateLimit", headers.left, "RateLimit-Policy", headers.policy, "Retry-After", retryAfter);
    }

    /** An item for each resource of a quota decision that is limited, from the account that leaves the least room. */
    public static Map<String, String> of(List<Standing> standings, long nowMillis) {
        var headers = new LimitHeaders();
        String shown = null;
        for (int i = 0; i < standings.size(); i++) {
            Standing standing = standings.get(i);
            Terms terms = standing.terms();
            String name = terms.resource().name();
            // The first account of a chain that is limited by itself is the one that limits the subject.
            if (name.equals(shown) || !terms.subject().equals(standing.limitedBy())) {
                continue;
            }
            shown = name;
            String unit = terms.resource().unit() == Resource.Unit.BYTES ? ";qu=\"content-bytes\"" : "";
            Window window = terms.window();
            if (window.ends()) {
                headers.left(name, standing.available(), window.endMillis() - nowMillis);
                headers.policy(name, terms.limit(), unit, window.endMillis() - window.startMillis());
            } else {
                headers.left(name, standing.available());
                headers.policy(name, terms.limit(), unit);
            }
        }
        return headers.both();
    }

    private void left(String name, long remaining, long resetMillis) {
        left = before(left) + '"' + name + "\";r=" + Math.min(remaining, LARGEST) + ";t=" + seconds(resetMillis);
    }

    private void left(String name, long remaining) {
        left = before(left) + '"' + name + "\";r=" + Math.min(remaining, LARGEST);
    }

    private void policy(String name, long quota, String unit, long windowMillis) {
        policy =
                before(policy) + '"' + name + "\";q=" + Math.min(quota, LARGEST) + unit + ";w=" + seconds(windowMillis);
    }

    private void policy(String name, long quota, String unit) {
        policy = before(policy) + '"' + name + "\";q=" + Math.min(quota, LARGEST) + unit;
    }

    private static String before(String items) {
        return items.isEmpty() ? items : items + ", ";
    }

    private Map<String, String> both() {
        return left.isEmpty() ? Map.of() : Map.of("RateLimit", left, "RateLimit-Policy", policy);
    }

    /** The two headers' items are paired by name, and limits of different rules may have the same. */
    private static String distinctName(List<Figure> figures, int place) {
        String name = figures.get(place).reading().limit().name();
        for (int earlier = 0; earlier < place; earlier++) {
            if (figures.get(earlier).reading().limit().name().equals(name)) {
                return name + " by " + figures.get(place).by();
            }
        }
        return name;
    }

    /** Rounded up, so that waiting this long is enough. */
    public static long seconds(long millis) {
        return Math.max(1, (millis + Time.SECOND - 1) / Time.SECOND);
    }
}
