package dev.ration.wire;

import dev.ration.admin.Previews;
import dev.ration.quota.report.ReportRow;
import dev.ration.value.Texts;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The accounts of a report or a preview. */
public final class ReportJson {
    /** Of the CSV. A fraction would depend on the spreadsheet's locale, so the share is left out. */
    public static final List<String> COLUMNS =
            List.of("subject", "used", "limit", "windowStart", "windowEnd", "fromCredit");

    /** So many of the accounts that would be over are listed. */
    private static final int PREVIEWED = 100;

    private ReportJson() {}

    public static Map<String, @Nullable Object> write(ReportRow row) {
        Map<String, @Nullable Object> fields = new LinkedHashMap<>();
        fields.put("subject", row.subject().name());
        fields.put("parent", row.parent() == null ? null : row.parent().name());
        fields.put("used", row.used());
        fields.put("fromCredit", row.fromCredit());
        fields.put("limit", row.isLimited() ? row.limit() : null);
        fields.put("share", row.share());
        if (row.window().ends()) {
            fields.put("windowStart", Texts.instant(row.window().startMillis()));
            fields.put("windowEnd", Texts.instant(row.window().endMillis()));
        }
        return fields;
    }

    /** For a request that had so many entries. */
    public static Map<String, Object> write(Previews.Preview preview, int entries) {
        List<Integer> each = new ArrayList<>(Collections.nCopies(entries, 0));
        preview.over().forEach(over -> each.set(over.cause(), each.get(over.cause()) + 1));
        Map<String, Object> fields = new LinkedHashMap<>();
        fields.put("wouldBeOver", preview.over().size());
        fields.put("each", each);
        fields.put("more", preview.more());
        fields.put("asOf", Texts.instant(preview.asOfMillis()));
        fields.put(
                "accounts",
                preview.over().stream().limit(PREVIEWED).map(ReportJson::write).toList());
        return fields;
    }

    private static Map<String, @Nullable Object> write(Previews.Over over) {
        Map<String, @Nullable Object> fields = write(over.row());
        fields.put("resource", over.resource());
        return fields;
    }
}
