package dev.ration.cli;

import dev.ration.problem.Problem;
import dev.ration.value.Amounts;
import dev.ration.value.Texts;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Reads numbers and dates as a spreadsheet writes them in any locale. What has two readings is never guessed. */
final class LocalFormats {
    private static final Pattern PLAIN = Pattern.compile("\\d{1,15}");
    private static final Pattern NUMBER =
            Pattern.compile("(\\d(?:[\\d.,'’\\h]{0,40}\\d)?)([eE][+-]?\\d{1,3})?\\h*(\\p{Alpha}*)");
    private static final Pattern EITHER_MARK = Pattern.compile("[1-9]\\d{0,2}[.,]\\d{3}");

    /** In threes, or as in India in twos before the last three. */
    private static final Pattern GROUPED =
            Pattern.compile("\\d+|[1-9]\\d{0,2}(\\D)(?:(?:\\d{3}\\1)*|(?:\\d\\d\\1)*)\\d{3}");

    private static final Pattern DATE = Pattern.compile(
            "(\\d{1,4})([./年년-])\\h?(\\d{1,2})[./月월-]\\h?(\\d{1,4})[.日일]?(?:[ T](?:0?0:00(?::00)?|12:00(?::00)?\\hAM))?");

    enum Order {
        DMY,
        MDY
    }

    enum Mark {
        POINT,
        COMMA
    }

    @Option(names = "--decimal-mark", paramLabel = "point|comma", description = "Settles numbers such as 1.500.")
    @Nullable
    Mark decimalMark;

    @Option(names = "--date-order", paramLabel = "dmy|mdy", description = "Settles dates such as 01/02/2027.")
    @Nullable
    Order dateOrder;

    /** {@code separator} is that of the file's columns. */
    long amount(String cell, boolean ofBytes, char separator) {
        if (PLAIN.matcher(cell).matches()) {
            return Long.parseLong(cell);
        }
        Matcher parts = NUMBER.matcher(cell);
        if (!parts.matches()) {
            throw notAnAmount(cell);
        }
        String unit = parts.group(3);
        String number = parts.group(2) == null
                ? withAPoint(parts.group(1), cell, separator == ',' && unit.isEmpty())
                : writtenOut(parts.group(1), parts.group(2), cell);
        // A further 0 says that the point marks no thousands.
        String text = (Amounts.mayMarkThousands(number) ? number + "0" : number) + (unit.isEmpty() ? "" : " " + unit);
        if (!ofBytes && Amounts.isSize(text)) {
            throw Problem.invalid("is not counted in bytes, so it cannot be " + Problem.quote(cell));
        }
        return Amounts.parseSize(text);
    }

    LocalDate date(String cell) {
        Matcher parts = DATE.matcher(cell);
        if (!parts.matches()) {
            return Texts.date(cell);
        }
        int first = Integer.parseInt(parts.group(1));
        int second = Integer.parseInt(parts.group(3));
        int last = Integer.parseInt(parts.group(4));
        try {
            if (parts.group(1).length() == 4) {
                return LocalDate.of(first, second, last);
            }
            if (parts.group(4).length() != 4) {
                throw Problem.invalid(Problem.quote(cell) + " needs a year of four digits, as in 2027-01-31");
            }
            return isDayFirst(cell, first, second, parts.group(2))
                    ? LocalDate.of(last, second, first)
                    : LocalDate.of(last, first, second);
        } catch (DateTimeException e) {
            throw Problem.invalid(Problem.quote(cell) + " is not a day of the calendar"
                    + (dateOrder == null ? "" : " in the order " + Texts.keyword(dateOrder)));
        }
    }

    private boolean isDayFirst(String cell, int first, int second, String between) {
        if (dateOrder != null) {
            return dateOrder == Order.DMY;
        }
        if (first <= 12 && second <= 12 && first != second && !between.equals(".")) {
            throw Problem.invalid(Problem.quote(cell)
                    + " could start with the day or with the month; pass --date-order dmy or --date-order mdy");
        }
        return second <= 12;
    }

    /** Before an exponent nothing marks thousands. */
    private static String writtenOut(String digits, String exponent, String cell) {
        if (!digits.matches("\\d+([.,]\\d+)?")) {
            throw notAnAmount(cell);
        }
        var number = new BigDecimal(digits.replace(',', '.') + exponent);
        if (number.scale() < 0 && number.signum() > 0) {
            throw Problem.invalid(cell + " is how a spreadsheet shortens a long number, so digits may be lost;"
                    + " format the column as a number, and save the file again");
        }
        return number.toPlainString();
    }

    private String withAPoint(String digits, String cell, boolean commaMarksThousands) {
        int point = decimalPlace(digits, cell, commaMarksThousands);
        String whole = point < 0 ? digits : digits.substring(0, point);
        String fraction = point < 0 ? "" : digits.substring(point + 1);
        if (!GROUPED.matcher(whole).matches() || !fraction.matches("\\d*")) {
            throw notAnAmount(cell);
        }
        return whole.replaceAll("\\D", "") + (fraction.isEmpty() ? "" : "." + fraction);
    }

    /** Excel parts columns by commas only where its decimal mark is a point. */
    private int decimalPlace(String digits, String cell, boolean commaMarksThousands) {
        if (decimalMark != null) {
            return digits.indexOf(decimalMark == Mark.POINT ? '.' : ',');
        }
        int last = Math.max(digits.lastIndexOf('.'), digits.lastIndexOf(','));
        if (!EITHER_MARK.matcher(digits).matches()) {
            return last >= 0 && digits.indexOf(digits.charAt(last)) == last ? last : -1;
        }
        if (commaMarksThousands && digits.charAt(last) == ',') {
            return -1;
        }
        throw Problem.invalid("the " + (digits.charAt(last) == ',' ? "comma" : "point") + " in " + Problem.quote(cell)
                + " could mark thousands or decimals; pass --decimal-mark point or --decimal-mark comma");
    }

    private static Problem notAnAmount(String cell) {
        return Problem.invalid(
                "must be a whole number from 0 up, or a size such as \"15 GB\", not " + Problem.quote(cell));
    }
}
