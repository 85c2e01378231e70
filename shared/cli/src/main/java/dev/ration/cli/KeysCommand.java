package dev.ration.cli;

import com.fasterxml.jackson.databind.JsonNode;
import dev.ration.flow.Ids;
import dev.ration.wire.Fields;
import dev.ration.wire.Route;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "keys", description = "List, create and revoke a server's keys.")
final class KeysCommand extends Subcommand {
    @Override
    public Integer call() {
        return list();
    }

    @Command(
            name = "list",
            description = "List the keys, as keys alone does. Those from the environment are not among them.")
    int list() {
        List<JsonNode> keys = service().list(Route.KEYS, "keys", Map.of());
        var table = new Columns("ID", "NAME", "ROLE", "RESOURCES", "APIS", "CREATED", "EXPIRES");
        keys.forEach(key -> table.add(
                Human.text(key.path("id")),
                Human.text(key.path("name")),
                Human.text(key.path("role")),
                names(key.path("resources")),
                names(key.path("apis")),
                Human.instant(key.path("createdAt")),
                Human.instant(key.path("expiresAt"))));
        return print(Map.of("keys", keys), () -> table.or("No keys but those from the environment."));
    }

    @Command(name = "create", description = "Make a key and print it. It is never shown again.")
    int create(
            @Parameters(paramLabel = "NAME", description = "Who holds it; the audit shows this.") String name,
            @Option(
                            names = "--role",
                            required = true,
                            paramLabel = "ROLE",
                            description = "viewer, support, service or admin.")
                    String role,
            @Option(
                            names = "--resource",
                            paramLabel = "NAME",
                            description = "Limit it to this resource; may end in *, and be repeated.")
                    @Nullable
                    List<String> resources,
            @Option(names = "--api", paramLabel = "NAME", description = "The same for an API or an Envoy domain.")
                    @Nullable
                    List<String> apis,
            @Option(
                            names = "--for",
                            paramLabel = "DURATION",
                            description = "Such as 90d. Without it the key does not expire.")
                    @Nullable
                    String validFor) {
        Map<String, Object> body = new LinkedHashMap<>(Service.query("name", name, "role", role, "validFor", validFor));
        if (resources != null) {
            body.put("resources", resources);
        }
        if (apis != null) {
            body.put("apis", apis);
        }
        JsonNode made = service().send(Route.MAKE_KEY, body);
        progress()
                .say("Made the key with the id " + made.path("id").asText()
                        + ". Keep it now: it cannot be shown again.");
        return print(made, () -> made.path("key").asText());
    }

    @Command(name = "revoke", description = "End a key now, on every server.")
    int revoke(@Parameters(paramLabel = "ID", description = "The key's id, from the list.") String id) {
        JsonNode revoked = service().call(Route.REVOKE_KEY, Fields.scalar(tree(id), "ID", Ids::parse), Map.of(), null);
        return print(
                revoked,
                () -> "Revoked " + id + " ("
                        + Human.printable(revoked.path("name").asText()) + ").");
    }

    private static String names(JsonNode list) {
        return !list.isArray()
                ? "all"
                : list.isEmpty()
                        ? "none"
                        : list.valueStream().map(JsonNode::asText).collect(Collectors.joining(", "));
    }
}
