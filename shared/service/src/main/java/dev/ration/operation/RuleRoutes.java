package dev.ration.operation;

import com.fasterxml.jackson.databind.JsonNode;
import dev.ration.admin.Plans;
import dev.ration.api.Reply;
import dev.ration.api.Request;
import dev.ration.flow.Lists;
import dev.ration.flow.SharedRuns;
import dev.ration.rate.RateRule;
import dev.ration.rate.RateRules;
import dev.ration.rate.RuleScope;
import dev.ration.value.Names;
import dev.ration.wire.Fields;
import dev.ration.wire.RuleJson;
import io.smallrye.mutiny.Uni;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/** Lists, writes and deletes rate rules. */
public final class RuleRoutes {
    private final RateRules rules;
    private final Plans plans;

    /** A listing can take megabytes, so callers who ask for the same one at the same time share its bytes. */
    private final SharedRuns<List<?>, Reply> listings = new SharedRuns<>();

    public RuleRoutes(RateRules rules, Plans plans) {
        this.rules = rules;
        this.plans = plans;
    }

    public Uni<Reply> list(Request request) {
        Fields query = RateCalls.query(request, RuleJson.SCOPE);
        Map<String, String> wanted = filed(RuleJson.scope(query, query.optional("api", RuleScope::parseName, "")));
        wanted.keySet().removeIf(name -> Set.of("api", "by").contains(name) && !query.has(name));
        if (query.has("api")) {
            request.scope().api(query.required("api", RuleScope::parseName));
        }
        Names apis = request.scope().apis();
        Predicate<RateRule> asked = rule -> apis.includes(rule.scope().api())
                && filed(rule.scope()).entrySet().containsAll(wanted.entrySet());
        return listings.joinNext(
                List.of(wanted, apis),
                () -> rules.list().map(all -> Reply.listing("rules", Lists.filter(all, asked), RuleJson::write)));
    }

    public Uni<Reply> put(Request request) {
        JsonNode body = request.json();
        List<RateRule> given = Fields.oneOrMany(body, RuleJson::read);
        given.forEach(rule -> request.scope().api(rule.scope().api()));
        return plans.checkLimits(given, body.isArray(), rule -> rule.scope().plan())
                .chain(() -> rules.put(request.actor(), given))
                .map(stored -> Reply.oneOrMany(body, stored, RuleJson::write));
    }

    public Uni<Reply> delete(Request request) {
        Fields query = RateCalls.query(request, RuleJson.SCOPE);
        String api = request.scope().api(query.required("api", RuleScope::parseName));
        return rules.delete(request.actor(), RuleJson.scope(query, api))
                .map(deleted -> Reply.json(200, RuleJson.write(deleted)));
    }

    /** With its {@code by} spelt out, so that the default can be asked for too. */
    private static Map<String, String> filed(RuleScope scope) {
        Map<String, String> fields = scope.flat();
        fields.put("by", scope.by().toString());
        return fields;
    }
}
