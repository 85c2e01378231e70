package dev.ration.cli;

import com.fasterxml.jackson.databind.JsonNode;
import dev.ration.wire.Route;
import java.util.Map;
import java.util.function.Function;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "usage", description = "Show where a subject stands for each resource.")
final class UsageCommand extends Subcommand {
    @Parameters(paramLabel = "SUBJECT", description = "Such as user:ana.")
    String subject = "";

    @Override
    public Integer call() {
        JsonNode answer = service().call(Route.USAGE, Map.of("subject", subject));
        return print(answer, () -> {
            var table = new Columns("RESOURCE", "USED", "RESERVED", "LIMIT", "AVAILABLE", "STATE", "RESETS");
            answer.path("usage").forEach(standing -> table.add(row(standing)));
            return table.or("No policy applies to this subject.");
        });
    }

    private String[] row(JsonNode standing) {
        Function<String, String> amount =
                name -> Human.amount(standing.path(name), standing.path("unit").asText());
        String limitedBy = standing.path("limitedBy").asText(subject);
        String state = standing.path("state").asText();
        return new String[] {
            standing.path("resource").asText(),
            amount.apply("used"),
            amount.apply("reserved"),
            amount.apply("limit"),
            amount.apply("available") + (limitedBy.equals(subject) ? "" : " (" + limitedBy + ")"),
            state.equals("grace") ? "grace until " + Human.instant(standing.path("graceEndsAt")) : state,
            Human.instant(standing.path("resetsAt"))
        };
    }
}
