package dev.ration.operation;

import dev.ration.api.Handler;
import dev.ration.api.Reply;
import dev.ration.api.Request;
import dev.ration.audit.Audit;
import dev.ration.terms.Window;
import dev.ration.terms.subject.Subject;
import dev.ration.value.Texts;
import dev.ration.wire.Fields;
import io.smallrye.mutiny.Uni;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Lists who changed what, newest first. */
public record AuditTrail(Audit audit) implements Handler {
    private static final int PAGE = 100;

    @Override
    public Uni<Reply> handle(Request request) {
        Fields query = request.query("subject", "kind", "actor", "from", "to", "next");
        Window span = Instants.span(query);
        String kind = query.optional("kind", text -> Texts.plain(text.strip(), 64));
        String actor = query.optional("actor", text -> Texts.plain(text, 2048));
        var filter = new Audit.Filter(
                query.optional("subject", Subject::parse),
                span.startMillis(),
                span.endMillis(),
                entry -> request.scope().sees(entry.change())
                        && (kind == null || kind.equalsIgnoreCase(entry.change().kind()))
                        && (actor == null || actor.equals(entry.actor())));
        return audit.find(filter, Paging.next(query), PAGE)
                .map(listing -> Reply.listing("audit", listing, AuditTrail::json));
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
