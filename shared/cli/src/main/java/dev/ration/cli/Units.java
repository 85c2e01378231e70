package dev.ration.cli;

import com.fasterxml.jackson.databind.JsonNode;
import dev.ration.value.Amounts;
import dev.ration.wire.Fields;
import java.util.HashMap;
import java.util.Map;

/** The unit of each of a subject's resources, for answers that give bare amounts. */
record Units(Map<String, String> byResource) {
    static Units of(Service service, String subject) {
        Map<String, String> units = new HashMap<>();
        service.client().usage(subject).forEach(standing -> units.put(standing.resource(), standing.unit()));
        return new Units(units);
    }

    /** For the routes that take base units only. */
    static long parse(String size) {
        return Fields.scalar(Subcommand.tree(size), "AMOUNT", Amounts::parseSize);
    }

    String amount(JsonNode amount, String resource) {
        return Human.amount(amount, byResource.getOrDefault(resource, ""));
    }
}
