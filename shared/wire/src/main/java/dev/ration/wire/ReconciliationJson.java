package dev.ration.wire;

import dev.ration.reconcile.Drift;
import dev.ration.reconcile.Runs;
import dev.ration.value.Texts;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The report of a reconciliation. */
public final class ReconciliationJson {
    private ReconciliationJson() {}

    public static Map<String, @Nullable Object> run(Runs.Summary run) {
        Map<String, @Nullable Object> fields = new LinkedHashMap<>();
        fields.put("status", Texts.keyword(run.state()));
        fields.put("dryRun", run.dryRun());
        fields.put("silent", run.silent());
        fields.put("startedAt", Texts.instant(run.startedAtMillis()));
        fields.put("endedAt", NotificationJson.instantIfSet(run.endedAtMillis()));
        fields.put("nextSightingAt", NotificationJson.instantIfSet(run.nextSightingAtMillis()));
        fields.put("counts", run.counts());
        fields.put("detail", run.detail());
        return fields;
    }

    public static Map<String, Object> drift(Drift drift) {
        Map<String, Object> fields = new LinkedHashMap<>();
        fields.put("subject", drift.account().subject().name());
        fields.put("resource", drift.account().resource());
        fields.put("status", drift.pending() ? "pending" : "corrected");
        fields.put("used", drift.sighting().own());
        fields.put("source", drift.sighting().source());
        fields.put("difference", drift.sighting().difference());
        fields.put("corrected", drift.corrected());
        fields.put("seenAt", Texts.instant(drift.sighting().atMillis()));
        return fields;
    }
}
