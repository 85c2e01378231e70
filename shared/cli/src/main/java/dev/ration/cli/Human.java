package dev.ration.cli;

import com.fasterxml.jackson.databind.JsonNode;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;

/** Values as people read them. */
final class Human {
    static final String NOTHING = "-";

    private static final List<String> UNITS = List.of("B", "kB", "MB", "GB", "TB", "PB");

    private Human() {}

    /** Bytes get a decimal unit and at most two decimals, rounded down so that almost full never reads as full. */
    static String amount(JsonNode amount, String unit) {
        if (!amount.isNumber()) {
            return amount.isTextual() ? amount.asText() : "unlimited";
        }
        if (!unit.equals("bytes")) {
            return String.format(Locale.ROOT, "%,d", amount.asLong());
        }
        int power = Math.min(UNITS.size() - 1, (amount.asText().length() - 1) / 3);
        BigDecimal scaled = amount.decimalValue().movePointLeft(3 * power).setScale(2, RoundingMode.DOWN);
        return scaled.stripTrailingZeros().toPlainString() + " " + UNITS.get(power);
    }

    /** The shortest spelling that reads back as exactly these bytes. */
    static Object exactSize(long bytes) {
        Object best = bytes;
        for (int power = 1; power < UNITS.size() && bytes > 0; power++) {
            for (boolean binary : List.of(true, false)) {
                long scale = BigInteger.valueOf(binary ? 1024 : 1000).pow(power).longValueExact();
                String unit = UNITS.get(power);
                String spelling = bytes / scale + " "
                        + (binary ? unit.toUpperCase(Locale.ROOT).replace("B", "iB") : unit);
                if (bytes % scale == 0
                        && (best instanceof Long
                                || spelling.length() <= best.toString().length())) {
                    best = spelling;
                }
            }
        }
        return best;
    }

    /** To the second, in UTC. */
    static String instant(JsonNode instant) {
        return instant.isTextual() ? instant.asText().replaceFirst("\\.\\d+", "") : NOTHING;
    }

    /** A sentence on how current a report is. */
    static String asOf(String instant) {
        return Instant.parse(instant).equals(Instant.EPOCH)
                ? "Accounts are still being indexed, and many may be missing."
                : "Usage is as of " + Instant.parse(instant).truncatedTo(ChronoUnit.SECONDS) + ".";
    }

    static String text(JsonNode value) {
        return value.isMissingNode() || value.isNull()
                ? NOTHING
                : value.isValueNode() ? value.asText() : value.toString();
    }

    /** Keeps other people's text from moving the cursor or turning the line around. */
    static String printable(String text) {
        return text.replaceAll("[\\p{Cc}\\u202A-\\u202E\\u2066-\\u2069]", "?");
    }
}
