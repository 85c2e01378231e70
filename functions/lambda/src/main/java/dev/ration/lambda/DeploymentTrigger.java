package dev.ration.lambda;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.ration.api.KeyScope;
import dev.ration.api.Reply;
import dev.ration.api.Request;
import dev.ration.wire.Json;
import dev.ration.wire.Route;
import java.util.Map;

/**
 * Applies a stack's limits file. CloudFormation's provider framework sends the calls to make, and a refused one fails
 * the deployment. Deleting the stack deletes no policy: the table outlives it.
 */
record DeploymentTrigger(HttpTrigger admin) implements Trigger {
    @Override
    public byte[] handle(JsonNode event, TimeLeft left) {
        if (!event.path("RequestType").asText().equals("Delete")) {
            event.path("ResourceProperties").path("Calls").forEach(call -> make(call, left));
        }
        return Json.bytes(Map.of());
    }

    private void make(JsonNode call, TimeLeft left) {
        String method = call.path("Method").asText();
        String path = call.path("Path").asText();
        byte[] body = call.path("Body").asText("").getBytes(UTF_8);
        Route.Match match = Route.match(method, path);
        Reply reply = admin.serve(
                new Request(
                        match.route(),
                        match.pathValues(),
                        "",
                        name -> null,
                        () -> body,
                        "deployment",
                        "",
                        KeyScope.UNLIMITED),
                left);
        if (reply.status() >= 300) {
            throw new IllegalArgumentException(method + " " + path + " was refused with " + reply.status() + ": "
                    + Json.read(reply.body()).path("detail").asText());
        }
    }
}
