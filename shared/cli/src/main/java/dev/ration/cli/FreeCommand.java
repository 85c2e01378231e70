package dev.ration.cli;

import com.fasterxml.jackson.databind.JsonNode;
import dev.ration.wire.Route;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "free", description = "Lower a level, or give back a charge in the open window.")
final class FreeCommand extends Subcommand {
    @Parameters(index = "0", paramLabel = "SUBJECT", description = "Such as user:ana.")
    String subject = "";

    @Parameters(index = "1", paramLabel = "RESOURCE", description = "Such as storage.")
    String resource = "";

    @Parameters(index = "2", arity = "1..2", paramLabel = "AMOUNT", description = "Such as 500, 5GB or 5 GiB.")
    List<String> amount = new ArrayList<>();

    @Option(names = "--id", paramLabel = "ID", description = "Makes the command safe to run twice.")
    String id = UUID.randomUUID().toString();

    @Override
    public Integer call() {
        JsonNode answer = service()
                .send(
                        Route.FREE,
                        Map.of(
                                "subject",
                                subject,
                                "resource",
                                resource,
                                "amount",
                                Units.parse(String.join(" ", amount)),
                                "idempotencyKey",
                                id));
        return print(answer, () -> Standings.bySubject(answer.path("standings")));
    }
}
