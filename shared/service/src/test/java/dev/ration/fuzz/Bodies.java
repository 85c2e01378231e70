package dev.ration.fuzz;

import com.fasterxml.jackson.databind.JsonNode;
import dev.ration.terms.Policy;
import dev.ration.terms.PolicyDraft;
import dev.ration.terms.Resource;
import dev.ration.wire.DemandJson;
import dev.ration.wire.EventJson;
import dev.ration.wire.Fields;
import dev.ration.wire.Json;
import dev.ration.wire.PolicyJson;
import dev.ration.wire.RuleJson;
import dev.ration.wire.SubjectJson;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/** Fuzzes the readers of request bodies, under the same rule as {@link Values}. */
public final class Bodies {
    private static final List<Consumer<JsonNode>> READERS = List.of(
            Values.readsBack(node -> RuleJson.read(node, ""), rule -> tree(RuleJson.write(rule))),
            Values.readsBack(node -> SubjectJson.read(node, "").values(), profile -> tree(SubjectJson.write(profile))),
            Values.readsBack(Bodies::policy, read -> tree(PolicyJson.write(read.policy(), read.resource()))),
            node -> EventJson.read(node, "", 0),
            node -> DemandJson.read(Fields.of(node, "", DemandJson.fields()), false));

    private record Defined(Policy policy, Resource resource) {}

    private Bodies() {}

    public static void fuzzerTestOneInput(byte[] input) {
        Values.acceptsOrRefuses(() -> {
            for (JsonNode entry : Fields.oneOrMany(Json.read(input), (node, path) -> node)) {
                READERS.forEach(reader -> Values.acceptsOrRefuses(() -> reader.accept(entry)));
            }
        });
    }

    private static Defined policy(JsonNode node) {
        PolicyDraft draft = PolicyJson.read(node, "");
        Map<String, Resource> resources = PolicyDraft.resources(List.of(draft), Map.of(), Set.of());
        return new Defined(draft.policy(), resources.get(draft.policy().scope().resource()));
    }

    private static JsonNode tree(Object plain) {
        return Json.read(Json.bytes(plain));
    }
}
