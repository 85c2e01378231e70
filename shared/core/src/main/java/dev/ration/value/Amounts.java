package dev.ration.value;

import dev.ration.problem.Problem;
import java.math.BigDecimal;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Whole numbers of base units, read without rounding. */
public final class Amounts {
    /** The largest whole number that JSON clients and Lua keep exactly. */
    public static final long MAX = (1L << 53) - 1;

    /** Stands for no limit. It is above every amount, so comparisons need no special case. */
    public static final long UNLIMITED = Long.MAX_VALUE;

    private static final Pattern SIZE = Pattern.compile("(?i)(.*[0-9.])\\h*(?:([kmgtp])(i?)b|b|bytes?)");
    private static final Pattern NUMBER = Pattern.compile("[+-]?(\\d+\\.?\\d*|\\.\\d+)([eE][+-]?\\d{1,9})?");
    private static final int LONGEST = 64;

    private Amounts() {}

    public static long of(BigDecimal number) {
        if (number.signum() < 0 || number.compareTo(BigDecimal.valueOf(MAX)) > 0) {
            throw Problem.invalid("must be from 0 to " + MAX + ", not " + Problem.quote(number.toString()));
        }
        try {
            return number.longValueExact();
        } catch (ArithmeticException e) {
            throw Problem.invalid("must be a whole number of base units, not " + Problem.quote(number.toString()));
        }
    }

    public static long parse(String text) {
        return of(number(text, "a whole number"));
    }

    /** Reads an amount that may carry a unit: {@code 15 GB} is 15 x 10^9, and {@code 15GiB} is 15 x 2^30. */
    public static long parseSize(String text) {
        if (!isSize(text)) {
            return of(number(text, "a whole number, or a size such as \"15 GB\" or \"15 GiB\""));
        }
        Matcher size = SIZE.matcher(text.strip());
        BigDecimal scale = BigDecimal.ONE;
        if (size.matches() && size.group(2) != null) {
            int power = "kmgtp".indexOf(size.group(2).toLowerCase(Locale.ROOT)) + 1;
            scale = BigDecimal.valueOf(size.group(3).isEmpty() ? 1000 : 1024).pow(power);
        }
        return of(number(size.group(1), "a number before its unit").multiply(scale));
    }

    public static long parseLimit(String text) {
        return text.strip().equalsIgnoreCase("unlimited") ? UNLIMITED : parseSize(text);
    }

    public static boolean isSize(String text) {
        return text.length() <= LONGEST && SIZE.matcher(text.strip()).matches();
    }

    /** Adds two amounts, stopping at the largest one. No limit stays no limit. */
    public static long sum(long a, long b) {
        return a == UNLIMITED || b == UNLIMITED ? UNLIMITED : Math.min(MAX, a + b);
    }

    public static BigDecimal number(String text, String expected) {
        String digits = text.strip();
        if (digits.length() > LONGEST || !NUMBER.matcher(digits).matches()) {
            String hint = digits.contains(",") ? " (a comma could mark thousands or decimals: write 1500 or 1.5)" : "";
            throw Problem.invalid("must be " + expected + ", not " + Problem.quote(text) + hint);
        }
        return new BigDecimal(digits);
    }
}
