package dev.ration.wire;

import dev.ration.value.Texts;
import java.util.Arrays;
import java.util.List;

/** The operations. On AWS each is a function of its own, and {@code RATION_FUNCTION} holds its keyword. */
public enum Operation {
    CHECK(Trigger.HTTP),
    RESERVE(Trigger.HTTP),
    COMMIT(Trigger.HTTP),
    RELEASE(Trigger.HTTP),
    EXTEND(Trigger.HTTP),
    CONSUME(Trigger.HTTP),
    FREE(Trigger.HTTP),
    TRANSFER(Trigger.HTTP),
    EVENTS(Trigger.HTTP),
    USAGE(Trigger.HTTP),
    RATE_LIMIT(Trigger.HTTP),
    ADMIN(Trigger.HTTP),
    AGGREGATE(Trigger.STREAM),
    FLUSH(Trigger.SCHEDULE),
    EXPIRE(Trigger.SCHEDULE),
    ROLLOVER(Trigger.SCHEDULE),
    RECONCILE(Trigger.SCHEDULE),
    NOTIFY(Trigger.SCHEDULE);

    public enum Trigger {
        HTTP,
        STREAM,
        SCHEDULE
    }

    private final Trigger trigger;

    Operation(Trigger trigger) {
        this.trigger = trigger;
    }

    public Trigger trigger() {
        return trigger;
    }

    public String keyword() {
        return Texts.keyword(this);
    }

    /** Every job is started each minute. Reconcile keeps its own nightly timetable, and does nothing in between. */
    public static List<Operation> jobs() {
        return Arrays.stream(values())
                .filter(operation -> operation.trigger == Trigger.SCHEDULE)
                .toList();
    }

    /** The jobs that have a backlog to measure, and start more workers while they are behind. */
    public static List<Operation> shardedJobs() {
        return jobs().stream().filter(job -> job != RECONCILE).toList();
    }
}
