package dev.ration.wire;

import com.fasterxml.jackson.databind.JsonNode;
import dev.ration.envoy.Domain;
import dev.ration.envoy.DomainLimit;
import dev.ration.envoy.EnvoyAnswer;
import dev.ration.envoy.EnvoyCall;
import dev.ration.envoy.Unit;
import dev.ration.flow.Lists;
import dev.ration.problem.Problem;
import dev.ration.value.Amounts;
import dev.ration.value.Texts;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Envoy's call and its answer in proto3's JSON, where a field has two spellings and one at its default is left out. */
public final class EnvoyJson {
    private static final List<String> CALL = List.of("domain", "descriptors", "hitsAddend", "hits_addend");
    private static final List<String> DESCRIPTOR =
            List.of("entries", "limit", "hitsAddend", "hits_addend", "isNegativeHits", "is_negative_hits");
    private static final List<String> OVERRIDE = List.of("unit", "requestsPerUnit", "requests_per_unit");

    private EnvoyJson() {}

    public static EnvoyCall read(JsonNode body) {
        Fields fields = Fields.of(body, "", CALL);
        return new EnvoyCall(
                fields.required("domain", Domain::parseName),
                fields.list("descriptors", EnvoyCall.MOST_DESCRIPTORS, EnvoyJson::descriptor),
                fields.optional(spelling(fields, "hitsAddend", "hits_addend"), DomainJson::figure, 0L));
    }

    public static Map<String, Object> write(EnvoyAnswer answer) {
        Map<String, Object> fields = new LinkedHashMap<>();
        fields.put("overallCode", code(answer.over()));
        fields.put("statuses", Lists.map(answer.statuses(), EnvoyJson::status));
        if (!answer.metadata().isEmpty()) {
            fields.put("dynamicMetadata", Map.of("metadata", answer.metadata()));
        }
        return fields;
    }

    private static EnvoyCall.Asked descriptor(JsonNode node, String path) {
        Fields fields = Fields.of(node, path, DESCRIPTOR);
        return new EnvoyCall.Asked(
                fields.has("entries") ? fields.list("entries", Json.LONGEST_ARRAY, EnvoyJson::entry) : List.of(),
                fields.has("limit") ? override(node.path("limit"), fields.pathOf("limit")) : null,
                fields.optional(spelling(fields, "hitsAddend", "hits_addend"), Amounts::parse),
                fields.flag(spelling(fields, "isNegativeHits", "is_negative_hits")));
    }

    private static EnvoyCall.Entry entry(JsonNode node, String path) {
        Fields fields = Fields.of(node, path, List.of("key", "value"));
        return new EnvoyCall.Entry(
                fields.optional("key", text -> text, ""), fields.optional("value", text -> text, ""));
    }

    private static DomainLimit override(JsonNode node, String path) {
        Fields fields = Fields.of(node, path, OVERRIDE);
        return DomainLimit.override(
                fields.optional(spelling(fields, "requestsPerUnit", "requests_per_unit"), DomainJson::figure, 0L),
                fields.required(
                        "unit",
                        text -> text.matches("\\d")
                                ? Unit.numbered(Long.parseLong(text))
                                : Texts.keyword(Unit.values(), text)));
    }

    private static String spelling(Fields fields, String usual, String other) {
        if (fields.has(usual) && fields.has(other)) {
            throw Problem.invalid("is given twice, also as " + other).at(fields.pathOf(usual));
        }
        return fields.has(other) ? other : usual;
    }

    private static Map<String, Object> status(EnvoyAnswer.Status status) {
        Map<String, Object> fields = new LinkedHashMap<>();
        fields.put("code", code(status.over()));
        fields.put("limitRemaining", status.remaining());
        DomainLimit.Rate rate = status.rate();
        if (rate != null) {
            Map<String, Object> limit = new LinkedHashMap<>();
            limit.put("name", status.name());
            limit.put("requestsPerUnit", rate.limit().limit());
            limit.put("unit", rate.unit().name());
            fields.put("currentLimit", withoutDefaults(limit));
            fields.put("durationUntilReset", status.resetSeconds() + "s");
        }
        return withoutDefaults(fields);
    }

    private static Map<String, Object> withoutDefaults(Map<String, Object> fields) {
        fields.values().removeAll(List.of("", 0L));
        return fields;
    }

    private static String code(boolean over) {
        return over ? "OVER_LIMIT" : "OK";
    }
}
