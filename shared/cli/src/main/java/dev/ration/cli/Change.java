package dev.ration.cli;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.NullNode;
import dev.ration.value.Texts;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One difference between the service and a file.
 *
 * @param before null for an addition
 * @param after null for a removal
 */
record Change(
        Section section,
        @Nullable JsonNode before,
        @Nullable JsonNode after) {
    enum Action {
        ADD('+'),
        CHANGE('~'),
        REMOVE('-');

        private final char sign;

        Action(char sign) {
            this.sign = sign;
        }
    }

    Action action() {
        return before == null ? Action.ADD : after == null ? Action.REMOVE : Action.CHANGE;
    }

    JsonNode entry() {
        return after != null ? after : requireNonNull(before);
    }

    /** The fields whose value differs. They are compared as text, since 5 may be held as an int or as a long. */
    List<String> fields() {
        Set<String> names = new LinkedHashSet<>();
        Stream.of(after, before)
                .filter(Objects::nonNull)
                .forEach(side -> side.fieldNames().forEachRemaining(names::add));
        return names.stream()
                .filter(name -> !value(before, name)
                        .toString()
                        .equals(value(after, name).toString()))
                .toList();
    }

    Map<String, @Nullable Object> json(@Nullable Effect effect) {
        Map<String, @Nullable Object> json = new LinkedHashMap<>();
        json.put("action", Texts.keyword(action()));
        json.put("section", section.key);
        json.put("before", before);
        json.put("after", after);
        json.putAll(effect == null ? Map.of() : effect.json());
        return json;
    }

    /** A heading, then a line for each field that differs. */
    Stream<String> lines() {
        String heading = action().sign + " " + section.title(entry());
        Stream<String> details = section == Section.DOMAINS && after != null
                ? DomainLines.between(before, after)
                : switch (action()) {
                    case ADD ->
                        Brief.of(section, entry()).properties().stream()
                                .filter(field -> !section.identity(entry()).containsKey(field.getKey()))
                                .map(field -> field.getKey() + ": " + Human.text(field.getValue()));
                    case CHANGE ->
                        fields().stream().map(name -> name + ": " + shown(before, name) + " -> " + shown(after, name));
                    case REMOVE -> Stream.empty();
                };
        return Stream.concat(Stream.of(heading), details.map(line -> "    " + line))
                .map(Human::printable);
    }

    private static JsonNode value(@Nullable JsonNode entry, String name) {
        return entry != null && entry.has(name) ? entry.get(name) : NullNode.getInstance();
    }

    private static String shown(@Nullable JsonNode entry, String name) {
        return Human.text(value(Brief.withSizes(requireNonNull(entry)), name));
    }
}
