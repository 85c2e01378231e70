package dev.ration.admin;

import dev.ration.terms.subject.ProfileEdit;
import dev.ration.terms.subject.Subject;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * One subject of an import.
 *
 * @param path where it stood in its request, for errors
 * @param usage by resource, its descendants' included
 */
public record Imported(String path, ProfileEdit edit, Map<String, Long> usage) {
    public Subject subject() {
        return edit.subject();
    }

    /** Lists of at most {@code most} entries that have the same key. */
    static <T> List<List<T>> groups(List<T> all, Function<T, ?> key, int most) {
        List<List<T>> groups = new ArrayList<>();
        Map<Object, List<T>> open = new HashMap<>();
        for (T each : all) {
            List<T> group = open.get(key.apply(each));
            if (group == null || group.size() == most) {
                group = new ArrayList<>();
                open.put(key.apply(each), group);
                groups.add(group);
            }
            group.add(each);
        }
        return groups;
    }
}
