package dev.ration.benchmark;

import dev.ration.testkit.RationServer;
import dev.ration.testkit.RedisServer;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What the stores have been asked to do so far, by the server's metrics and Redis's own count. */
record Spend(double reads, double writes, double readUnits, double writeUnits, double scripts) {
    static final String HEADING =
            "Table reads | Table writes | Read units | Write units | Redis scripts | Table $ per million";
    static final String RULE = "--: | --: | --: | --: | --: | --:";

    /** DynamoDB on demand, for each million units. */
    private static final double READ_DOLLARS = 0.125;

    private static final double WRITE_DOLLARS = 0.625;

    static Spend of(RationServer ration, RedisServer redis) {
        String metrics = ration.caller(null).get("/q/metrics").text();
        return new Spend(
                figure(metrics, "table_calls_total\\{kind=\"read\",?} "),
                figure(metrics, "table_calls_total\\{kind=\"write\",?} "),
                figure(metrics, "table_units_total\\{kind=\"read\",?} "),
                figure(metrics, "table_units_total\\{kind=\"write\",?} "),
                figure(redis.cli("INFO", "commandstats"), "cmdstat_evalsha:calls="));
    }

    /** Cells of a table: what was spent since an earlier reading, for each operation. */
    String each(Spend before, double operations) {
        double read = (readUnits - before.readUnits) / operations;
        double written = (writeUnits - before.writeUnits) / operations;
        return String.format(
                Locale.ROOT,
                "%.2f | %.2f | %.2f | %.2f | %.2f | %.2f",
                (reads - before.reads) / operations,
                (writes - before.writes) / operations,
                read,
                written,
                (scripts - before.scripts) / operations,
                read * READ_DOLLARS + written * WRITE_DOLLARS);
    }

    private static double figure(String text, String before) {
        Matcher found = Pattern.compile(before + "([0-9.E]+)").matcher(text);
        return found.find() ? Double.parseDouble(found.group(1)) : 0;
    }
}
