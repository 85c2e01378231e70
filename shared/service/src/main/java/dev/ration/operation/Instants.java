package dev.ration.operation;

import dev.ration.flow.Time;
import dev.ration.problem.Problem;
import dev.ration.terms.Window;
import dev.ration.value.Texts;
import dev.ration.wire.Fields;

/** The instants of a query. A bare date is that day in UTC. */
final class Instants {
    private static final long LAST_MILLIS = Texts.instantMillis("9999-12-31T00:00:00Z");

    private Instants() {}

    /** {@code from} and {@code to}, each optional. All of a day that is given is included. */
    static Window span(Fields query) {
        var span = new Window(
                query.optional("from", Instants::parse, 0L),
                query.optional("to", text -> parse(text) + (isDate(text) ? Time.DAY : 0), LAST_MILLIS));
        if (span.endMillis() <= span.startMillis()) {
            throw Problem.invalid("must be after from").at("to");
        }
        return span;
    }

    /** In a query, an offset's plus arrives as a space. */
    static long parse(String text) {
        return Texts.instantMillis(
                isDate(text) ? text.strip() + "T00:00:00Z" : text.replaceFirst("(?<=.{16}) (\\d\\d:\\d\\d)$", "+$1"));
    }

    private static boolean isDate(String text) {
        return text.strip().length() == "2027-01-31".length();
    }
}
