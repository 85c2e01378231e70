package dev.ration.terms.subject;

import dev.ration.table.Item;
import dev.ration.table.Key;
import dev.ration.table.TableKeys;
import dev.ration.value.Texts;
import java.time.LocalDate;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What is on record about a subject. One that was never written has an empty profile.
 *
 * @param generation rises with each change of parent; holds on levels are conditional on it
 * @param movingSinceMillis when a move that is still under way began, or 0
 */
public record Profile(
        Subject subject,
        @Nullable Subject parent,
        @Nullable String plan,
        @Nullable String email,
        @Nullable LocalDate anchor,
        long generation,
        long movingSinceMillis) {
    /** A subject and up to three ancestors. */
    public static final int DEEPEST = 4;

    public static final String PARENT = "parent";
    public static final String GENERATION = "generation";
    public static final String MOVING_SINCE = "movingSince";

    public static Key key(Subject subject) {
        return TableKeys.profile(subject.name());
    }

    public static Profile empty(Subject subject) {
        return new Profile(subject, null, null, null, null, 0, 0);
    }

    public static Profile read(Subject subject, Item stored) {
        return stored.read(item -> new Profile(
                subject,
                item.has(PARENT) ? Subject.parse(item.text(PARENT)) : null,
                item.optionalText("plan"),
                item.optionalText("email"),
                item.has("anchor") ? Texts.date(item.text("anchor")) : null,
                item.number(GENERATION),
                item.number(MOVING_SINCE)));
    }

    public boolean takesPlanFrom(Subject above) {
        return plan == null && above.equals(parent);
    }

    /** The fields that are set, in the API's words. */
    public Map<String, Object> fields() {
        Map<String, Object> fields = new LinkedHashMap<>();
        fields.put("subject", subject.name());
        Optional.ofNullable(parent).ifPresent(value -> fields.put(PARENT, value.name()));
        Optional.ofNullable(plan).ifPresent(value -> fields.put("plan", value));
        Optional.ofNullable(email).ifPresent(value -> fields.put("email", value));
        Optional.ofNullable(anchor).ifPresent(value -> fields.put("anchor", value.toString()));
        return fields;
    }
}
