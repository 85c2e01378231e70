package dev.ration.value;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.ration.flow.Time;
import dev.ration.problem.Problem;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Lengths of time as people write them: {@code 90}, {@code 90s}, {@code 15m}, {@code 7d} or ISO 8601. */
public final class Durations {
    private static final Pattern SHORT = Pattern.compile("([0-9.eE+-]+)\\h*(ms|s|m|h|d|w)?", Pattern.CASE_INSENSITIVE);
    private static final Pattern ISO_WEEKS = Pattern.compile("P(\\d{1,4})W", Pattern.CASE_INSENSITIVE);
    private static final long LONGEST_MILLIS = 36_500 * Time.DAY;
    private static final String EXPECTED = "a duration such as 90, \"90s\", \"15m\", \"12h\", \"7d\" or \"PT15M\"";
    private static final Map<String, Long> UNITS =
            Map.of("ms", 1L, "s", Time.SECOND, "m", Time.MINUTE, "h", Time.HOUR, "d", Time.DAY, "w", 7 * Time.DAY);

    private Durations() {}

    public static long parseMillis(String text) {
        BigDecimal millis = millis(text.strip());
        if (millis.signum() < 0 || millis.compareTo(BigDecimal.valueOf(LONGEST_MILLIS)) > 0) {
            throw Problem.invalid("must be from 0 to 100 years, not " + Problem.quote(text));
        }
        try {
            return millis.longValueExact();
        } catch (ArithmeticException e) {
            throw Problem.invalid("must be a whole number of milliseconds, not " + Problem.quote(text));
        }
    }

    /** The shortest spelling that reads back as the same length. */
    public static String format(long millis) {
        for (String unit : List.of("d", "h", "m", "s")) {
            if (millis % unit(unit) == 0) {
                return millis / unit(unit) + unit;
            }
        }
        return millis + "ms";
    }

    private static BigDecimal millis(String text) {
        Matcher brief = SHORT.matcher(ISO_WEEKS.matcher(text).replaceFirst("$1w"));
        if (brief.matches()) {
            String unit = requireNonNullElse(brief.group(2), "s");
            if (unit.equals("M")) {
                throw Problem.invalid(Problem.quote(text) + " could mean minutes or months: write m, or a number of d");
            }
            return Amounts.number(brief.group(1), EXPECTED).multiply(BigDecimal.valueOf(unit(unit)));
        }
        try {
            Duration iso = Duration.parse(text);
            return BigDecimal.valueOf(iso.toMillis()).add(BigDecimal.valueOf(iso.toNanosPart() % 1_000_000, 6));
        } catch (DateTimeException | ArithmeticException e) {
            throw Problem.invalid("must be " + EXPECTED + ", not " + Problem.quote(text));
        }
    }

    private static long unit(String name) {
        return requireNonNull(UNITS.get(name.toLowerCase(Locale.ROOT)));
    }
}
