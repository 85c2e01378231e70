package dev.ration.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.ration.problem.Problem;
import java.net.URLDecoder;
import java.util.Locale;

/** Reads the text in paths and queries. */
public final class Urls {
    private Urls() {}

    /** A query as an object of texts, so that it is read by the same rules as a body. */
    public static JsonNode query(String rawQuery) {
        ObjectNode values = JsonNodeFactory.instance.objectNode();
        for (String pair : rawQuery.split("&")) {
            int equals = pair.indexOf('=');
            String name = decode(equals < 0 ? pair : pair.substring(0, equals));
            if (values.has(name)) {
                throw Problem.invalid("The query gives " + Problem.quote(name) + " twice");
            }
            if (!pair.isEmpty()) {
                values.put(name, equals < 0 ? "" : decode(pair.substring(equals + 1)));
            }
        }
        return values;
    }

    /** In a path, unlike a query, a plus sign is itself. */
    public static String decodeSegment(String raw) {
        return decode(raw.replace("+", "%2B"));
    }

    private static String decode(String raw) {
        try {
            String text = URLDecoder.decode(raw, UTF_8);
            // Bytes that are not UTF-8 all decode to one character, and different names would then share a counter.
            if (text.indexOf('\uFFFD') < 0 || raw.toUpperCase(Locale.ROOT).contains("%EF%BF%BD")) {
                return text;
            }
        } catch (IllegalArgumentException e) {
            throw malformed(raw);
        }
        throw malformed(raw);
    }

    private static Problem malformed(String raw) {
        return Problem.invalid(Problem.quote(raw) + " is not percent-encoded UTF-8");
    }
}
