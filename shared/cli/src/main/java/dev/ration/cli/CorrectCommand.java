package dev.ration.cli;

import com.fasterxml.jackson.databind.JsonNode;
import dev.ration.problem.Problem;
import dev.ration.value.Amounts;
import dev.ration.wire.Route;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "correct", description = "Set a subject's usage. Its ancestors move by the difference.")
final class CorrectCommand extends Subcommand {
    @Parameters(index = "0", paramLabel = "SUBJECT", description = "Such as user:ana.")
    String subject = "";

    @Parameters(index = "1", paramLabel = "RESOURCE", description = "Such as storage.")
    String resource = "";

    @Parameters(index = "2", arity = "1..2", paramLabel = "USED", description = "Such as 500, 5GB or 5 GiB.")
    List<String> used = new ArrayList<>();

    @Option(names = "--reason", required = true, paramLabel = "TEXT", description = "Why; it goes into the audit.")
    String reason = "";

    @Option(names = "--silent", description = "Notify nobody.")
    boolean silent;

    @Override
    public Integer call() {
        Service service = service();
        String text = String.join(" ", used);
        long amount;
        try {
            amount = Amounts.parseSize(text);
        } catch (Problem problem) {
            throw problem.at("USED");
        }
        if (Amounts.isSize(text)
                && !Units.of(service, subject)
                        .byResource()
                        .getOrDefault(resource, "bytes")
                        .equals("bytes")) {
            throw Problem.invalid(resource + " is not counted in bytes, so it cannot be " + Problem.quote(text));
        }
        JsonNode answer = service.send(
                Route.CORRECT,
                Map.of("subject", subject, "resource", resource, "used", amount, "reason", reason, "silent", silent));
        return print(answer, () -> {
            var table = new Columns("SUBJECT", "USED", "LIMIT", "STATE");
            for (JsonNode standing : answer.path("standings")) {
                String unit = standing.path("unit").asText();
                table.add(
                        standing.path("subject").asText(),
                        Human.amount(standing.path("used"), unit),
                        Human.amount(standing.path("limit"), unit),
                        standing.path("state").asText());
            }
            return table.or("");
        });
    }
}
