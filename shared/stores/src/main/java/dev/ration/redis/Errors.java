package dev.ration.redis;

import dev.ration.problem.Outage;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What the errors that Redis answers mean. */
final class Errors {
    private static final Pattern UNAVAILABLE = Pattern.compile(
            "\\b(LOADING|BUSY|CLUSTERDOWN|MASTERDOWN|TRYAGAIN|READONLY|OOM|MISCONF|NOREPLICAS|NOAUTH|NOPERM|MOVED|ASK)\\b");

    private Errors() {}

    /** The client reports the loss of a connection in the same type as Redis's own errors. */
    static boolean isFromRedis(Throwable error) {
        return !is(error, "CONNECTION_CLOSED");
    }

    static boolean is(Throwable error, String code) {
        return String.valueOf(error.getMessage()).startsWith(code);
    }

    /** An {@link Outage} if Redis cannot serve just now. Anything else is a bug in the command or the script. */
    static RuntimeException explain(Throwable error) {
        if (error instanceof Outage outage) {
            return outage;
        }
        Matcher code = UNAVAILABLE.matcher(String.valueOf(error.getMessage()));
        return code.find()
                ? Outage.lasting("Redis answered " + code.group())
                : new IllegalStateException("Redis answered: " + error.getMessage());
    }
}
