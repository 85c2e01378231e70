package dev.ration.acceptance.contract;

import com.fasterxml.jackson.databind.JsonNode;
import dev.ration.acceptance.Target;
import dev.ration.testkit.Answer;
import dev.ration.testkit.Caller;
import dev.ration.wire.Route;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A call that the OpenAPI document gives as an example.
 *
 * @param pointer where its operation stands in the document
 * @param query its parameters, percent-encoded
 */
record Example(
        String method,
        String path,
        Map<String, String> query,
        @Nullable JsonNode body,
        String pointer) {
    static final String BODY = "/requestBody/content/application~1json";

    static JsonNode document(Target server) {
        return server.caller(null).get("/q/openapi?format=json").expect(200).json();
    }

    /** In the order in which they succeed: the document's, with writes first on each path and deletions last. */
    static List<Example> all(JsonNode document) {
        List<Example> examples = new ArrayList<>();
        List<Example> deletions = new ArrayList<>();
        document.get("paths").fieldNames().forEachRemaining(path -> {
            Stream.of("put", "post", "get").forEach(method -> examples.addAll(of(document, path, method)));
            deletions.addAll(0, of(document, path, "delete"));
        });
        examples.addAll(deletions);
        return examples;
    }

    /** Where the node at a pointer really is, if it is only a reference. */
    static String follow(JsonNode document, String pointer) {
        return document.at(pointer).path("$ref").asText("#" + pointer).substring(1);
    }

    Answer send(Caller caller) {
        return caller.send(method, target(), body == null ? null : body.toString());
    }

    String target() {
        return path
                + query.entrySet().stream()
                        .map(Object::toString)
                        .collect(Collectors.joining("&", query.isEmpty() ? "" : "?", ""));
    }

    Example withBody(JsonNode other) {
        return new Example(method, path, query, other, pointer);
    }

    Example withParameter(String name, String value) {
        Map<String, String> more = new LinkedHashMap<>(query);
        more.put(name, value);
        return new Example(method, path, more, body, pointer);
    }

    @Override
    public String toString() {
        return method + " " + target();
    }

    private static List<Example> of(JsonNode document, String template, String method) {
        String pointer = "/paths/" + template.replace("/", "~1") + "/" + method;
        JsonNode operation = document.at(pointer);
        // A backup is no JSON, and only an embedded table has one. A key's id is drawn, so no example has it.
        if (operation.isMissingNode()
                || List.of(Route.BACKUP.path(), Route.REVOKE_KEY.path()).contains(template)) {
            return List.of();
        }
        String path = template;
        Map<String, String> query = new LinkedHashMap<>();
        for (int i = 0; i < operation.path("parameters").size(); i++) {
            JsonNode parameter = document.at(follow(document, pointer + "/parameters/" + i));
            String name = parameter.get("name").asText();
            String value = Caller.encode(parameter.path("example").asText());
            if (parameter.get("in").asText().equals("path")) {
                path = path.replace("{" + name + "}", value);
            } else if (!value.isEmpty()) {
                query.put(name, value);
            }
        }
        var example = new Example(
                method.toUpperCase(Locale.ROOT), path, query, operation.at(BODY).get("example"), pointer);
        List<JsonNode> bodies = operation.at(BODY).path("examples").findValues("value");
        return bodies.isEmpty()
                ? List.of(example)
                : bodies.stream().map(example::withBody).toList();
    }
}
