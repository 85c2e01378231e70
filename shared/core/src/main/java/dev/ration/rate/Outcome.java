package dev.ration.rate;

import dev.ration.flow.Lists;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How one entry fared.
 *
 * @param readings one for each finite limit, after the call
 * @param refusing the limit without room that takes longest to have it, or null if all had room, whatever the mode
 * @param degraded Redis was down, so this process counted alone
 */
public record Outcome(List<Reading> readings, @Nullable Reading refusing, boolean degraded) {
    static final Outcome UNLIMITED = new Outcome(List.of(), null, false);

    /** The instant at which each finite limit counted the entry. */
    List<Long> atMillis() {
        return Lists.map(readings, Reading::atMillis);
    }
}
