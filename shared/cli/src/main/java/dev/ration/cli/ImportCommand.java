package dev.ration.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.ration.problem.Problem;
import dev.ration.terms.PlanNames;
import dev.ration.wire.Route;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Checks a whole file, and then loads it. Its rows wait on disk, where members of one parent come together. */
@Command(name = "import", description = "Load subjects and their present usage from a CSV file. Notifies nobody.")
final class ImportCommand extends Subcommand {
    private static final int SORTED_TOGETHER = 20_000;

    @Parameters(
            paramLabel = "FILE",
            description = "With the columns subject, parent, plan, email, anchor, and one for each resource.")
    Path path = Path.of("");

    @Option(names = "--dry-run", description = "Check the file and change nothing.")
    boolean dryRun;

    @Option(
            names = "--encoding",
            paramLabel = "NAME",
            description = "Of a file with no byte-order mark, such as windows-1252. By default UTF-8.")
    Charset encoding = UTF_8;

    @Mixin
    LocalFormats formats = new LocalFormats();

    private long rows;

    @Override
    public Integer call() {
        try (var byParent = new Buckets()) {
            Sheet sheet = Sheet.open(path, encoding);
            Service service = service();
            var faults = new Faults(path);
            ImportColumns columns = columns(sheet, service, faults);
            faults.throwIfAny();

            var parents = new Parents(columns.resources(), faults);
            read(sheet, columns, parents, byParent, faults, service);
            List<List<ImportRow>> levels = parents.byDepth();
            faults.throwIfAny();
            if (!dryRun) {
                load(levels, parents, byParent, service, columns.resources());
            }
        } catch (IOException | UncheckedIOException e) {
            throw Problem.invalid(path + " could not be read, or copied to the temporary folder: " + e);
        }
        String count = String.format(Locale.ROOT, "%,d %s", rows, rows == 1 ? "row" : "rows");
        return print(
                new TreeMap<>(Map.of("rows", rows, "imported", !dryRun)),
                () -> dryRun ? "Checked " + count + ". Nothing was changed." : "Imported " + count + ".");
    }

    private ImportColumns columns(Sheet sheet, Service service, Faults faults) {
        List<JsonNode> policies = service.list(Route.POLICIES, "policies", Map.of());
        Map<String, Boolean> inBytes = new HashMap<>();
        policies.forEach(policy -> inBytes.put(
                policy.path("resource").asText(), policy.path("unit").asText().equals("bytes")));
        List<String> plans = Stream.concat(
                        policies.stream(), service.list(Route.RATE_RULES, "rules", Map.of()).stream())
                .filter(limit -> limit.hasNonNull("plan"))
                .map(limit -> limit.get("plan").asText())
                .toList();
        return new ImportColumns(sheet, inBytes, new PlanNames(plans), formats, faults);
    }

    private void read(
            Sheet sheet, ImportColumns columns, Parents parents, Buckets byParent, Faults faults, Service service)
            throws IOException {
        try (var bySubject = new Buckets()) {
            sheet.forEachRow(faults, (line, cells) -> {
                ImportRow row = columns.read(line, cells);
                if (!row.subject().isEmpty()) {
                    String text = row.text();
                    parents.note(row);
                    bySubject.add(row.subject(), text);
                    byParent.add(row.parent(), text);
                }
                if (++rows % 10_000 == 0) {
                    service.progress().update(String.format(Locale.ROOT, "Checking: %,d rows so far", rows));
                }
            });
            for (int bucket = 0; bucket < Buckets.COUNT; bucket++) {
                Map<String, Long> lines = new HashMap<>();
                bySubject.lines(bucket).map(ImportRow::of).forEachOrdered(row -> {
                    Long earlier = lines.putIfAbsent(row.subject(), row.line());
                    if (earlier == null) {
                        parents.place(row);
                    } else {
                        faults.add(row.line(), "subject: " + row.subject() + " is on line " + earlier + " too");
                    }
                });
            }
        }
    }

    /** Profiles go from the top down, since members inherit them. */
    private void load(
            List<List<ImportRow>> levels, Parents parents, Buckets byParent, Service service, List<String> resources)
            throws IOException {
        var sender = new ImportSender(service, path, resources, rows);
        for (List<ImportRow> level : levels) {
            level.forEach(row -> sender.add(row.withUsage(List.of())));
            sender.flush();
        }
        List<ImportRow> members = new ArrayList<>();
        for (int bucket = 0; bucket < Buckets.COUNT; bucket++) {
            byParent.lines(bucket).map(ImportRow::of).forEachOrdered(row -> {
                if (!parents.has(row.subject()) && members.add(row) && members.size() == SORTED_TOGETHER) {
                    addSorted(members, sender);
                }
            });
            addSorted(members, sender);
        }
        sender.finish(levels.stream().flatMap(List::stream).toList());
    }

    private static void addSorted(List<ImportRow> members, ImportSender sender) {
        members.sort(Comparator.comparing(ImportRow::parent));
        members.forEach(sender::add);
        members.clear();
    }
}
