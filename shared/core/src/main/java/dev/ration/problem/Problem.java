package dev.ration.problem;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A request that cannot be carried out as written. Nothing was changed, and the message names the cause. */
public final class Problem extends RuntimeException {
    private final Code code;
    private final @Nullable String field;

    public Problem(Code code, String detail) {
        this(code, detail, null);
    }

    private Problem(Code code, String detail, @Nullable String field) {
        super(detail, null, false, false);
        this.code = code;
        this.field = field;
    }

    public static Problem invalid(String detail) {
        return new Problem(Code.INVALID, detail);
    }

    public static Problem idReused(String id) {
        return new Problem(Code.ID_REUSED, "The id " + quote(id) + " was already used with other content");
    }

    /** Shortens a caller's text, so that an error never echoes a megabyte. */
    public static String quote(String text) {
        return '"' + (text.length() > 80 ? text.substring(0, text.offsetByCodePoints(0, 38)) + "…" : text) + '"';
    }

    /** Reads something, and blames whatever is wrong with it on a field. */
    public static <T> T blaming(String path, Supplier<T> reader) {
        try {
            return reader.get();
        } catch (Problem problem) {
            throw problem.at(path);
        }
    }

    /** The same problem, blamed on a field such as {@code [2].limit}. The innermost blame stands. */
    public Problem at(String path) {
        return field != null || path.isEmpty() ? this : new Problem(code, path + ": " + detail(), path);
    }

    /** The same problem, for an entry of an array whose fields were blamed without their index. */
    public Problem within(String entry) {
        return field == null ? at(entry) : new Problem(code, entry + "." + detail(), entry + "." + field);
    }

    public Code code() {
        return code;
    }

    public String detail() {
        return String.valueOf(getMessage());
    }

    public @Nullable String field() {
        return field;
    }
}
