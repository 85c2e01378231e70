package dev.ration.api;

import java.util.HexFormat;
import java.util.concurrent.ThreadLocalRandom;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What ties a request to its answer and its log lines. A header that is not well formed is never repeated. */
public record Trace(String requestId, @Nullable String traceparent) {
    public static final String REQUEST_ID = "x-request-id";
    public static final String TRACEPARENT = "traceparent";

    private static final int LONGEST = 128;
    private static final int LAST_FLAGS_DIGIT = 54;

    /** As W3C Trace Context has it. A later version may add fields. */
    private static final Pattern PARENT = Pattern.compile(
            "(?!ff|00.{54})[0-9a-f]{2}-(?!0{32})[0-9a-f]{32}-(?!0{16})[0-9a-f]{16}-[0-9a-f]{2}(-[!-~]{0,72})?");

    public static Trace of(Request.Headers headers) {
        return of(headers.get(REQUEST_ID), headers.get(TRACEPARENT));
    }

    /** With no usable id, one is drawn. */
    public static Trace of(@Nullable String requestId, @Nullable String traceparent) {
        return new Trace(
                requestId != null && isId(requestId)
                        ? requestId
                        : HexFormat.of().toHexDigits(ThreadLocalRandom.current().nextLong()),
                traceparent != null && PARENT.matcher(traceparent).matches() ? traceparent : null);
    }

    public static boolean isId(String text) {
        for (int i = 0; i < text.length(); i++) {
            if (text.charAt(i) <= ' ' || text.charAt(i) > '~') {
                return false;
            }
        }
        return !text.isEmpty() && text.length() <= LONGEST;
    }

    /** Whether the caller records this trace. */
    boolean isSampled() {
        return traceparent != null && (Character.digit(traceparent.charAt(LAST_FLAGS_DIGIT), 16) & 1) == 1;
    }

    /** As log lines end. */
    @Override
    public String toString() {
        return "requestId=" + requestId + (traceparent == null ? "" : " traceparent=" + traceparent);
    }
}
