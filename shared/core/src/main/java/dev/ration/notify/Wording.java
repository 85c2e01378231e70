package dev.ration.notify;

import dev.ration.terms.Resource;
import dev.ration.value.Amounts;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;

/** A notification in words that a customer understands. */
public final class Wording {
    private static final DateTimeFormatter WHEN = DateTimeFormatter.ofPattern(
                    "d MMMM uuuu 'at' HH:mm 'UTC'", Locale.ENGLISH)
            .withZone(ZoneOffset.UTC);

    private static final String REFUSED = " You cannot use more until you are back within the limit.";

    private Wording() {}

    public static String headline(Notification news) {
        String limit = "your " + news.resource() + " limit";
        return switch (news.type()) {
            case THRESHOLD ->
                news.threshold() == 100
                        ? "You have reached " + limit
                        : "You have reached " + news.threshold() + "% of " + limit;
            case GRACE_STARTED -> "You are over " + limit;
            case GRACE_ENDED -> "The grace period for " + limit + " has ended";
            case RECOVERED ->
                news.used() > news.limit()
                        ? "Your " + news.resource() + " credit lets you go on past " + limit
                        : "You are back within " + limit;
            case CREDIT_LOW -> "Your " + news.resource() + " credit is running low";
            case CREDIT_SPENT -> "Your " + news.resource() + " credit is spent";
        };
    }

    public static String message(Notification news) {
        boolean resets = news.resetsAtMillis() != 0;

        String advice = switch (news.type()) {
            case THRESHOLD, RECOVERED, CREDIT_LOW ->
                news.credit() == 0
                        ? ""
                        : " You have " + amount(news.credit(), news.unit(), isBinary(news.limit()))
                                + " of credit left.";
            case CREDIT_SPENT -> "";
            case GRACE_STARTED -> duringGrace(news);
            case GRACE_ENDED -> REFUSED;
        };
        String reset = resets ? " Your usage resets on " + when(news.resetsAtMillis()) + "." : "";
        boolean ofCredit = news.type() == Notification.Type.CREDIT_LOW || news.type() == Notification.Type.CREDIT_SPENT;
        return headline(news) + "." + (ofCredit ? "" : " You have used " + usage(news) + ".") + advice + reset;
    }

    /** What is refused now, and what changes when grace ends, unless a reset comes first. */
    private static String duringGrace(Notification news) {
        boolean ends = news.graceEndsAtMillis() != 0
                && (news.resetsAtMillis() == 0 || news.graceEndsAtMillis() < news.resetsAtMillis());
        if (news.used() >= news.ceiling()) {
            return REFUSED
                    + (ends
                            ? " If you are still over it on " + when(news.graceEndsAtMillis())
                                    + ", you will get a final notice."
                            : "");
        }
        String room = " You can go on up to " + amount(news.ceiling(), news.unit(), isBinary(news.limit()));
        return ends
                ? room + " until the grace period ends on " + when(news.graceEndsAtMillis())
                        + ". From then on you cannot use more until you are back within the limit."
                : room + ".";
    }

    private static String usage(Notification news) {
        if (news.limit() == Amounts.UNLIMITED) {
            return amount(news.used(), news.unit(), false) + ", and there is no limit";
        }
        boolean binary = isBinary(news.limit());
        return amount(news.used(), news.unit(), binary) + " of " + amount(news.limit(), news.unit(), binary);
    }

    /** A limit that was set as 15 GiB reads as that, not as 16.1 GB. */
    private static boolean isBinary(long limit) {
        return limit > 0
                && limit % 1024 == 0
                && BigDecimal.valueOf(limit).stripTrailingZeros().precision() > 3;
    }

    /** Sizes are rounded down to three digits, so that usage under a limit never reads as more than it. */
    private static String amount(long amount, Resource.Unit unit, boolean binary) {
        if (unit == Resource.Unit.COUNT) {
            return String.format(Locale.ROOT, "%,d", amount);
        }
        BigDecimal step = BigDecimal.valueOf(binary ? 1024 : 1000);
        BigDecimal size = BigDecimal.valueOf(amount);
        int power = 0;
        for (; size.compareTo(step) >= 0; power++) {
            size = size.divide(step);
        }
        if (power == 0) {
            return amount + (amount == 1 ? " byte" : " bytes");
        }
        int decimals = Math.max(0, 3 - size.toBigInteger().toString().length());
        return size.setScale(decimals, RoundingMode.DOWN).stripTrailingZeros().toPlainString() + " "
                + "KMGTPE".charAt(power - 1) + (binary ? "iB" : "B");
    }

    private static String when(long millis) {
        return WHEN.format(Instant.ofEpochMilli(millis));
    }
}
