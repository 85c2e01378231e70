package dev.ration.terms;

import dev.ration.flow.Time;
import dev.ration.table.Condition;
import dev.ration.table.Item;
import dev.ration.table.TableKeys;
import dev.ration.table.Update;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The calendar window in which a subject was last charged, and the one before it. Recording it is what makes a change
 * of zone or anchor, from whatever cause, wait for the end of the window and never hand out a fresh budget.
 *
 * @param storedEndMillis the end of {@code current} as it is stored, which a {@link Restart} may have brought forward
 */
public record OpenWindow(Period period, Window current, Window previous, long storedEndMillis) {
    static OpenWindow read(Item item) {
        return new OpenWindow(
                Period.parse(item.text("period")),
                new Window(item.number("start"), item.number("end")),
                new Window(item.number("previousStart"), item.number("previousEnd")),
                item.number("end"));
    }

    OpenWindow restarted(long atMillis) {
        return Restart.cuts(period)
                ? new OpenWindow(period, current.cut(atMillis, 0), previous.cut(atMillis, 0), storedEndMillis)
                : this;
    }

    /** Replaces {@code before} with a new window, unless another process has opened one since. */
    static Update open(Terms terms, @Nullable OpenWindow before) {
        Window previous =
                before != null && before.period.equals(terms.resource().window()) ? before.current : new Window(0, 0);
        return new Update(TableKeys.openWindow(
                        terms.subject().name(), terms.resource().name()))
                .set("period", terms.resource().window().toString())
                .set("start", terms.window().startMillis())
                .set("end", terms.window().endMillis())
                .set("previousStart", previous.startMillis())
                .set("previousEnd", previous.endMillis())
                .lapseAfter(terms.window().endMillis() + 8 * Time.DAY)
                .when(Condition.any(
                        Condition.missing(), Condition.is("end", before == null ? -1 : before.storedEndMillis)))
                .repeatable();
    }

    /** The window at an instant: a recorded one, or else the calendar's, cut so that it overlaps neither. */
    Window at(long atMillis, Supplier<Window> calendar) {
        if (current.contains(atMillis)) {
            return current;
        }
        if (previous.contains(atMillis)) {
            return previous;
        }
        Window window = calendar.get();
        for (Window recorded : List.of(previous, current)) {
            window = atMillis >= recorded.endMillis()
                    ? new Window(Math.max(window.startMillis(), recorded.endMillis()), window.endMillis())
                    : new Window(window.startMillis(), Math.min(window.endMillis(), recorded.startMillis()));
        }
        return window;
    }
}
