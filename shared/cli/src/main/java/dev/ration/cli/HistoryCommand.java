package dev.ration.cli;

import com.fasterxml.jackson.databind.JsonNode;
import dev.ration.wire.Route;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "history", description = "Show a subject's usage of a resource, window by window.")
final class HistoryCommand extends Subcommand {
    @Parameters(index = "0", paramLabel = "SUBJECT", description = "Such as user:ana.")
    String subject = "";

    @Parameters(index = "1", paramLabel = "RESOURCE", description = "Such as storage.")
    String resource = "";

    @Option(names = "--from", paramLabel = "WHEN", description = "An instant, or a date, which starts at 00:00 UTC.")
    @Nullable
    String from;

    @Option(names = "--to", paramLabel = "WHEN", description = "An instant, or a date, which starts at 00:00 UTC.")
    @Nullable
    String to;

    @Override
    public Integer call() {
        Service service = service();
        var query = Service.query("subject", subject, "resource", resource, "from", instant(from), "to", instant(to));
        List<JsonNode> history = service.list(Route.HISTORY, "history", query);
        return print(Map.of("history", history), () -> {
            Units units = Units.of(service, subject);
            boolean ofLevel = history.stream().anyMatch(point -> point.has("peak"));
            var table = new Columns("FROM", "TO", "USED", "LIMIT", ofLevel ? "PEAK" : "");
            history.forEach(point -> table.add(
                    Human.instant(point.path("windowStart")),
                    Human.instant(point.path("windowEnd")),
                    units.amount(point.path("used"), resource),
                    units.amount(point.path("limit"), resource),
                    point.hasNonNull("peak") ? units.amount(point.path("peak"), resource) : ""));
            return table.or("No history yet. It is written about once a minute.");
        });
    }

    private static @Nullable String instant(@Nullable String when) {
        return when != null && when.matches("\\d{4}-\\d\\d-\\d\\d") ? when + "T00:00:00Z" : when;
    }
}
