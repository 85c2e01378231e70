package dev.ration.cli;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.ration.rate.Labels;
import dev.ration.table.Versions;
import dev.ration.wire.DomainJson;
import dev.ration.wire.LimitsFile;
import dev.ration.wire.PolicyJson;
import dev.ration.wire.Route;
import dev.ration.wire.RuleJson;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The parts of a limits file, and where each lives in the API. */
enum Section {
    POLICIES(LimitsFile.POLICIES, "policy", PolicyJson.SCOPE, "policies", Route.POLICIES, Route.PUT_POLICIES),
    RATE_RULES(LimitsFile.RATE_RULES, "rule", RuleJson.SCOPE, "rules", Route.RATE_RULES, Route.PUT_RATE_RULES),
    SUBJECTS(LimitsFile.SUBJECTS, "subject", List.of("subject"), "subjects", Route.SUBJECTS, Route.PUT_SUBJECTS),
    DOMAINS(LimitsFile.DOMAINS, "domain", List.of(DomainJson.DOMAIN), "domains", Route.DOMAINS, Route.PUT_DOMAIN);

    final String key;
    final Route put;

    private final String noun;

    @SuppressWarnings("ImmutableEnumChecker") // Each is an unmodifiable list.
    private final List<String> scope;

    private final String listed;
    private final Route list;

    Section(String key, String noun, List<String> scope, String listed, Route list, Route put) {
        this.key = key;
        this.noun = noun;
        this.scope = scope;
        this.listed = listed;
        this.list = list;
        this.put = put;
    }

    /** As a file would have them. */
    List<JsonNode> stored(Service service) {
        List<JsonNode> entries = service.list(list, listed, Map.of());
        entries.forEach(entry -> ((ObjectNode) entry).remove(Versions.ATTRIBUTE));
        return entries;
    }

    /** The fields that tell an entry from the others, which are also the query that deletes it. */
    Map<String, String> identity(JsonNode entry) {
        Map<String, String> identity = new LinkedHashMap<>();
        scope.stream()
                .filter(entry::hasNonNull)
                .filter(name -> entry.get(name).isValueNode())
                .forEach(name -> identity.put(name, entry.get(name).asText()));
        entry.path("labels")
                .properties()
                .forEach(label -> identity.put(
                        Labels.PREFIX + label.getKey(), label.getValue().asText()));
        return identity;
    }

    String whom(JsonNode entry) {
        var whom = new StringBuilder(subjects(entry));
        if (entry.hasNonNull("ip")) {
            whom.append(" from ").append(entry.get("ip").asText());
        }
        entry.path("labels")
                .properties()
                .forEach(label -> whom.append(
                        " with " + label.getKey() + "=" + label.getValue().asText()));
        return whom + (entry.hasNonNull("by") ? ", by " + entry.get("by").asText() : "");
    }

    private String subjects(JsonNode entry) {
        if (entry.hasNonNull("subject") || entry.hasNonNull("user")) {
            return entry.path("subject").asText("user:" + entry.path("user").asText());
        }
        String all = this == POLICIES ? "each " + entry.path("subjectType").asText() : "everyone";
        return entry.hasNonNull("plan") ? all + " on " + entry.get("plan").asText() : all;
    }

    String title(JsonNode entry) {
        return noun + " " + entry.path(scope.get(0)).asText()
                + (this == SUBJECTS || this == DOMAINS ? "" : " for " + whom(entry));
    }
}
