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

@Command(name = "transfer", description = "Move a level's usage from one subject to another.")
final class TransferCommand extends Subcommand {
    @Parameters(index = "0", paramLabel = "FROM", description = "Such as user:ana.")
    String from = "";

    @Parameters(index = "1", paramLabel = "TO", description = "Such as user:ben.")
    String to = "";

    @Parameters(index = "2", paramLabel = "RESOURCE", description = "Such as storage.")
    String resource = "";

    @Parameters(index = "3", arity = "1..2", paramLabel = "AMOUNT", description = "Such as 500, 5GB or 5 GiB.")
    List<String> amount = new ArrayList<>();

    @Option(names = "--id", paramLabel = "ID", description = "Makes the command safe to run twice.")
    String id = UUID.randomUUID().toString();

    @Override
    public Integer call() {
        JsonNode answer = service()
                .send(
                        Route.TRANSFER,
                        Map.of(
                                "from",
                                from,
                                "to",
                                to,
                                "resource",
                                resource,
                                "amount",
                                Units.parse(String.join(" ", amount)),
                                "idempotencyKey",
                                id));
        return print(answer, () -> Standings.bySubject(List.of(answer.path("from"), answer.path("to"))));
    }
}
