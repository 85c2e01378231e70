package dev.ration.wire;

import com.fasterxml.jackson.databind.JsonNode;
import dev.ration.problem.Problem;
import dev.ration.terms.subject.Profile;
import dev.ration.terms.subject.ProfileEdit;
import dev.ration.terms.subject.Subject;
import dev.ration.value.Texts;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Subjects as callers write them. */
public final class SubjectJson {
    private static final List<String> FIELDS = List.of("subject", "parent", "plan", "email", "anchor");
    private static final List<String> REQUEST_FIELDS =
            Stream.concat(FIELDS.stream(), Stream.of(ProfileEdit.RESTART)).toList();

    private SubjectJson() {}

    public static ProfileEdit read(JsonNode node, String path) {
        return read(Fields.of(node, path, FIELDS));
    }

    /** A request may also ask for a restart, which is an act, and so has no place in a file of limits. */
    public static ProfileEdit readRequest(JsonNode node, String path) {
        Fields fields = Fields.of(node, path, REQUEST_FIELDS);
        ProfileEdit edit = read(fields);
        if (!fields.flag(ProfileEdit.RESTART)) {
            return edit;
        }
        if (!fields.has("anchor")) {
            throw Problem.invalid("is required with restart, so that a repeat can be told")
                    .at(fields.pathOf("anchor"));
        }
        return edit.then(new ProfileEdit(edit.values(), Set.of(ProfileEdit.RESTART)));
    }

    private static ProfileEdit read(Fields fields) {
        var values = new Profile(
                fields.required("subject", Subject::parse),
                fields.optional("parent", Subject::parse),
                fields.optional("plan", Subject::parsePlan),
                fields.optional("email", ProfileEdit::parseEmail),
                fields.optional("anchor", Texts::date),
                0,
                0);
        return new ProfileEdit(values, FIELDS.stream().filter(fields::mentions).collect(Collectors.toSet()));
    }

    /** Every field, with null for one that is not set. */
    public static Map<String, @Nullable Object> write(Profile profile) {
        Map<String, Object> set = profile.fields();
        Map<String, @Nullable Object> fields = new LinkedHashMap<>();
        FIELDS.forEach(name -> fields.put(name, set.get(name)));
        return fields;
    }
}
