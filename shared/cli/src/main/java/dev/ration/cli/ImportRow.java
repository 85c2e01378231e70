package dev.ration.cli;

import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * A row that has been checked. An empty text, or {@link #BLANK}, leaves what is stored as it is.
 *
 * @param usage one for each resource of the file
 */
record ImportRow(long line, String subject, String parent, String plan, String email, String anchor, List<Long> usage) {
    static final long BLANK = -1;

    /** No value holds a control character, so tabs can part them. */
    String text() {
        var text = new StringBuilder(String.join("\t", Long.toString(line), subject, parent, plan, email, anchor));
        usage.forEach(used -> text.append('\t').append(used));
        return text.toString();
    }

    static ImportRow of(String text) {
        List<String> parts = List.of(text.split("\t", -1));
        return new ImportRow(
                Long.parseLong(parts.get(0)),
                parts.get(1),
                parts.get(2),
                parts.get(3),
                parts.get(4),
                parts.get(5),
                parts.subList(6, parts.size()).stream().map(Long::valueOf).toList());
    }

    boolean hasUsage() {
        return usage.stream().anyMatch(used -> used != BLANK);
    }

    ImportRow withUsage(List<Long> other) {
        return new ImportRow(line, subject, parent, plan, email, anchor, other);
    }

    /** Exports often have 0 for a parent that uses nothing by itself. */
    ImportRow asParent() {
        return withUsage(usage.stream().map(used -> used == 0 ? BLANK : used).toList());
    }

    /** As the API takes it. */
    Map<String, Object> body(List<String> resources) {
        Map<String, Object> body = new HashMap<>(
                Map.of("subject", subject, "parent", parent, "plan", plan, "email", email, "anchor", anchor));
        body.values().removeIf(""::equals);
        Map<String, Long> given = new HashMap<>();
        for (int i = 0; i < usage.size(); i++) {
            if (usage.get(i) != BLANK) {
                given.put(resources.get(i), usage.get(i));
            }
        }
        body.put("usage", given);
        return body;
    }
}
