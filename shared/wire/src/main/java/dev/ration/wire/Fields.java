package dev.ration.wire;

import com.fasterxml.jackson.databind.JsonNode;
import dev.ration.problem.Problem;
import dev.ration.value.Amounts;
import dev.ration.value.Texts;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The fields of one JSON object or query. An unknown field is refused, and every error is blamed on the path of the
 * field that caused it. An optional field that is null counts as left out, except for an amount.
 */
public final class Fields {
    private final JsonNode object;
    private final String path;

    private Fields(JsonNode object, String path) {
        this.object = object;
        this.path = path;
    }

    /** Reads one entry of a request, given where it stands in it. */
    public interface Reader<T> {
        T read(JsonNode node, String path);
    }

    /** For an object of another's format, whose other fields are not ours to judge. */
    static Fields open(JsonNode node, String path) {
        if (!node.isObject()) {
            throw Problem.invalid((path.isEmpty() ? "The body " : "") + "must be an object")
                    .at(path);
        }
        return new Fields(node, path);
    }

    public static Fields of(JsonNode node, String path, List<String> known) {
        Fields fields = open(node, path);
        for (Iterator<String> names = node.fieldNames(); names.hasNext(); ) {
            String name = names.next();
            if (!known.contains(name)) {
                String hint = known.isEmpty() ? "none is taken here" : "the fields are " + String.join(", ", known);
                throw Problem.invalid("is not a known field; " + hint)
                        .at(fields.pathOf(name.isEmpty() || name.length() > 80 ? Problem.quote(name) : name));
            }
        }
        return fields;
    }

    /** Reads one object, or an array of them. */
    public static <T> List<T> oneOrMany(JsonNode node, Reader<T> reader) {
        return node.isArray() ? array(node, "", Json.LONGEST_ARRAY, reader) : List.of(reader.read(node, ""));
    }

    public static <T> List<T> array(JsonNode node, String path, int most, Reader<T> reader) {
        String subject = path.isEmpty() ? "The body " : "";
        if (!node.isArray()) {
            throw Problem.invalid(subject + "must be an array").at(path);
        }
        if (node.size() > most) {
            throw Problem.invalid(subject + "has " + node.size() + " entries, and the most is " + most)
                    .at(path);
        }
        List<T> entries = new ArrayList<>(node.size());
        for (int i = 0; i < node.size(); i++) {
            entries.add(reader.read(node.get(i), path + "[" + i + "]"));
        }
        return entries;
    }

    /** Parses a text, or a number as it was written. */
    public static <T> T scalar(JsonNode node, String path, Function<String, T> parser) {
        return Problem.blaming(path, () -> parser.apply(text(node)));
    }

    /** Whether the field is there at all, if only as null. */
    public boolean mentions(String name) {
        return object.has(name);
    }

    public boolean has(String name) {
        return object.hasNonNull(name);
    }

    public <T> T required(String name, Function<String, T> parser) {
        JsonNode node = object.get(name);
        if (node == null) {
            throw Problem.invalid("is required").at(pathOf(name));
        }
        try {
            return parser.apply(text(node));
        } catch (Problem problem) {
            throw problem.at(pathOf(name));
        }
    }

    public <T> @Nullable T optional(String name, Function<String, T> parser) {
        return has(name) ? required(name, parser) : null;
    }

    public <T> T optional(String name, Function<String, T> parser, T otherwise) {
        return has(name) ? required(name, parser) : otherwise;
    }

    public long amount(String name) {
        JsonNode node = object.path(name);
        return node.isInt() && node.intValue() >= 0 ? node.intValue() : required(name, Amounts::parse);
    }

    public long amount(String name, long otherwise) {
        return mentions(name) ? amount(name) : otherwise;
    }

    /** False when left out. An empty text is refused: it is what a script sends for a variable that is not set. */
    public boolean flag(String name) {
        String text = object.path(name).asText().strip();
        if (!has(name) || text.equalsIgnoreCase("false")) {
            return false;
        }
        if (text.equalsIgnoreCase("true")) {
            return true;
        }
        throw Problem.invalid("must be true or false").at(pathOf(name));
    }

    public <T> List<T> list(String name, int most, Reader<T> reader) {
        return array(object.path(name), pathOf(name), most, reader);
    }

    JsonNode node(String name) {
        return object.path(name);
    }

    /** An object whose names are the caller's own. */
    public <T> Map<String, T> map(String name, int most, UnaryOperator<String> names, Function<String, T> values) {
        JsonNode node = object.path(name);
        if (!node.isObject() || node.size() > most) {
            throw Problem.invalid("must be an object of at most " + most + " names with values")
                    .at(pathOf(name));
        }
        var inner = new Fields(node, pathOf(name));
        Map<String, T> entries = new HashMap<>();
        node.fieldNames()
                .forEachRemaining(
                        each -> entries.put(inner.build(() -> names.apply(each)), inner.required(each, values)));
        return entries;
    }

    /** Builds something from several fields, blaming the object as a whole for what is wrong. */
    public <T> T build(Supplier<T> builder) {
        return Problem.blaming(path, builder);
    }

    public String pathOf(String name) {
        return path.isEmpty() ? name : path + "." + name;
    }

    private static String text(JsonNode node) {
        if (!node.isTextual() && !node.isNumber()) {
            throw Problem.invalid("must be a text or a number, not " + Texts.keyword(node.getNodeType()));
        }
        // The point of a JSON number marks no thousands, and a further 0 tells the parsers so.
        return node.isNumber() && Amounts.mayMarkThousands(node.asText()) ? node.asText() + "0" : node.asText();
    }
}
