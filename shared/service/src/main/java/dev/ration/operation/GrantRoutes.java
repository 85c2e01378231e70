package dev.ration.operation;

import dev.ration.admin.Grants;
import dev.ration.api.Reply;
import dev.ration.api.Request;
import dev.ration.audit.Audit;
import dev.ration.flow.Ids;
import dev.ration.flow.Time;
import dev.ration.problem.Problem;
import dev.ration.terms.Grant;
import dev.ration.terms.Resource;
import dev.ration.terms.subject.Subject;
import dev.ration.value.Amounts;
import dev.ration.value.Durations;
import dev.ration.value.Texts;
import dev.ration.wire.Fields;
import io.smallrye.mutiny.Uni;
import java.util.List;
import java.util.Map;
import java.util.random.RandomGenerator;

/** Gives, lists and revokes grants. */
public record GrantRoutes(Grants grants, Time time, RandomGenerator random) {
    private static final List<String> FIELDS =
            List.of("subject", "resource", "amount", "validUntil", "validFor", "reason", "id");

    public Uni<Reply> give(Request request) {
        Fields fields = request.fields(FIELDS);
        Long until = fields.optional("validUntil", Texts::instantMillis);
        long length = fields.optional("validFor", Durations::parseMillis, 0L);
        if (fields.has("validUntil") ? fields.has("validFor") : length == 0) {
            throw Problem.invalid("give either validUntil (an instant) or validFor (a duration above 0)")
                    .at("validFor");
        }
        var grant = new Grant(
                fields.optional("id", Ids::parse, Ids.draw(random)),
                fields.required("subject", Subject::parse),
                request.scope().resource(fields.required("resource", Resource::parseName)),
                fields.required("amount", Amounts::parseSize),
                until != null ? until : time.nowMillis() + length,
                fields.required("reason", Audit::parseReason));
        return grants.give(request.actor(), grant, until != null ? "until " + until : "for " + length)
                .map(given ->
                        Reply.json(given.repeat() ? 200 : 201, given.grant().fields()));
    }

    public Uni<Reply> list(Request request) {
        return grants.live(request.query("subject").required("subject", Subject::parse))
                .map(live -> Reply.json(
                        200,
                        Map.of(
                                "grants",
                                live.stream()
                                        .filter(grant ->
                                                request.scope().resources().includes(grant.resource()))
                                        .map(Grant::fields)
                                        .toList())));
    }

    public Uni<Reply> revoke(Request request) {
        return grants.revoke(
                        request.actor(),
                        request.id(),
                        request.query("subject").optional("subject", Subject::parse),
                        request.scope().resources())
                .map(ended -> Reply.json(200, ended.fields()));
    }
}
