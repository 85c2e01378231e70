package dev.ration.operation;

import dev.ration.api.Handler;
import dev.ration.api.Reply;
import dev.ration.api.Request;
import dev.ration.audit.Audit;
import dev.ration.terms.subject.Subject;
import dev.ration.value.Texts;
import dev.ration.wire.Fields;
import io.smallrye.mutiny.Uni;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Lists who changed what, newest first. */
public final class AuditTrail implements Handler {
    private static final int PAGE = 100;

    private final Audit audit;

    public AuditTrail(Audit audit) {
        this.audit = audit;
    }

    @Override
    public Uni<Reply> handle(Request request) {
        Fields query = request.query("subject", "next");
        return audit.list(query.optional("subject", Subject::parse), query.optional("next", token -> token), PAGE)
                .map(listing -> Reply.listing(
                        "audit", listing.only(entry -> request.scope().sees(entry.change())), AuditTrail::json));
    }

    private static Object json(Audit.Entry entry) {
        Audit.Change change = entry.change();
        Map<String, @Nullable Object> fields = new LinkedHashMap<>();
        fields.put("id", entry.id());
        fields.put("at", Texts.instant(entry.atMillis()));
        fields.put("actor", entry.actor());
        fields.put("kind", change.kind());
        fields.put(
                "action", change.before().isEmpty() ? "created" : change.after().isEmpty() ? "deleted" : "changed");
        fields.put("confirmed", entry.confirmed());
        fields.put("before", change.before().isEmpty() ? null : change.before());
        fields.put("after", change.after().isEmpty() ? null : change.after());
        return fields;
    }
}
