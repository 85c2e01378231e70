package dev.ration.wire;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.ration.problem.Problem;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.StringReader;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.regex.Pattern;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;
import org.yaml.snakeyaml.reader.StreamReader;
import org.yaml.snakeyaml.reader.UnicodeReader;

/**
 * Reads YAML without its guesses at types. Every scalar but null stays the text that was written, and its field gives
 * it a meaning: the plan {@code no} is not false, and the user {@code 007} is not 7.
 */
final class YamlOutline {
    /** The scanner's time grows with the square of a word's length. */
    private static final int LONGEST_LINE = 100_000;

    /** Text pasted from a page has these, which look like the spaces that YAML needs. */
    private static final Pattern FALSE_SPACE = Pattern.compile("[ -]*+(\\w++:)?[\\h&&[^ \\t]]");

    private final Outline outline;

    private YamlOutline(Outline outline) {
        this.outline = outline;
    }

    static void read(byte[] bytes, Outline outline) throws IOException {
        var text = new StringWriter();
        try (var reader = new UnicodeReader(new ByteArrayInputStream(bytes))) {
            reader.transferTo(text);
        }
        new YamlOutline(outline).whole(text.toString());
    }

    private void whole(String text) {
        checkLines(text);
        var options = new LoaderOptions();
        options.setCodePointLimit(Integer.MAX_VALUE);
        options.setMaxAliasesForCollections(Integer.MAX_VALUE);
        try {
            for (Node document : new Yaml(options).composeAll(new StringReader(text))) {
                if (document.getTag().equals(Tag.NULL)) {
                    continue;
                }
                if (!outline.root().isMissingNode()) {
                    throw outline.problem(line(document), "a second YAML document starts here; join it to the first");
                }
                outline.root(value(document, "", 0));
            }
        } catch (MarkedYAMLException e) {
            throw explain(e);
        } catch (YAMLException e) {
            throw outline.problem(1, "not valid YAML: " + e.getMessage());
        }
    }

    private void checkLines(String text) {
        int number = 1;
        for (Iterator<String> lines = text.lines().iterator(); lines.hasNext(); number++) {
            String line = lines.next();
            if (line.length() > LONGEST_LINE) {
                throw outline.problem(number, "is over " + LONGEST_LINE + " characters long; name a JSON file *.json");
            }
            if (FALSE_SPACE.matcher(line).lookingAt()) {
                throw outline.problem(number, "has a no-break or other special space; type a plain one");
            }
            if (!line.codePoints().allMatch(StreamReader::isPrintable)) {
                throw outline.problem(number, "holds a control character; save the file as plain UTF-8 text");
            }
        }
    }

    private Problem explain(MarkedYAMLException e) {
        String context = requireNonNullElse(e.getContext(), "");
        String hint = context.contains("alias") ? "; a * must be in quotes, as in api: \"*\"" : "";
        String start = e.getContextMark() == null
                ? ""
                : " (" + context + " from line " + (e.getContextMark().getLine() + 1) + ")";
        String cause = e.getProblem().replaceAll("\\p{Cntrl}", "").strip();
        return outline.problem(e.getProblemMark().getLine() + 1, "not valid YAML: " + cause + start + hint);
    }

    private JsonNode value(Node node, String path, int depth) {
        outline.note(path, line(node), depth);
        if (!node.getTag().startsWith(Tag.PREFIX) || node.getTag().equals(Tag.BINARY)) {
            throw outline.problem(line(node), path + ": a text that starts with ! must be in quotes");
        }
        if (node instanceof MappingNode mapping) {
            return object(mapping, path, depth);
        }
        if (node instanceof SequenceNode sequence) {
            ArrayNode array = JsonNodeFactory.instance.arrayNode();
            sequence.getValue().forEach(entry -> array.add(value(entry, path + "[" + array.size() + "]", depth + 1)));
            return array;
        }
        return node.getTag().equals(Tag.NULL)
                ? NullNode.getInstance()
                : TextNode.valueOf(((ScalarNode) node).getValue());
    }

    private JsonNode object(MappingNode mapping, String path, int depth) {
        ObjectNode object = JsonNodeFactory.instance.objectNode();
        List<Node> merged = new ArrayList<>();
        for (NodeTuple field : mapping.getValue()) {
            if (!(field.getKeyNode() instanceof ScalarNode key)) {
                throw outline.problem(line(field.getKeyNode()), "a field's name must be a plain word");
            }
            Node value = field.getValueNode();
            String at = Outline.path(path, key.getValue());
            if (key.getTag().equals(Tag.MERGE)) {
                merged.addAll(value instanceof SequenceNode several ? several.getValue() : List.of(value));
            } else if (object.has(key.getValue())) {
                throw outline.repeated(line(key), at);
            } else {
                outline.note(at, line(key), depth);
                object.set(key.getValue(), value(value, at, depth + 1));
            }
        }
        for (Node source : merged) {
            if (!(value(source, path, depth + 1) instanceof ObjectNode inherited)) {
                throw outline.problem(line(source), path + ": << takes an object, or a list of them");
            }
            inherited.properties().forEach(field -> object.putIfAbsent(field.getKey(), field.getValue()));
        }
        return object;
    }

    private static int line(Node node) {
        return node.getStartMark().getLine() + 1;
    }
}
