package dev.ration.terms;

import dev.ration.table.Item;
import dev.ration.table.Update;
import java.time.LocalDate;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The instant at which a subject's months were last made to start anew. It is kept in the profile under the name of its
 * anchor, so that of two copies of one request, however they race, only the first sets it.
 */
public final class Restart {
    private static final String ATTRIBUTE = "restart.";

    private Restart() {}

    public static boolean cuts(Period period) {
        return period.kind() == Period.Kind.MONTH;
    }

    /** 0 if there has been none. */
    public static long atMillis(Item profile) {
        return profile.namesAfter(ATTRIBUTE).stream()
                .mapToLong(anchor -> profile.number(ATTRIBUTE + anchor))
                .max()
                .orElse(0);
    }

    public static boolean isRepeat(Item profile, LocalDate anchor) {
        return profile.has(ATTRIBUTE + anchor);
    }

    /** For {@link Update#setAll}: what puts a restart in the place of the profile's last. */
    public static Map<String, @Nullable Object> changes(Item profile, LocalDate anchor, long atMillis) {
        Map<String, @Nullable Object> changes = new HashMap<>();
        profile.namesAfter(ATTRIBUTE).forEach(earlier -> changes.put(ATTRIBUTE + earlier, null));
        changes.put(ATTRIBUTE + anchor, new Update.AssignIfAbsent(atMillis));
        return changes;
    }
}
