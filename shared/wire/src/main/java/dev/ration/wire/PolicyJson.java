package dev.ration.wire;

import com.fasterxml.jackson.databind.JsonNode;
import dev.ration.problem.Problem;
import dev.ration.table.Versions;
import dev.ration.terms.Ceiling;
import dev.ration.terms.Period;
import dev.ration.terms.Policy;
import dev.ration.terms.PolicyDraft;
import dev.ration.terms.Resource;
import dev.ration.terms.Scope;
import dev.ration.terms.subject.Subject;
import dev.ration.value.Amounts;
import dev.ration.value.Durations;
import dev.ration.value.Texts;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Policies as callers write and read them. */
public final class PolicyJson {
    public static final List<String> SCOPE = List.of("resource", "subjectType", "plan", "subject");

    private static final List<String> FIELDS = Stream.concat(
                    SCOPE.stream(),
                    Stream.of(
                            "limit",
                            "window",
                            "timeZone",
                            "counting",
                            "unit",
                            "mode",
                            "grace",
                            "ceiling",
                            "thresholds",
                            "shadow",
                            Versions.ATTRIBUTE))
            .toList();
    private static final int MOST_THRESHOLDS = 10;

    private PolicyJson() {}

    public static PolicyDraft read(JsonNode node, String path) {
        Fields fields = Fields.of(node, path, FIELDS);
        long limit = fields.required("limit", Amounts::parseLimit);
        Scope scope = scope(fields);
        var policy = new Policy(scope, limit, given(fields, scope, limit), fields.flag("shadow"));
        return new PolicyDraft(
                scope.isWidest() ? policy.withDefaults() : policy,
                fields.optional("window", Period::parse),
                fields.optional("counting", text -> Texts.keyword(Resource.Counting.values(), text)),
                fields.optional("unit", text -> Texts.keyword(Resource.Unit.values(), text)),
                fields.required("limit", Amounts::isSize),
                fields.amount(Versions.ATTRIBUTE, Versions.ANY),
                path);
    }

    public static Scope scope(Fields fields) {
        return fields.build(() -> new Scope(
                fields.required("resource", Resource::parseName),
                fields.optional("subjectType", Subject::parseType),
                fields.optional("plan", Subject::parsePlan),
                fields.optional("subject", Subject::parse)));
    }

    /** In a form that reads back as the same policy, so what it inherits stays left out. */
    public static Map<String, Object> write(Policy policy, Resource resource) {
        Map<String, Object> fields = policy.fields(resource);
        fields.replace("thresholds", policy.thresholds());
        return fields;
    }

    private static Policy.Given given(Fields fields, Scope scope, long limit) {
        Policy.Mode mode = fields.optional("mode", text -> Texts.keyword(Policy.Mode.values(), text));
        if (fields.has("ceiling") && (mode == null ? scope.isWidest() : mode == Policy.Mode.HARD)) {
            throw Problem.invalid("is only for mode soft").at(fields.pathOf("ceiling"));
        }
        Ceiling ceiling = fields.optional("ceiling", Ceiling::parse);
        if (ceiling != null && !ceiling.percent() && ceiling.value().longValueExact() < limit) {
            throw Problem.invalid("is below the limit; for a percentage write it as \"110%\"")
                    .at(fields.pathOf("ceiling"));
        }
        return new Policy.Given(
                fields.optional("timeZone", PolicyJson::zone),
                mode,
                ceiling,
                fields.optional("grace", Durations::parseMillis),
                fields.has("thresholds") ? thresholds(fields) : null);
    }

    private static List<Integer> thresholds(Fields fields) {
        List<Integer> listed = fields.list(
                "thresholds", MOST_THRESHOLDS, (entry, at) -> Fields.scalar(entry, at, PolicyJson::threshold));
        return listed.stream().distinct().sorted().toList();
    }

    private static int threshold(String text) {
        BigDecimal percent = Amounts.quantity(text.strip().replaceFirst("%$", ""), "a percentage");
        if (percent.compareTo(BigDecimal.ONE) < 0
                || percent.compareTo(BigDecimal.valueOf(1000)) > 0
                || percent.stripTrailingZeros().scale() > 0) {
            throw Problem.invalid("must be a whole percentage from 1 to 1000, not " + Problem.quote(text));
        }
        return percent.intValueExact();
    }

    private static ZoneId zone(String text) {
        String name = text.strip();
        try {
            return ZoneId.of(ZoneId.getAvailableZoneIds().stream()
                    .filter(name::equalsIgnoreCase)
                    .findAny()
                    .orElse(name));
        } catch (DateTimeException e) {
            throw Problem.invalid("must be a zone such as \"UTC\" or \"America/New_York\", not " + Problem.quote(text));
        }
    }
}
