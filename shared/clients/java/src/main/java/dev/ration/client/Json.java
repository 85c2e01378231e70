package dev.ration.client;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.util.ByteArrayBuilder;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** The bodies of requests and answers. */
final class Json {
    private static final ObjectMapper MAPPER = new ObjectMapper();

    /** A body that writes itself. */
    interface Content {
        void writeTo(JsonGenerator out) throws IOException;
    }

    private Json() {}

    /** Takes {@link Content}, or whatever Jackson can write. Null is no body. */
    static byte[] bytes(@Nullable Object body) {
        var bytes = new ByteArrayBuilder();
        try (JsonGenerator out = MAPPER.createGenerator(bytes)) {
            if (body instanceof Content content) {
                content.writeTo(out);
            } else if (body != null) {
                out.writeObject(body);
            }
        } catch (IOException e) {
            throw new IllegalArgumentException("The body cannot be written as JSON", e);
        }
        return bytes.toByteArray();
    }

    /** Missing, if it is not JSON. */
    static JsonNode read(byte[] body) {
        try {
            return MAPPER.readTree(body);
        } catch (IOException notJson) {
            return MissingNode.getInstance();
        }
    }
}
