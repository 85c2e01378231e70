package dev.ration.cli;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import dev.ration.problem.Problem;
import dev.ration.wire.CsvText;
import dev.ration.wire.ReportJson;
import dev.ration.wire.Route;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "report", description = "List a resource's accounts, largest first.")
final class ReportCommand extends Subcommand {
    private static final int PAGE = 1000;
    private static final long SHOWN = 100;

    @Parameters(paramLabel = "RESOURCE", description = "Such as storage.")
    String resource = "";

    @Option(names = "--type", paramLabel = "TYPE", description = "Only subjects of this type, such as user.")
    @Nullable
    String type;

    @Option(names = "--parent", paramLabel = "SUBJECT", description = "Only the children of this subject.")
    @Nullable
    String parent;

    @Option(
            names = "--over",
            paramLabel = "PERCENT",
            description = "Only those that have reached this share of their limit.")
    @Nullable
    String over;

    @Option(
            names = "--at",
            paramLabel = "WHEN",
            description = "An instant in a past window, or a date, which starts at 00:00 UTC.")
    @Nullable
    String at;

    @Option(
            names = "--order",
            paramLabel = "used|share",
            description = "By usage, the default, or by share of the limit.")
    @Nullable
    String order;

    @Option(names = "--limit", paramLabel = "N", description = "At most so many accounts: 100, or with --csv all.")
    @Nullable
    Long limit;

    @Option(names = "--next", paramLabel = "TOKEN", description = "Go on where an earlier report stopped.")
    @Nullable
    String next;

    @Option(names = "--csv", description = "Print CSV, in base units.")
    boolean csv;

    /** {@code next} is null at the report's end. */
    private record Read(String asOf, @Nullable String next) {}

    @Override
    public Integer call() {
        if (limit != null && limit < 1) {
            throw Problem.invalid("--limit must be 1 or more");
        }
        if (csv && main.json) {
            throw Problem.invalid("Give --csv or --json, not both");
        }
        Service service = service();
        return csv ? printCsv(service) : printTable(service);
    }

    private int printCsv(Service service) {
        var heading = new AtomicBoolean(true);
        Read read = read(service, requireNonNullElse(limit, Long.MAX_VALUE), page -> {
            out().print(CsvText.write(
                    ReportJson.COLUMNS,
                    heading.getAndSet(false),
                    page.stream().map(ReportCommand::cells).toList()));
            out().flush();
        });
        service.progress().say(ending(read));
        return Exit.DONE;
    }

    private int printTable(Service service) {
        List<JsonNode> accounts = new ArrayList<>();
        Read read = read(service, requireNonNullElse(limit, SHOWN), accounts::addAll);
        Map<String, @Nullable Object> json = new LinkedHashMap<>();
        json.put("accounts", accounts);
        json.put("asOf", read.asOf());
        json.put("next", read.next());
        return print(json, () -> {
            String unit = service.call(Route.POLICIES, Map.of("resource", resource))
                    .at("/policies/0/unit")
                    .asText();
            var table = new Columns("SUBJECT", "USED", "LIMIT", "SHARE");
            accounts.forEach(account -> table.add(
                    account.path("subject").asText(),
                    Human.amount(account.path("used"), unit),
                    Human.amount(account.path("limit"), unit),
                    account.hasNonNull("share")
                            ? account.get("share")
                                            .decimalValue()
                                            .stripTrailingZeros()
                                            .toPlainString() + "%"
                            : Human.NOTHING));
            return table.or("No accounts.") + System.lineSeparator() + ending(read);
        });
    }

    /** The first page is the oldest, so its {@code asOf} holds for all. */
    private Read read(Service service, long most, Consumer<List<JsonNode>> visit) {
        Map<String, String> query = Service.query(
                "resource",
                resource,
                "type",
                type,
                "parent",
                parent,
                "over",
                over,
                "at",
                at,
                "order",
                order,
                "next",
                next);
        String asOf = null;
        for (long count = 0; ; ) {
            query.put("limit", Long.toString(Math.min(PAGE, most - count)));
            JsonNode page = service.call(Route.REPORT, query);
            asOf = requireNonNullElse(asOf, page.path("asOf").asText());
            visit.accept(page.path("accounts").valueStream().toList());
            count += page.path("accounts").size();
            String token = page.path("next").textValue();
            if (token == null || count == most || out().checkError()) {
                return new Read(asOf, token);
            }
            query.put("next", token);
            service.progress().update("Reading accounts: " + count + " so far");
        }
    }

    private static String ending(Read read) {
        return Human.asOf(read.asOf()) + (read.next() == null ? "" : " There may be more: --next " + read.next());
    }

    private static Map<String, String> cells(JsonNode account) {
        return ReportJson.COLUMNS.stream()
                .collect(Collectors.toMap(
                        column -> column, column -> account.path(column).asText("")));
    }
}
