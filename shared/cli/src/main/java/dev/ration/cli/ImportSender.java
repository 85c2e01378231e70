package dev.ration.cli;

import com.fasterxml.jackson.databind.JsonNode;
import dev.ration.client.RationException;
import dev.ration.client.UnavailableException;
import dev.ration.wire.ImportJson;
import dev.ration.wire.Json;
import dev.ration.wire.Route;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Sends rows in arrays. Any may be sent again, so one that takes too long for the service is sent in smaller ones. */
final class ImportSender {
    private static final Pattern BLAMED = Pattern.compile("(?s).*?\\[(\\d{1,4})](?:\\.usage)?[.:] ?(.*)");
    private static final int FEWEST_ROWS = 15;

    private final Service service;
    private final Path file;
    private final List<String> resources;
    private final long total;
    private final List<ImportRow> waiting = new ArrayList<>();
    /** The rows whose usage the service has left for later, by their depth, the deepest first. */
    private final Map<Integer, List<ImportRow>> parents = new TreeMap<>(Comparator.reverseOrder());

    private boolean parentsLater = true;
    private int mostRows;
    private int bytes;
    private long sent;

    /** {@code total} is how many rows the file has. A parent's may be sent twice. */
    ImportSender(Service service, Path file, List<String> resources, long total) {
        this.service = service;
        this.file = file;
        this.resources = resources;
        this.total = total;
        this.mostRows =
                Math.max(1, Math.min(Json.LONGEST_ARRAY, ImportJson.MOST_FIGURES / Math.max(1, resources.size())));
    }

    void add(ImportRow row) {
        // A character takes up to three bytes, and a name with its figure 90.
        int size = 100
                + 3
                        * (row.subject().length()
                                + row.parent().length()
                                + row.plan().length()
                                + row.email().length())
                + 90 * resources.size();
        if (waiting.size() >= mostRows || bytes + size > Json.LARGEST_BODY_BYTES) {
            flush();
        }
        waiting.add(row);
        bytes += size;
    }

    /**
     * Sets the usage of the file's parents, and of those that only the service knows to be parents. It includes their
     * members', so it comes last and from the bottom up. Depths are asked for anew, now that all have moved.
     */
    void finish(List<ImportRow> namedAsParents) {
        flush();
        List<ImportRow> all = new ArrayList<>(namedAsParents);
        parents.values().forEach(all::addAll);
        parents.clear();
        all.stream().map(ImportRow::asParent).filter(ImportRow::hasUsage).forEach(this::add);
        flush();
        parentsLater = false;
        for (List<ImportRow> level : parents.values()) {
            level.forEach(this::add);
            flush();
        }
    }

    /** Returns when all that was added is stored, but for the usage of parents. */
    void flush() {
        while (!waiting.isEmpty()) {
            List<ImportRow> rows = waiting.subList(0, Math.min(mostRows, waiting.size()));
            try {
                send(rows);
                rows.clear();
                service.progress().update(String.format(Locale.ROOT, "Importing: %,d of %,d rows", sent, total));
            } catch (RationException e) {
                if (!(e instanceof UnavailableException) || mostRows <= FEWEST_ROWS) {
                    throw stopped(e, rows);
                }
                mostRows /= 4;
            }
        }
        bytes = 0;
    }

    private void send(List<ImportRow> rows) {
        JsonNode answer = service.call(
                Route.IMPORT,
                "",
                Map.of("parentsLater", Boolean.toString(parentsLater)),
                rows.stream().map(row -> row.body(resources)).toList());
        for (ImportRow row : rows) {
            JsonNode depth = answer.path("later").get(row.subject());
            if (depth != null) {
                parents.computeIfAbsent(depth.asInt(), first -> new ArrayList<>())
                        .add(row);
            }
        }
        sent = Math.min(total, sent + answer.path("imported").asLong());
    }

    private RuntimeException stopped(RationException failure, List<ImportRow> rows) {
        if (!failure.isDenied() || sent > 0) {
            service.progress()
                    .say(String.format(
                            Locale.ROOT,
                            "Stopped after %,d of %,d rows. Once the cause is mended, the same command imports the rest.",
                            sent,
                            total));
        }
        Matcher blamed = BLAMED.matcher(String.valueOf(failure.getMessage()));
        if (failure instanceof UnavailableException
                || !blamed.matches()
                || Integer.parseInt(blamed.group(1)) >= rows.size()) {
            return failure;
        }
        long line = rows.get(Integer.parseInt(blamed.group(1))).line();
        return new Refused(file + ":" + line + ": " + blamed.group(2));
    }
}
