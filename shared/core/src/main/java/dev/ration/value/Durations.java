package dev.ration.value;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.TimeUnit.DAYS;
import static java.util.concurrent.TimeUnit.HOURS;
import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.ration.problem.Problem;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Lengths of time as people write them: {@code 90}, {@code 90s}, {@code 1h30m}, {@code 7 days} or ISO 8601. */
public final class Durations {
    private static final Pattern PART =
            Pattern.compile("(?i)([+-]?[0-9.,]*[0-9.](?:e[+-]?\\d+)?)?\\h*([a-z]*)(?:,?\\h*and\\h+|,?\\h+)?");
    private static final Pattern ISO_WEEKS_OR_YEARS = Pattern.compile("(?i)P(\\d{1,4}[WY])");
    private static final Pattern MONTHS = Pattern.compile("(?i)mos?|months?");
    private static final int LONGEST_TEXT = 128;
    private static final long LONGEST_MILLIS = DAYS.toMillis(36_500);
    private static final String EXPECTED = "a duration such as 90, \"90s\", \"15m\", \"12h\", \"7 days\" or \"PT15M\"";
    private static final Map<String, Long> UNITS = Map.of(
                    "ms msec msecs millis millisecond milliseconds",
                    1L,
                    "s sec secs second seconds",
                    SECONDS.toMillis(1),
                    "m min mins minute minutes",
                    MINUTES.toMillis(1),
                    "h hr hrs hour hours",
                    HOURS.toMillis(1),
                    "d day days",
                    DAYS.toMillis(1),
                    "w wk wks week weeks",
                    DAYS.toMillis(7),
                    "y yr yrs year years",
                    DAYS.toMillis(365))
            .entrySet()
            .stream()
            .flatMap(unit -> Stream.of(unit.getKey().split(" ")).map(name -> Map.entry(name, unit.getValue())))
            .collect(Collectors.toUnmodifiableMap(Map.Entry::getKey, Map.Entry::getValue));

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
        if (text.isEmpty() || text.length() > LONGEST_TEXT) {
            throw malformed(text);
        }
        String plain = ISO_WEEKS_OR_YEARS.matcher(text).replaceFirst("$1");
        if (!plain.toUpperCase(Locale.ROOT).contains("P")) {
            return sumOfParts(plain);
        }
        try {
            Duration iso = Duration.parse(text);
            return BigDecimal.valueOf(iso.toMillis()).add(BigDecimal.valueOf(iso.toNanosPart() % 1_000_000, 6));
        } catch (DateTimeException | ArithmeticException e) {
            throw malformed(text);
        }
    }

    /** Each part has a smaller unit than the one before. A lone number is of seconds, and a lone word is one of it. */
    private static BigDecimal sumOfParts(String text) {
        Matcher part = PART.matcher(text);
        BigDecimal sum = BigDecimal.ZERO;
        long before = Long.MAX_VALUE;
        for (int at = 0; at < text.length(); at = part.end()) {
            boolean alone = part.region(at, text.length()).lookingAt() && at == 0 && part.end() == text.length();
            String word = alone && part.group(2).isEmpty() ? "s" : part.group(2);
            String count = requireNonNullElse(part.group(1), alone && word.length() > 2 ? "1" : "");
            if (word.equals("M")) {
                throw Problem.invalid(Problem.quote(text) + " could mean minutes or months: write m, or a number of d");
            }
            if (MONTHS.matcher(word).matches()) {
                throw Problem.invalid(
                        "cannot be " + Problem.quote(text) + ", since months differ in length: write a number of days");
            }
            long unit = UNITS.getOrDefault(word.toLowerCase(Locale.ROOT), before);
            if (unit >= before || count.isEmpty() || (!alone && !count.matches("[0-9.,]+"))) {
                throw malformed(text);
            }
            BigDecimal millis = Amounts.quantity(count, EXPECTED).multiply(BigDecimal.valueOf(unit));
            sum = alone ? millis : sum.add(millis);
            before = unit;
        }
        return sum;
    }

    private static Problem malformed(String text) {
        return Problem.invalid("must be " + EXPECTED + ", not " + Problem.quote(text));
    }

    private static long unit(String name) {
        return requireNonNull(UNITS.get(name.toLowerCase(Locale.ROOT)));
    }
}
