package dev.ration.quota.report;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigDecimal;
import java.net.URLEncoder;
import java.util.HexFormat;

/** The orders of a report. A rank is a text that sorts the largest first, and equal ones by name. It is stored format. */
public enum Order {
    USED,
    SHARE;

    /** Comes after every rank. */
    static final String END = "~";

    /** Far more than a division can be off by. */
    private static final double ROUNDING = 1e-12;

    String rank(ReportRow row) {
        long size = this == USED ? row.used() : row.isLimited() ? size(row.fraction()) : 0;
        return digits(size) + URLEncoder.encode(row.subject().name(), UTF_8);
    }

    /** Where, by usage, those end who use more than this. */
    static String endOfUsedAbove(long used) {
        return digits(used);
    }

    /** Where, by share, those end who may have reached this percentage. */
    static String endOfShare(BigDecimal percent) {
        return digits(size(percent.doubleValue() / 100 * (1 - ROUNDING))) + END;
    }

    /** The bits of numbers that are not negative rise with them. 0 is left for accounts with no limit. */
    private static long size(double fraction) {
        return Double.doubleToLongBits(fraction) + 1;
    }

    private static String digits(long size) {
        return HexFormat.of().toHexDigits(Long.MAX_VALUE - size);
    }
}
