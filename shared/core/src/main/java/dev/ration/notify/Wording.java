package dev.ration.notify;

import dev.ration.policy.Resource;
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
            case RECOVERED -> "You are back within " + limit;
        };
    }

    public static String message(Notification news) {
        boolean resets = news.resetsAtMillis() != 0;
        boolean graceEndsFirst =
                news.graceEndsAtMillis() != 0 && (!resets || news.graceEndsAtMillis() < news.resetsAtMillis());
        String advice = switch (news.type()) {
            case THRESHOLD, RECOVERED -> "";
            case GRACE_STARTED ->
                graceEndsFirst ? " The grace period ends on " + when(news.graceEndsAtMillis()) + "." : "";
            case GRACE_ENDED -> " You cannot use more until you are back within the limit.";
        };
        String reset = resets ? " Your usage resets on " + when(news.resetsAtMillis()) + "." : "";
        return headline(news) + ". You have used " + usage(news) + "." + advice + reset;
    }

    private static String usage(Notification news) {
        if (news.limit() == Amounts.UNLIMITED) {
            return amount(news.used(), news.unit(), false) + ", and there is no limit";
        }
        // A limit that was set as 15 GiB reads as that, not as 16.1 GB.
        boolean binary = news.limit() > 0
                && news.limit() % 1024 == 0
                && BigDecimal.valueOf(news.limit()).stripTrailingZeros().precision() > 3;
        return amount(news.used(), news.unit(), binary) + " of " + amount(news.limit(), news.unit(), binary);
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
