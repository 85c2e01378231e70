package dev.ration.cli;

import dev.ration.problem.Problem;
import dev.ration.terms.PlanNames;
import dev.ration.terms.subject.ProfileEdit;
import dev.ration.terms.subject.Subject;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeSet;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Knows what each column of a sheet means, and checks its cells with the service's own readers. */
final class ImportColumns {
    private static final List<String> PROFILE = List.of("subject", "parent", "plan", "email", "anchor");

    private final Sheet sheet;
    private final Map<String, Boolean> inBytes;
    private final PlanNames plans;
    private final LocalFormats formats;
    private final Faults faults;
    private final Map<String, Integer> places = new HashMap<>();
    private final List<String> resources = new ArrayList<>();

    /** {@code inBytes} has every resource that the service knows. */
    ImportColumns(Sheet sheet, Map<String, Boolean> inBytes, PlanNames plans, LocalFormats formats, Faults faults) {
        this.sheet = sheet;
        this.inBytes = inBytes;
        this.plans = plans;
        this.formats = formats;
        this.faults = faults;
        for (int i = 0; i < sheet.header().size(); i++) {
            String title = sheet.header().get(i);
            String name = meant(title);
            if (name == null && !title.isEmpty()) {
                faults.add(
                        sheet.headerLine(),
                        "the column " + Problem.quote(title) + " is none of " + String.join(", ", PROFILE)
                                + ", nor a resource that has a policy"
                                + (inBytes.isEmpty()
                                        ? "; apply the policies first"
                                        : ": " + String.join(", ", new TreeSet<>(inBytes.keySet()))));
            } else if (name != null && places.putIfAbsent(name, i) != null) {
                faults.add(sheet.headerLine(), "the column " + Problem.quote(title) + " is there twice");
            } else if (name != null && !PROFILE.contains(name)) {
                resources.add(name);
            }
        }
    }

    List<String> resources() {
        return resources;
    }

    /** A cell with a fault is left blank, so that the other checks can go on. */
    ImportRow read(long line, List<String> cells) {
        for (int i = 0; i < cells.size(); i++) {
            if (!cells.get(i).isEmpty()
                    && (i >= sheet.header().size() || sheet.header().get(i).isEmpty())) {
                faults.add(
                        line,
                        Problem.quote(cells.get(i)) + " is in column " + (i + 1)
                                + ", which has no name; a value that holds the separator must be in quotes");
                break;
            }
        }
        if (cell(cells, "subject").isEmpty()) {
            faults.add(line, "subject: is required");
        }
        List<Long> usage = new ArrayList<>(resources.size());
        for (String resource : resources) {
            boolean ofBytes = inBytes.getOrDefault(resource, false);
            usage.add(read(
                    line, cells, resource, ImportRow.BLANK, cell -> formats.amount(cell, ofBytes, sheet.separator())));
        }
        return new ImportRow(
                line,
                read(line, cells, "subject", "", cell -> Subject.parse(cell).name()),
                read(line, cells, "parent", "", cell -> Subject.parse(cell).name()),
                read(line, cells, "plan", "", this::plan),
                read(line, cells, "email", "", ProfileEdit::parseEmail),
                read(line, cells, "anchor", "", cell -> formats.date(cell).toString()),
                usage);
    }

    private <T> T read(long line, List<String> cells, String name, T blank, Function<String, T> parser) {
        String cell = cell(cells, name);
        try {
            return cell.isEmpty() ? blank : parser.apply(Sheet.text(cell));
        } catch (Problem problem) {
            faults.add(line, problem.at(name).detail());
            return blank;
        }
    }

    private String cell(List<String> cells, String name) {
        int place = places.getOrDefault(name, cells.size());
        return place < cells.size() ? cells.get(place) : "";
    }

    private String plan(String cell) {
        String plan = Subject.parsePlan(cell);
        plans.check(plan, "plan");
        return plan;
    }

    /** A title may be in any letter case, where that leaves no doubt. */
    private @Nullable String meant(String title) {
        if (PROFILE.contains(title.toLowerCase(Locale.ROOT))) {
            return title.toLowerCase(Locale.ROOT);
        }
        List<String> alike =
                inBytes.keySet().stream().filter(title::equalsIgnoreCase).toList();
        return alike.contains(title) ? title : alike.size() == 1 ? alike.get(0) : null;
    }
}
