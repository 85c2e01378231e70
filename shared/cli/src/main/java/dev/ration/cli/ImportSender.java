package dev.ration.cli;

import dev.ration.client.RationException;
import dev.ration.client.UnavailableException;
import dev.ration.wire.ImportJson;
import dev.ration.wire.Json;
import dev.ration.wire.Route;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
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
    private int mostRows;
    private int bytes;
    private long sent;

    /** The service refused a row, for what it has stored. */
    static final class Refused extends RuntimeException {
        Refused(String message) {
            super(message);
        }
    }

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

    /** Returns when all that was added is stored. */
    void flush() {
        while (!waiting.isEmpty()) {
            List<ImportRow> rows = waiting.subList(0, Math.min(mostRows, waiting.size()));
            try {
                service.send(
                        Route.IMPORT,
                        rows.stream().map(row -> row.body(resources)).toList());
                sent = Math.min(total, sent + rows.size());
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
