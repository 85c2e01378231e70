package dev.ration.quota;

import dev.ration.audit.Audit;
import dev.ration.terms.subject.Subject;
import java.util.HashMap;
import java.util.Map;

/** Sets a subject's usage. Its ancestors move by the difference; {@code silent} makes no notification. */
public record Correction(Subject subject, String resource, long used, String reason, boolean silent) {
    public Audit.Change change(long usedBefore, long fromCredit) {
        Map<String, Object> before =
                new HashMap<>(Map.of("subject", subject.name(), "resource", resource, "used", usedBefore));
        if (fromCredit != 0) {
            before.put("fromCredit", fromCredit);
        }
        return new Audit.Change(
                "correction",
                before,
                Map.of("subject", subject.name(), "resource", resource, "used", used, "reason", reason));
    }
}
