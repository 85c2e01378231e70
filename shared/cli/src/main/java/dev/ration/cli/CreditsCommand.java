package dev.ration.cli;

import com.fasterxml.jackson.databind.JsonNode;
import dev.ration.wire.Route;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "credits", description = "List a subject's credits, in the order in which they are spent.")
final class CreditsCommand extends Subcommand {
    @Parameters(index = "0", paramLabel = "SUBJECT", description = "Such as user:ana.")
    String subject = "";

    @Parameters(index = "1", arity = "0..1", paramLabel = "RESOURCE", description = "Only those of this one.")
    @Nullable
    String resource;

    static String table(List<JsonNode> credits, Units units) {
        var table = new Columns("ID", "RESOURCE", "AMOUNT", "USED", "RESERVED", "LEFT", "UNTIL", "REASON");
        for (JsonNode credit : credits) {
            String name = credit.path("resource").asText();
            table.add(
                    Human.text(credit.path("id")),
                    name,
                    units.amount(credit.path("amount"), name),
                    units.amount(credit.path("used"), name),
                    units.amount(credit.path("reserved"), name),
                    units.amount(credit.path("remaining"), name),
                    Human.instant(credit.path("validUntil")),
                    Human.text(credit.path("reason")));
        }
        return table.or("No credits.");
    }

    @Override
    public Integer call() {
        Service service = service();
        List<JsonNode> credits =
                service.list(Route.CREDITS, "credits", Service.query("subject", subject, "resource", resource));
        return print(Map.of("credits", credits), () -> table(credits, Units.of(service, subject)));
    }
}
