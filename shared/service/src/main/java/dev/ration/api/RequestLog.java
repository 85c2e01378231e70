package dev.ration.api;

import dev.ration.flow.Time;
import dev.ration.metrics.Metrics;
import dev.ration.problem.Code;
import dev.ration.wire.Json;
import dev.ration.wire.Operation;
import dev.ration.wire.Route;
import java.lang.System.Logger.Level;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** Counts every answer by its status, and logs those that are errors or belong to a sampled trace. */
public final class RequestLog {
    private static final System.Logger LOG = System.getLogger(RequestLog.class.getName());

    private static final int LINES_A_MINUTE = 100;

    private final Metrics metrics;
    private final Time time;
    private final Map<Series, LongConsumer> counts = new ConcurrentHashMap<>();

    /** Apart, so that no caller can fill the log, nor hide the service's own failures among its lines. */
    private final Lines failures = new Lines(Level.WARNING);

    private final Lines mistakes = new Lines(Level.INFO);
    private final Lines sampled = new Lines(Level.INFO);

    private record Series(@Nullable Operation operation, int status) {}

    RequestLog(Metrics metrics, Time time) {
        this.metrics = metrics;
        this.time = time;
    }

    /** {@code route} is null for a request that has none. */
    public void answered(@Nullable Route route, Reply reply, Trace trace) {
        String code =
                isError(reply.status()) ? Json.read(reply.body()).path("code").asText(Code.INTERNAL.keyword()) : null;
        answered(route, reply.status(), code, trace);
    }

    /** {@code code} is that of an error. A refusal by a limit is none. */
    public void answered(@Nullable Route route, int status, @Nullable String code, Trace trace) {
        var series = new Series(route == null ? null : route.operation(), status);
        LongConsumer count = counts.get(series);
        (count != null ? count : counts.computeIfAbsent(series, this::counter)).accept(1);
        if (code != null) {
            metrics.counter("errors", "operation", operation(series), "code", code)
                    .accept(1);
        }
        if (code != null || trace.isSampled()) {
            (code == null ? sampled : status < 500 ? mistakes : failures).write(route, status, code, trace);
        }
    }

    private static boolean isError(int status) {
        return status >= 400 && status != 429;
    }

    private LongConsumer counter(Series series) {
        return metrics.counter("requests", "operation", operation(series), "status", Integer.toString(series.status()));
    }

    private static String operation(Series series) {
        return series.operation() == null ? "none" : series.operation().keyword();
    }

    private final class Lines {
        private final Level level;
        private volatile long minute;
        private volatile int written;

        Lines(Level level) {
            this.level = level;
        }

        /** It names the route and not the path, which can hold a user's id. */
        void write(@Nullable Route route, int status, @Nullable String code, Trace trace) {
            long now = time.nowMillis() / Time.MINUTE;
            int number = now == minute && written == LINES_A_MINUTE ? 0 : take(now);
            if (number > 0) {
                LOG.log(
                        level,
                        (route == null ? "A request" : route.method() + " " + route.path()) + " was answered " + status
                                + (code == null ? "" : " " + code)
                                + (number == LINES_A_MINUTE ? " (no more like it are logged this minute) " : " ")
                                + trace);
            }
        }

        /** The line's number in its minute, or 0 if it is one too many. */
        private synchronized int take(long now) {
            int number = now == minute ? written + 1 : 1;
            minute = now;
            written = Math.min(number, LINES_A_MINUTE);
            return number > LINES_A_MINUTE ? 0 : number;
        }
    }
}
