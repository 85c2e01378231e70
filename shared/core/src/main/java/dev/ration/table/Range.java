package dev.ration.table;

import dev.ration.problem.Problem;

/** The items of one partition whose sort keys lie between two bounds, both included. */
public record Range(String partition, String from, String to, boolean descending) {
    public static Range of(String partition) {
        return new Range(partition, " ", "\u007f", false);
    }

    /** The prefix must end in an ASCII character. */
    public static Range of(String partition, String prefix) {
        int last = prefix.length() - 1;
        return new Range(partition, prefix, prefix.substring(0, last) + (char) (prefix.charAt(last) + 1), false);
    }

    public Range reversed() {
        return new Range(partition, from, to, !descending);
    }

    /** Where to resume from a page token that a caller sent back. */
    public Item resume(String token) {
        String sort = PageTokens.decode(token);
        if (sort.compareTo(from) < 0 || sort.compareTo(to) > 0) {
            throw Problem.invalid("is not a page token of this listing").at("next");
        }
        return Item.missing(new Key(partition, sort));
    }
}
