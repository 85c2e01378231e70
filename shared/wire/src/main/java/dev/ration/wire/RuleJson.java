package dev.ration.wire;

import com.fasterxml.jackson.databind.JsonNode;
import dev.ration.flow.Lists;
import dev.ration.problem.Problem;
import dev.ration.rate.By;
import dev.ration.rate.Limit;
import dev.ration.rate.RateRule;
import dev.ration.rate.RuleScope;
import dev.ration.table.Versions;
import dev.ration.terms.subject.Subject;
import dev.ration.value.Amounts;
import dev.ration.value.Network;
import dev.ration.value.Texts;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Rate rules as callers write and read them. */
public final class RuleJson {
    public static final List<String> SCOPE = List.of("api", "by", "user", "subject", "plan", "ip", "labels");

    private static final List<String> FIELDS = Stream.concat(
                    SCOPE.stream(), Stream.of("limits", "pooled", "shadow", Versions.ATTRIBUTE))
            .toList();
    private static final List<String> LIMIT = List.of("limit", "per", "algorithm", "name", "burst", "counts");

    private RuleJson() {}

    public static RateRule read(JsonNode node, String path) {
        Fields fields = Fields.of(node, path, FIELDS);
        RuleScope scope = scope(fields, fields.required("api", RuleScope::parseName));
        fields.optional("user", RuleJson::mustNotBeASubject);
        Set<String> names = new HashSet<>();
        List<Limit> limits = fields.list("limits", RateRule.MOST_LIMITS, (entry, at) -> limit(entry, at, names));
        boolean pooled = fields.flag("pooled");
        return fields.build(() -> new RateRule(scope, limits, pooled, fields.flag("shadow")))
                .withVersion(fields.amount(Versions.ATTRIBUTE, Versions.ANY));
    }

    public static RuleScope scope(Fields fields, String api) {
        By by = fields.optional("by", By::parse, By.CALLER);
        Subject subject = subject(
                fields, fields.optional("user", RuleScope::parseName), fields.optional("subject", Subject::parse));
        String plan = fields.optional("plan", Subject::parsePlan);
        Network ip = fields.optional("ip", Network::parse);
        Map<String, String> labels = LabelsJson.read(fields, false);
        return fields.build(() -> new RuleScope(api, by, subject, plan, ip, labels));
    }

    /** {@code user: ana} means {@code subject: user:ana}. */
    public static @Nullable Subject subject(Fields fields, @Nullable String user, @Nullable Subject subject) {
        if (user != null && subject != null) {
            throw Problem.invalid("cannot be given with user, which is short for it")
                    .at(fields.pathOf("subject"));
        }
        return user != null ? RuleScope.user(user) : subject;
    }

    /** In a form that reads back as the same rule. */
    public static Map<String, Object> write(RateRule rule) {
        Map<String, Object> fields = rule.scope().fields();
        fields.put("limits", Lists.map(rule.limits(), Limit::fields));
        if (rule.pooled()) {
            fields.put("pooled", true);
        }
        fields.put("shadow", rule.shadow());
        if (rule.version() != Versions.ANY) {
            fields.put(Versions.ATTRIBUTE, rule.version());
        }
        return fields;
    }

    /** Such a rule would never match. One that is stored can still be listed and deleted. */
    private static String mustNotBeASubject(String user) {
        String id = user.replaceFirst("(?i)^user:", "");
        if (!id.equals(user)) {
            throw Problem.invalid("is the user's id without its type: write " + Problem.quote(id));
        }
        return user;
    }

    /** A limit with no name is named after its period, and numbered if that name is taken. */
    private static Limit limit(JsonNode node, String path, Set<String> taken) {
        Fields fields = Fields.of(node, path, LIMIT);
        long limit = fields.required("limit", Amounts::parseLimit);
        Limit.Algorithm algorithm = fields.optional(
                "algorithm", text -> Texts.keyword(Limit.Algorithm.values(), text), Limit.Algorithm.SLIDING_WINDOW);
        boolean concurrency = algorithm == Limit.Algorithm.CONCURRENCY;
        for (String name : List.of("per", "counts")) {
            if (concurrency && fields.has(name)) {
                throw Problem.invalid("is not for the algorithm concurrency, which counts open reservations")
                        .at(fields.pathOf(name));
            }
        }
        long per = concurrency || (limit == Amounts.UNLIMITED && !fields.has("per"))
                ? 0
                : fields.required("per", Limit::parsePer);
        String usual = concurrency ? "concurrency" : per == 0 ? "unlimited" : Limit.usualName(per);
        String name = fields.optional(
                "name", Limit::parseName, taken.contains(usual) ? usual + "-" + (taken.size() + 1) : usual);
        taken.add(name);
        return fields.build(() -> new Limit(
                name,
                limit,
                per,
                algorithm,
                fields.optional("burst", Amounts::parseSize, limit),
                fields.optional(
                        "counts",
                        text -> Texts.keyword(Limit.Counts.values(), text),
                        concurrency ? Limit.Counts.REQUESTS : Limit.Counts.COST)));
    }
}
