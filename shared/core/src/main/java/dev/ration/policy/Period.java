package dev.ration.policy;

import dev.ration.flow.Time;
import dev.ration.problem.Problem;
import dev.ration.value.Durations;
import dev.ration.value.Texts;
import java.time.DayOfWeek;
import java.time.Instant;
import java.time.LocalDate;
import java.time.YearMonth;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import org.jspecify.annotations.Nullable;

/** How a resource's windows are cut: not at all, by the calendar, or at a fixed length counted from the epoch. */
public record Period(Kind kind, long millis) {
    public static final Period NONE = new Period(Kind.NONE, 0);

    public enum Kind {
        NONE,
        HOUR,
        DAY,
        WEEK,
        MONTH,
        FIXED
    }

    public static Period parse(String text) {
        for (Kind kind : Kind.values()) {
            if (kind != Kind.FIXED && kind.name().equalsIgnoreCase(text.strip())) {
                return new Period(kind, 0);
            }
        }
        long millis;
        try {
            millis = Durations.parseMillis(text);
        } catch (Problem notADuration) {
            throw Problem.invalid(
                    "must be none, hour, day, week, month or a duration such as \"15m\", not " + Problem.quote(text));
        }
        if (millis < Time.SECOND) {
            throw Problem.invalid("must be at least 1s, not " + Problem.quote(text));
        }
        return new Period(Kind.FIXED, millis);
    }

    /** Whether a time zone or an anchor can move this period's windows. */
    public boolean followsCalendar() {
        return kind != Kind.NONE && kind != Kind.FIXED;
    }

    public Window windowAt(long atMillis, ZoneId zone, @Nullable LocalDate anchor) {
        if (!followsCalendar()) {
            long start = kind == Kind.NONE ? 0 : atMillis - Math.floorMod(atMillis, millis);
            return kind == Kind.NONE ? Window.FOREVER : new Window(start, start + millis);
        }
        ZonedDateTime at = Instant.ofEpochMilli(atMillis).atZone(zone);
        if (kind == Kind.HOUR) {
            return hourAt(at);
        }
        int day = anchor == null ? 1 : anchor.getDayOfMonth();
        // Where clocks go back across midnight, the local date can lag the window that has already begun.
        for (int step = -1; ; step++) {
            var window =
                    new Window(start(at.toLocalDate(), step, day, zone), start(at.toLocalDate(), step + 1, day, zone));
            if (atMillis < window.endMillis()) {
                return window;
            }
        }
    }

    /** A change of offset ends the hour, so that hours never overlap where clocks move by 30 minutes. */
    private static Window hourAt(ZonedDateTime at) {
        long start =
                at.toOffsetDateTime().truncatedTo(ChronoUnit.HOURS).toInstant().toEpochMilli();
        var rules = at.getZone().getRules();
        var before = rules.previousTransition(at.toInstant().plusMillis(1));
        var after = rules.nextTransition(at.toInstant());
        return new Window(
                before == null ? start : Math.max(start, before.getInstant().toEpochMilli()),
                after == null
                        ? start + Time.HOUR
                        : Math.min(start + Time.HOUR, after.getInstant().toEpochMilli()));
    }

    private long start(LocalDate date, int step, int anchorDay, ZoneId zone) {
        YearMonth month = YearMonth.from(date).plusMonths(step);
        LocalDate first = switch (kind) {
            case WEEK -> date.with(DayOfWeek.MONDAY).plusWeeks(step);
            case MONTH -> month.atDay(Math.min(anchorDay, month.lengthOfMonth()));
            default -> date.plusDays(step);
        };
        return first.atStartOfDay(zone).toInstant().toEpochMilli();
    }

    @Override
    public String toString() {
        return kind == Kind.FIXED ? Durations.format(millis) : Texts.keyword(kind);
    }
}
