package dev.ration.cli;

import com.fasterxml.jackson.databind.JsonNode;
import dev.ration.flow.Ids;
import dev.ration.wire.Fields;
import dev.ration.wire.Route;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "void", description = "Void what is left of a credit.")
final class VoidCommand extends Subcommand {
    @Parameters(index = "0", paramLabel = "SUBJECT", description = "Such as user:ana.")
    String subject = "";

    @Parameters(index = "1", paramLabel = "ID", description = "The credit's id.")
    String id = "";

    @Override
    public Integer call() {
        String checked = Fields.scalar(tree(id), "ID", Ids::parse);
        JsonNode answer = service().call(Route.VOID_CREDIT, checked, Map.of("subject", subject), null);
        return print(answer, () -> "Voided the rest of " + checked + ".");
    }
}
