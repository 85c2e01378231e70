package dev.ration.cli;

import com.fasterxml.jackson.databind.JsonNode;
import dev.ration.wire.Route;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "restart", description = "End a subject's open months now, and start new ones.")
final class RestartCommand extends Subcommand {
    @Parameters(index = "0", paramLabel = "SUBJECT", description = "Such as user:ana.")
    String subject = "";

    @Option(
            names = "--anchor",
            required = true,
            paramLabel = "DATE",
            description = "Such as 2027-03-14: later months start on its day. The same one again changes nothing.")
    String anchor = "";

    @Option(names = "--plan", paramLabel = "PLAN", description = "The plan that the new months are under.")
    @Nullable
    String plan;

    @Override
    public Integer call() {
        Service service = service();
        Map<String, Object> body =
                new LinkedHashMap<>(Service.query("subject", subject, "anchor", anchor, "plan", plan));
        body.put("restart", true);
        JsonNode profile = service.send(Route.PUT_SUBJECTS, body);
        return print(
                profile,
                () -> Standings.byResource(
                        service.call(Route.USAGE, Map.of("subject", subject)).path("usage")));
    }
}
