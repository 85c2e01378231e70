package dev.ration.table;

import dev.ration.problem.Code;
import dev.ration.problem.Problem;
import io.smallrye.mutiny.Uni;

/**
 * The versions of policies and rate rules. All come from one count, so a thing that is deleted and made again never has
 * a version that it had before.
 */
public final class Versions {
    public static final String ATTRIBUTE = "version";
    /** A request gave no version. */
    public static final long ANY = -1;
    /** That of a thing that does not exist. */
    public static final long NONE = 0;
    /** That of an item that was stored without one. It is never drawn. */
    public static final long FIRST = 1;

    private Versions() {}

    public static Uni<Long> draw(Table table) {
        return table.update(new Update(TableKeys.VERSIONS).add(ATTRIBUTE, 1).repeatable())
                .map(count -> FIRST + count.orElseThrow().number(ATTRIBUTE));
    }

    public static long of(Item item) {
        return item.exists() ? Math.max(FIRST, item.number(ATTRIBUTE)) : NONE;
    }

    /** {@code path} is where the entry stood in its request. */
    public static void mustBeCurrent(long given, long current, String path) {
        if (given != ANY && given != current) {
            throw changed(
                    current == NONE ? "there is no such entry now" : "the stored entry has version " + current, path);
        }
    }

    /** For a write that found the version current, and was then beaten to it. */
    public static Problem overtaken(String path) {
        return changed("another request has just changed this entry", path);
    }

    private static Problem changed(String why, String path) {
        return new Problem(Code.CHANGED, "is not current: " + why + "; read it again")
                .at(path.isEmpty() ? ATTRIBUTE : path + "." + ATTRIBUTE);
    }
}
