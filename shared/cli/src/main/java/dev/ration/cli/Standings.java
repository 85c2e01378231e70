package dev.ration.cli;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.StreamSupport;

/** Standings as a table. The columns for credits appear only where some are in play. */
final class Standings {
    private Standings() {}

    /** For one subject. */
    static String byResource(Iterable<JsonNode> standings) {
        return table(standings, false).or("No policy applies to this subject.");
    }

    static String bySubject(Iterable<JsonNode> standings) {
        return table(standings, true).or("");
    }

    private static Columns table(Iterable<JsonNode> standings, boolean subjects) {
        boolean credits = StreamSupport.stream(standings.spliterator(), false)
                .anyMatch(each -> each.path("credit").asLong() > 0
                        || each.path("fromCredit").asLong() > 0);
        Function<List<String>, String[]> shown = all -> {
            List<String> cells = new ArrayList<>(all);
            if (!credits) {
                cells.subList(5, 7).clear();
            }
            return cells.stream().skip(subjects ? 0 : 1).toArray(String[]::new);
        };
        var table = new Columns(shown.apply(List.of(
                "SUBJECT",
                "RESOURCE",
                "USED",
                "RESERVED",
                "LIMIT",
                "FROM CREDIT",
                "CREDIT",
                "AVAILABLE",
                "STATE",
                "RESETS")));
        standings.forEach(standing -> table.add(shown.apply(row(standing))));
        return table;
    }

    private static List<String> row(JsonNode standing) {
        Function<String, String> amount =
                name -> Human.amount(standing.path(name), standing.path("unit").asText());
        String subject = standing.path("subject").asText();
        String limitedBy = standing.path("limitedBy").asText(subject);
        String state = standing.path("state").asText();
        return List.of(
                subject,
                standing.path("resource").asText(),
                amount.apply("used"),
                amount.apply("reserved"),
                amount.apply("limit"),
                amount.apply("fromCredit"),
                amount.apply("credit"),
                amount.apply("available") + (limitedBy.equals(subject) ? "" : " (" + limitedBy + ")"),
                state.equals("grace") ? "grace until " + Human.instant(standing.path("graceEndsAt")) : state,
                Human.instant(standing.path("resetsAt")));
    }
}
