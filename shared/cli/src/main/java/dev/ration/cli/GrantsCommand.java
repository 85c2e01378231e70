package dev.ration.cli;

import com.fasterxml.jackson.databind.JsonNode;
import dev.ration.wire.Route;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "grants", description = "List a subject's grants.")
final class GrantsCommand extends Subcommand {
    @Parameters(paramLabel = "SUBJECT", description = "Such as user:ana.")
    String subject = "";

    static String table(List<JsonNode> grants, Units units) {
        var table = new Columns("ID", "RESOURCE", "AMOUNT", "UNTIL", "REASON");
        grants.forEach(grant -> table.add(
                Human.text(grant.path("id")),
                Human.text(grant.path("resource")),
                units.amount(grant.path("amount"), grant.path("resource").asText()),
                Human.instant(grant.path("validUntil")),
                Human.text(grant.path("reason"))));
        return table.or("No grants.");
    }

    @Override
    public Integer call() {
        Service service = service();
        List<JsonNode> grants = service.list(Route.GRANTS, "grants", Map.of("subject", subject));
        return print(Map.of("grants", grants), () -> table(grants, Units.of(service, subject)));
    }
}
