package dev.ration.cli;

import com.fasterxml.jackson.databind.JsonNode;
import dev.ration.wire.Route;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "usage", description = "Show where a subject stands for each resource.")
final class UsageCommand extends Subcommand {
    @Parameters(paramLabel = "SUBJECT", description = "Such as user:ana.")
    String subject = "";

    @Override
    public Integer call() {
        JsonNode answer = service().call(Route.USAGE, Map.of("subject", subject));
        return print(answer, () -> Standings.byResource(answer.path("usage")));
    }
}
