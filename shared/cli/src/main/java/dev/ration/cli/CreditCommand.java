package dev.ration.cli;

import com.fasterxml.jackson.databind.JsonNode;
import dev.ration.wire.Route;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "credit", description = "Add a prepaid credit, which is spent once.")
final class CreditCommand extends Subcommand {
    @Parameters(index = "0", paramLabel = "SUBJECT", description = "Such as user:ana.")
    String subject = "";

    @Parameters(index = "1", paramLabel = "RESOURCE", description = "Such as tokens.")
    String resource = "";

    @Parameters(index = "2", arity = "1..2", paramLabel = "AMOUNT", description = "Such as 500, 5GB or 5 GiB.")
    List<String> amount = new ArrayList<>();

    @ArgGroup
    GrantCommand.Validity validity = new GrantCommand.Validity();

    @Option(names = "--reason", required = true, paramLabel = "TEXT", description = "Why; it goes into the audit.")
    String reason = "";

    @Option(names = "--id", paramLabel = "ID", description = "Makes the command safe to run twice.")
    String id = UUID.randomUUID().toString();

    @Override
    public Integer call() {
        Service service = service();
        var body = Service.query("validFor", validity.duration, "validUntil", validity.instant);
        body.putAll(Map.of(
                "id",
                id,
                "subject",
                subject,
                "resource",
                resource,
                "amount",
                String.join(" ", amount),
                "reason",
                reason));
        // Read first, so that nothing can fail between making the credit and showing its id.
        Units units = Units.of(service, subject);
        JsonNode credit = service.send(Route.GIVE_CREDIT, body);
        return print(credit, () -> CreditsCommand.table(List.of(credit), units));
    }
}
