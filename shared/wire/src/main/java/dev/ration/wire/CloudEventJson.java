package dev.ration.wire;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.ration.problem.Problem;
import dev.ration.quota.Event;
import dev.ration.terms.Resource;
import dev.ration.terms.subject.Subject;
import dev.ration.value.Texts;
import java.util.Base64;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** An event in the JSON format of CloudEvents 1.0. Extensions, and whatever else its data holds, are passed over. */
public final class CloudEventJson {
    private static final String VERSION = "specversion";
    private static final String DATA = "data";
    private static final String ENCODED_DATA = "data_base64";
    private static final List<String> ATTRIBUTES = List.of(VERSION, "id", "source", "type", "subject", "time");
    private static final int LONGEST_TEXT = 1024;

    private CloudEventJson() {}

    /** A request's events. In binary mode the attributes are headers, and the body is the data. */
    public static JsonNode structured(Function<String, @Nullable String> headers, JsonNode body) {
        if (headers.apply("ce-" + VERSION) == null || body.has(VERSION)) {
            return body;
        }
        ObjectNode event = JsonNodeFactory.instance.objectNode();
        for (String name : ATTRIBUTES) {
            String value = headers.apply("ce-" + name);
            if (value != null) {
                event.put(name, Fields.scalar(TextNode.valueOf(value), "ce-" + name, Urls::decodeSegment));
            }
        }
        return event.set(DATA, body);
    }

    /** Told by its fields, since a stream's record has no media type. */
    static boolean isOne(Predicate<String> has) {
        return has.test(VERSION) || (has.test("source") && has.test("type") && !has.test("resource"));
    }

    static Event read(Fields fields, long defaultMillis) {
        if (!fields.required(VERSION, Function.identity()).equals("1.0")) {
            throw Problem.invalid("must be 1.0").at(fields.pathOf(VERSION));
        }
        // Escaped, the source ends at the first space, which no id of Ration's own form has.
        String source = text(fields, "source").replace(" ", "%20");
        return new Event(
                source + " " + text(fields, "id"),
                fields.required("subject", Subject::parse),
                fields.required("type", Resource::parseName),
                amount(fields),
                fields.optional("time", Texts::instantMillis, defaultMillis));
    }

    private static String text(Fields fields, String name) {
        return fields.required(name, text -> Texts.plain(text, LONGEST_TEXT));
    }

    private static long amount(Fields fields) {
        if (fields.has(DATA) && fields.has(ENCODED_DATA)) {
            throw Problem.invalid("stands in place of data, so give one or the other")
                    .at(fields.pathOf(ENCODED_DATA));
        }
        JsonNode data = fields.optional(ENCODED_DATA, CloudEventJson::decode, fields.node(DATA));
        return data.isMissingNode() || data.isNull()
                ? 1
                : Fields.open(data, fields.pathOf(DATA)).amount("amount", 1);
    }

    private static JsonNode decode(String base64) {
        try {
            return Json.read(Base64.getDecoder().decode(base64));
        } catch (IllegalArgumentException | Problem unreadable) {
            throw Problem.invalid("must be JSON in base64");
        }
    }
}
