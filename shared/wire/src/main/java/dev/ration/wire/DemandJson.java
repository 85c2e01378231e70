package dev.ration.wire;

import dev.ration.problem.Problem;
import dev.ration.quota.Demand;
import dev.ration.terms.Resource;
import dev.ration.terms.subject.Subject;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** What a caller asks for: one {@code resource} and {@code amount}, or {@code items}. */
public final class DemandJson {
    private static final List<String> LINE = List.of("resource", "amount");

    private DemandJson() {}

    /** The names of a demand's fields, and of those that an operation adds. */
    public static List<String> fields(String... more) {
        return Stream.concat(Stream.of("subject", "resource", "amount", "items"), Stream.of(more))
                .toList();
    }

    /** With {@code amountRequired} false, an amount that is left out is 1. */
    public static Demand read(Fields fields, boolean amountRequired) {
        return read(fields.required("subject", Subject::parse), fields, amountRequired);
    }

    public static Demand read(Subject subject, Fields fields, boolean amountRequired) {
        return new Demand(
                subject, fields.has("items") ? items(fields, amountRequired) : List.of(line(fields, amountRequired)));
    }

    public static List<Demand.Line> items(Fields fields, boolean amountRequired) {
        String path = fields.pathOf("items");
        if (fields.mentions("resource") || fields.mentions("amount")) {
            throw Problem.invalid("stands in place of resource and amount, so give one or the other")
                    .at(path);
        }
        List<Demand.Line> lines =
                fields.list("items", Demand.MOST_LINES, (node, at) -> line(Fields.of(node, at, LINE), amountRequired));
        if (lines.isEmpty()) {
            throw Problem.invalid("must not be empty").at(path);
        }
        Set<String> seen = new HashSet<>();
        for (Demand.Line line : lines) {
            if (!seen.add(line.resource())) {
                throw Problem.invalid("names the resource " + line.resource() + " twice")
                        .at(path);
            }
        }
        return lines;
    }

    private static Demand.Line line(Fields fields, boolean amountRequired) {
        return new Demand.Line(
                fields.required("resource", Resource::parseName),
                amountRequired ? fields.amount("amount") : fields.amount("amount", 1));
    }
}
