package dev.ration.wire;

import static dev.ration.wire.JsonText.literal;

import dev.ration.rate.By;
import dev.ration.rate.Reading;
import dev.ration.rate.Verdict;
import dev.ration.rate.Verdict.Figure;
import java.util.List;

/** Rate decisions as callers read them in a body. */
public final class VerdictJson {

    private static final byte[] ALLOWED = literal("\"allowed\":true");
    private static final byte[] REFUSED = literal("\"allowed\":false,\"code\":\"rate-limited\"");
    private static final byte[] UNLIMITED = literal(",\"limit\":null,\"remaining\":null");
    private static final byte[] LIMIT = literal(",\"limit\":");
    private static final byte[] REMAINING = literal(",\"remaining\":");
    private static final byte[] RETRY_AFTER = literal(",\"retryAfter\":");
    private static final byte[] NAME = literal("\"name\":");
    private static final byte[] WINDOW = literal(",\"window\":");
    private static final byte[] RESET = literal(",\"reset\":");

    private VerdictJson() {}

    /**
     * As fields of an object that the caller has opened.
     *
     * @param whole it also says what the headers would, as an entry of an array must
     */
    public static void write(JsonText out, Verdict.Decided verdict, boolean whole, long nowMillis) {
        boolean allowed = verdict.allowed();
        out.put(allowed ? ALLOWED : REFUSED);
        Reading tightest = verdict.tightest();
        if (tightest == null) {
            out.put(UNLIMITED);
        } else {
            write(out, tightest, whole, nowMillis);
            if (whole) {
                out.put(',').put(NAME).string(tightest.limit().name());
            }
        }
        out.put(RETRY_AFTER).number(allowed || tightest == null ? 0 : reset(tightest, nowMillis));
        long rememberMillis = whole && !allowed ? verdict.rememberMillis(nowMillis) : 0;
        if (rememberMillis > 0) {
            out.field("rememberMillis").number(rememberMillis);
        }
        Figure limitedBy = verdict.limitedBy();
        if (limitedBy != null) {
            out.field("limitedBy").string(limitedBy.reading().limit().name());
            out.field("by").string(limitedBy.by().toString());
        }
        if (verdict.isShadowed()) {
            out.field("wouldRefuse").flag(limitedBy != null);
        }
        if (verdict.degraded()) {
            out.field("degraded").flag(true);
        }
        List<Figure> figures = verdict.figures();
        if (figures.size() > 1) {
            out.field("limits").objects(figures, figure -> {
                out.put(NAME).string(figure.reading().limit().name());
                write(out, figure.reading(), whole, nowMillis);
                if (!figure.by().equals(By.CALLER)) {
                    out.field("by").string(figure.by().toString());
                }
            });
        }
    }

    private static void write(JsonText out, Reading reading, boolean whole, long nowMillis) {
        out.put(LIMIT).number(reading.limit().limit()).put(REMAINING).number(reading.remaining());
        if (whole) {
            out.put(RESET).number(reset(reading, nowMillis));
            if (!reading.limit().isConcurrency()) {
                out.put(WINDOW).number(LimitHeaders.seconds(reading.limit().perMillis()));
            }
        }
    }

    private static long reset(Reading reading, long nowMillis) {
        return LimitHeaders.seconds(reading.moreAtMillis() - nowMillis);
    }
}
