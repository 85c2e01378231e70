package dev.ration.wire;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.BooleanNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import java.io.IOException;

/** Reads JSON as editors save it, comments and trailing commas included. A number stays the text that was written. */
final class JsonOutline {
    private static final JsonFactory FACTORY = JsonFactory.builder()
            .enable(JsonReadFeature.ALLOW_JAVA_COMMENTS, JsonReadFeature.ALLOW_TRAILING_COMMA)
            .build();

    private final JsonParser in;
    private final Outline outline;

    private JsonOutline(JsonParser in, Outline outline) {
        this.in = in;
        this.outline = outline;
    }

    static void read(byte[] bytes, Outline outline) throws IOException {
        try (JsonParser in = FACTORY.createParser(bytes)) {
            new JsonOutline(in, outline).whole();
        }
    }

    private void whole() throws IOException {
        try {
            if (in.nextToken() != null) {
                outline.root(value("", 0));
            }
            if (in.nextToken() != null) {
                throw outline.problem(line(), "more follows the end of the JSON object");
            }
        } catch (JsonProcessingException e) {
            String cause = e.getOriginalMessage().replaceFirst("(?s)( \\((start marker|for )|: enable `).*", "");
            throw outline.problem(in.currentLocation().getLineNr(), "not valid JSON: " + cause);
        }
    }

    private JsonNode value(String path, int depth) throws IOException {
        outline.note(path, line(), depth);
        return switch (in.currentToken()) {
            case START_OBJECT -> object(path, depth);
            case START_ARRAY -> array(path, depth);
            case VALUE_NULL -> NullNode.getInstance();
            case VALUE_TRUE, VALUE_FALSE -> BooleanNode.valueOf(in.getBooleanValue());
            default -> TextNode.valueOf(in.getText());
        };
    }

    private JsonNode object(String path, int depth) throws IOException {
        ObjectNode object = JsonNodeFactory.instance.objectNode();
        for (String name = in.nextFieldName(); name != null; name = in.nextFieldName()) {
            if (object.has(name)) {
                throw outline.repeated(line(), Outline.path(path, name));
            }
            in.nextToken();
            object.set(name, value(Outline.path(path, name), depth + 1));
        }
        return object;
    }

    private JsonNode array(String path, int depth) throws IOException {
        ArrayNode array = JsonNodeFactory.instance.arrayNode();
        while (in.nextToken() != JsonToken.END_ARRAY) {
            array.add(value(path + "[" + array.size() + "]", depth + 1));
        }
        return array;
    }

    private int line() {
        return in.currentTokenLocation().getLineNr();
    }
}
