package dev.ration.wire;

import com.fasterxml.jackson.databind.JsonNode;
import dev.ration.flow.Ids;
import dev.ration.quota.Event;
import dev.ration.terms.Resource;
import dev.ration.terms.subject.Subject;
import dev.ration.value.Texts;
import java.util.List;

/** A report of work already served, in Ration's own form or as a CloudEvent. */
public final class EventJson {
    private static final List<String> FIELDS = List.of("id", "subject", "resource", "amount", "time");

    private EventJson() {}

    /** {@code defaultMillis} is the time of an event that gives none. */
    public static Event read(JsonNode node, String path, long defaultMillis) {
        return read(fields(node, path), defaultMillis);
    }

    /** Checks the shape alone: an object with no unknown field, but for a CloudEvent's extensions. */
    public static Fields fields(JsonNode node, String path) {
        return CloudEventJson.isOne(node::has) ? Fields.open(node, path) : Fields.of(node, path, FIELDS);
    }

    public static Event read(Fields fields, long defaultMillis) {
        if (CloudEventJson.isOne(fields::mentions)) {
            return CloudEventJson.read(fields, defaultMillis);
        }
        return new Event(
                fields.optional("id", Ids::parse),
                fields.required("subject", Subject::parse),
                fields.required("resource", Resource::parseName),
                fields.amount("amount"),
                fields.optional("time", Texts::instantMillis, defaultMillis));
    }
}
