package dev.ration.wire;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.io.SerializedString;
import dev.ration.flow.Time;
import dev.ration.ratelimit.Limit;
import dev.ration.ratelimit.Verdict;
import java.io.IOException;
import java.util.Map;

/** Rate decisions as callers read them: the body, and the headers of IETF draft 10, which are spelt only here. */
public final class VerdictJson {
    /** The largest integer that a structured header can hold. */
    private static final long LARGEST_IN_HEADER = 999_999_999_999_999L;

    // The names in every answer are encoded once.
    private static final SerializedString ALLOWED = new SerializedString("allowed");
    private static final SerializedString LIMIT = new SerializedString("limit");
    private static final SerializedString REMAINING = new SerializedString("remaining");
    private static final SerializedString RETRY_AFTER = new SerializedString("retryAfter");

    private VerdictJson() {}

    /** Writes the fields of an object that is already open. */
    public static void write(JsonGenerator out, Verdict.Decided verdict, long nowMillis) throws IOException {
        out.writeFieldName(ALLOWED);
        out.writeBoolean(verdict.allowed());
        Verdict.Reading tightest = verdict.tightest();
        if (tightest == null) {
            out.writeNullField("limit");
            out.writeNullField("remaining");
        } else {
            write(out, tightest);
        }
        out.writeFieldName(RETRY_AFTER);
        out.writeNumber(retryAfter(verdict, nowMillis));
        if (verdict.refusing() != null) {
            out.writeStringField("limitedBy", verdict.refusing().limit().name());
        }
        if (!verdict.allowed()) {
            out.writeStringField("code", "rate-limited");
        }
        if (verdict.rule().shadow()) {
            out.writeBooleanField("wouldRefuse", verdict.refusing() != null);
        }
        if (verdict.degraded()) {
            out.writeBooleanField("degraded", true);
        }
        if (verdict.readings().size() > 1) {
            out.writeArrayFieldStart("limits");
            for (Verdict.Reading reading : verdict.readings()) {
                out.writeStartObject();
                out.writeStringField("name", reading.limit().name());
                write(out, reading);
                out.writeEndObject();
            }
            out.writeEndArray();
        }
    }

    public static Map<String, String> headers(Verdict.Decided verdict, long nowMillis) {
        if (verdict.readings().isEmpty()) {
            return Map.of();
        }
        String left = "";
        String policy = "";
        for (Verdict.Reading reading : verdict.readings()) {
            Limit limit = reading.limit();
            String comma = left.isEmpty() ? "" : ", ";
            left = left + comma + '"' + limit.name() + "\";r=" + Math.min(reading.remaining(), LARGEST_IN_HEADER)
                    + ";t=" + seconds(reading.moreAtMillis() - nowMillis);
            policy = policy + comma + '"' + limit.name() + "\";q=" + Math.min(limit.limit(), LARGEST_IN_HEADER) + ";w="
                    + seconds(limit.perMillis());
        }
        if (verdict.allowed()) {
            return Map.of("RateLimit", left, "RateLimit-Policy", policy);
        }
        String retryAfter = Long.toString(retryAfter(verdict, nowMillis));
        return Map.of("RateLimit", left, "RateLimit-Policy", policy, "Retry-After", retryAfter);
    }

    private static void write(JsonGenerator out, Verdict.Reading reading) throws IOException {
        out.writeFieldName(LIMIT);
        out.writeNumber(reading.limit().limit());
        out.writeFieldName(REMAINING);
        out.writeNumber(reading.remaining());
    }

    private static long retryAfter(Verdict.Decided verdict, long nowMillis) {
        Verdict.Reading refusing = verdict.refusing();
        return refusing == null || verdict.allowed() ? 0 : seconds(refusing.moreAtMillis() - nowMillis);
    }

    /** Rounded up, so that waiting this long is enough. */
    private static long seconds(long millis) {
        return Math.max(1, (millis + Time.SECOND - 1) / Time.SECOND);
    }
}
