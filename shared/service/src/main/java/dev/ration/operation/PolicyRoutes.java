package dev.ration.operation;

import com.fasterxml.jackson.databind.JsonNode;
import dev.ration.admin.Plans;
import dev.ration.admin.Policies;
import dev.ration.api.Reply;
import dev.ration.api.Request;
import dev.ration.table.Table;
import dev.ration.table.Versions;
import dev.ration.terms.PolicyDraft;
import dev.ration.terms.Resource;
import dev.ration.terms.Scope;
import dev.ration.value.Names;
import dev.ration.wire.Fields;
import dev.ration.wire.PolicyJson;
import dev.ration.wire.ReportJson;
import io.smallrye.mutiny.Uni;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Writes, lists and deletes policies. */
public record PolicyRoutes(Policies policies, Plans plans) {
    public Uni<Reply> put(Request request) {
        boolean preview = request.query("preview").flag("preview");
        JsonNode body = request.json();
        List<PolicyDraft> drafts = Fields.oneOrMany(body, PolicyJson::read);
        drafts.forEach(draft -> request.scope().resource(draft.policy().scope().resource()));
        return plans.checkLimits(
                        drafts, body.isArray(), draft -> draft.policy().scope().plan())
                .chain(() -> preview
                        ? policies.previewPut(drafts)
                                .map(found -> Reply.json(200, ReportJson.write(found, drafts.size())))
                        : policies.put(request.actor(), drafts)
                                .map(stored -> Reply.oneOrMany(body, stored, PolicyRoutes::json)));
    }

    public Uni<Reply> list(Request request) {
        Fields query = request.query("resource", "next");
        Names resources = request.scope().narrowedTo(query.optional("resource", Resource::parseName));
        return policies.list(resources, Paging.next(query), Table.PAGE)
                .map(listing -> Reply.listing("policies", listing, PolicyRoutes::json));
    }

    public Uni<Reply> delete(Request request) {
        Fields query = request.query(
                Stream.concat(PolicyJson.SCOPE.stream(), Stream.of("preview")).toArray(String[]::new));
        Scope scope = PolicyJson.scope(query);
        request.scope().resource(scope.resource());
        return query.flag("preview")
                ? policies.previewDelete(scope).map(found -> Reply.json(200, ReportJson.write(found, 1)))
                : policies.delete(request.actor(), scope).map(deleted -> Reply.json(200, json(deleted)));
    }

    private static Object json(Policies.Stored stored) {
        Map<String, Object> fields = PolicyJson.write(stored.policy(), stored.resource());
        fields.put(Versions.ATTRIBUTE, stored.version());
        return fields;
    }
}
