package dev.ration.wire;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.ration.admin.Imported;
import dev.ration.problem.Problem;
import dev.ration.terms.Resource;
import dev.ration.terms.subject.Subject;
import dev.ration.value.Amounts;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** The rows of an import: subjects as {@link SubjectJson} reads them, each with its {@code usage}. */
public final class ImportJson {
    /** Of usage, in one request. */
    public static final int MOST_FIGURES = 5000;

    private static final List<String> FIELDS = List.of("subject", "parent", "plan", "email", "anchor", "usage");

    private ImportJson() {}

    public static List<Imported> read(JsonNode body) {
        Set<Subject> seen = new HashSet<>();
        List<Imported> rows = Fields.array(body, "", Json.LONGEST_ARRAY, (node, path) -> {
            Fields fields = Fields.of(node, path, FIELDS);
            Map<String, Long> usage = fields.has("usage")
                    ? fields.map("usage", MOST_FIGURES, Resource::parseName, Amounts::parse)
                    : Map.of();
            var row =
                    new Imported(path, SubjectJson.read(((ObjectNode) node).<ObjectNode>without("usage"), path), usage);
            if (!seen.add(row.subject())) {
                throw Problem.invalid("is there twice").at(fields.pathOf("subject"));
            }
            return row;
        });
        if (rows.stream().mapToInt(row -> row.usage().size()).sum() > MOST_FIGURES) {
            throw Problem.invalid("The body has more than " + MOST_FIGURES + " figures of usage");
        }
        return rows;
    }

    /** {@code left} are the parents whose usage was left out, with their depths. */
    public static Map<String, Object> answer(int rows, Map<Subject, Integer> left) {
        Map<String, Integer> later = new TreeMap<>();
        left.forEach((subject, depth) -> later.put(subject.name(), depth));
        return Map.of("imported", rows - left.size(), "later", later);
    }
}
