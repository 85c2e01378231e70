package dev.ration.cli;

import com.fasterxml.jackson.databind.JsonNode;
import dev.ration.flow.Ids;
import dev.ration.problem.Problem;
import dev.ration.wire.Fields;
import dev.ration.wire.Route;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "extend", description = "Give a reservation more time, or raise what it holds.")
final class ExtendCommand extends Subcommand {
    @Parameters(index = "0", paramLabel = "ID", description = "The reservation's id.")
    String id = "";

    @Option(names = "--ttl", paramLabel = "DURATION", description = "From now, such as 15m.")
    @Nullable
    String ttl;

    @Option(names = "--amount", paramLabel = "AMOUNT", description = "The new total, such as 5GB.")
    @Nullable
    String amount;

    @Option(names = "--item", paramLabel = "RESOURCE=AMOUNT", description = "The new total of one of its resources.")
    Map<String, String> items = new LinkedHashMap<>();

    @Override
    public Integer call() {
        String checked = Fields.scalar(tree(id), "ID", Ids::parse);
        Map<String, Object> body = new LinkedHashMap<>(Service.query("ttl", ttl));
        if (amount != null) {
            body.put("amount", Units.parse(amount));
        }
        if (!items.isEmpty()) {
            body.put(
                    "items",
                    items.entrySet().stream()
                            .map(item -> Map.of("resource", item.getKey(), "amount", Units.parse(item.getValue())))
                            .toList());
        }
        if (body.isEmpty()) {
            throw Problem.invalid("Give --ttl, --amount or --item");
        }
        JsonNode answer = service().call(Route.EXTEND, checked, Map.of(), body);
        return print(
                answer,
                () -> checked + " is held until " + Human.instant(answer.path("expiresAt")) + ".\n"
                        + Standings.bySubject(answer.path("standings")));
    }
}
