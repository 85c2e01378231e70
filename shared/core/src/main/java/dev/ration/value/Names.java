package dev.ration.value;

import dev.ration.problem.Problem;
import java.util.List;
import java.util.function.UnaryOperator;

/** Some names, each given whole or by its start and a star. */
public record Names(List<String> patterns) {
    public static final String STAR = "*";
    public static final Names ALL = new Names(List.of(STAR));

    /** With a star inside, {@code a**} would seem to include the pattern {@code a*}, which is wider. */
    public static String parsePattern(String text, UnaryOperator<String> parseName) {
        int star = text.indexOf(STAR);
        if (star >= 0 && star < text.length() - 1) {
            throw Problem.invalid("may have a * only at its end, unlike " + Problem.quote(text));
        }
        return star < 0 ? parseName.apply(text) : star == 0 ? STAR : parseName.apply(text.substring(0, star)) + STAR;
    }

    /** For a pattern: whether all that it matches is included. */
    public boolean includes(String name) {
        for (int i = 0; i < patterns.size(); i++) {
            String pattern = patterns.get(i);
            if (pattern.endsWith(STAR)
                    ? name.regionMatches(0, pattern, 0, pattern.length() - 1)
                    : pattern.equals(name)) {
                return true;
            }
        }
        return false;
    }

    public boolean includesAll() {
        return patterns.contains(STAR);
    }
}
