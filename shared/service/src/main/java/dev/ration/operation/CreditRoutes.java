package dev.ration.operation;

import dev.ration.admin.Credits;
import dev.ration.api.Reply;
import dev.ration.api.Request;
import dev.ration.audit.Audit;
import dev.ration.flow.Ids;
import dev.ration.flow.Time;
import dev.ration.problem.Problem;
import dev.ration.quota.account.CreditBalance;
import dev.ration.terms.Resource;
import dev.ration.terms.subject.Subject;
import dev.ration.value.Amounts;
import dev.ration.value.Durations;
import dev.ration.value.Names;
import dev.ration.value.Texts;
import dev.ration.wire.Fields;
import io.smallrye.mutiny.Uni;
import java.util.List;
import java.util.Map;
import java.util.random.RandomGenerator;

/** Gives, lists and voids credits. */
public record CreditRoutes(Credits credits, Time time, RandomGenerator random) {
    private static final List<String> FIELDS =
            List.of("subject", "resource", "amount", "validUntil", "validFor", "reason", "id");

    public Uni<Reply> give(Request request) {
        Fields fields = request.fields(FIELDS);
        Long until = fields.optional("validUntil", Texts::instantMillis);
        Long length = fields.optional("validFor", Durations::parseMillis);
        if (length != null && (until != null || length == 0)) {
            throw Problem.invalid("give validUntil (an instant), validFor (a duration above 0), or neither")
                    .at("validFor");
        }
        var order = new Credits.Order(
                fields.optional("id", Ids::parse, Ids.draw(random)),
                fields.required("subject", Subject::parse),
                request.scope().resource(fields.required("resource", Resource::parseName)),
                fields.required("amount", Amounts::parseSize),
                until != null ? until : length != null ? time.nowMillis() + length : Time.NEVER,
                until != null ? "until " + until : length != null ? "for " + length : "",
                fields.required("reason", Audit::parseReason));
        if (order.amount() == 0) {
            throw Problem.invalid("must be more than 0").at("amount");
        }
        return credits.give(request.actor(), order)
                .map(given -> Reply.json(given.repeat() ? 200 : 201, fields(given.balance())));
    }

    public Uni<Reply> list(Request request) {
        Fields query = request.query("subject", "resource");
        Subject subject = query.required("subject", Subject::parse);
        Names resources = request.scope().narrowedTo(query.optional("resource", Resource::parseName));
        return credits.live(subject)
                .map(live -> live.stream()
                        .filter(balance -> resources.includes(balance.credit().resource()))
                        .map(this::fields)
                        .toList())
                .map(listed -> Reply.json(200, Map.of("credits", listed)));
    }

    public Uni<Reply> end(Request request) {
        String id = request.id();
        Subject subject = request.query("subject").required("subject", Subject::parse);
        return credits.end(request.actor(), subject, id, request.scope().resources())
                .map(ended -> Reply.json(200, fields(ended)));
    }

    private Map<String, Object> fields(CreditBalance balance) {
        Map<String, Object> fields = Credits.fields(balance, time.nowMillis());
        fields.putIfAbsent("validUntil", null);
        return fields;
    }
}
