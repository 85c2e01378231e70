package dev.ration.cli;

import com.fasterxml.jackson.databind.JsonNode;
import dev.ration.wire.Route;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "grant", description = "Raise a subject's limit for a while.")
final class GrantCommand extends Subcommand {
    @Parameters(index = "0", paramLabel = "SUBJECT", description = "Such as user:ana.")
    String subject = "";

    @Parameters(index = "1", paramLabel = "RESOURCE", description = "Such as storage.")
    String resource = "";

    @Parameters(index = "2", arity = "1..2", paramLabel = "AMOUNT", description = "Such as 500, 5GB or 5 GiB.")
    List<String> amount = new ArrayList<>();

    @ArgGroup(multiplicity = "1")
    Validity validity = new Validity();

    @Option(names = "--reason", required = true, paramLabel = "TEXT", description = "Why; it goes into the audit.")
    String reason = "";

    @Option(names = "--id", paramLabel = "ID", description = "Makes the command safe to run twice.")
    String id = UUID.randomUUID().toString();

    static final class Validity {
        @Option(names = "--for", paramLabel = "DURATION", description = "Such as 12h or 7d.")
        @Nullable
        String duration;

        @Option(names = "--until", paramLabel = "INSTANT", description = "Such as 2027-03-01T09:00:00Z.")
        @Nullable
        String instant;
    }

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
        // Read first, so that nothing can fail between making the grant and showing its id.
        Units units = Units.of(service, subject);
        JsonNode grant = service.send(Route.GRANT, body);
        return print(grant, () -> GrantsCommand.table(List.of(grant), units));
    }
}
