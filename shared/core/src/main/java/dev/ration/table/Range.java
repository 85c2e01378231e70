package dev.ration.table;

/**
 * The items of one partition whose sort keys lie between two bounds, both included.
 *
 * @param ranked whether these are a ranking and ranks of {@link Schema#RANK_INDEX}, which lags, and is read only upwards
 */
public record Range(String partition, String from, String to, boolean descending, boolean ranked) {
    public Range(String partition, String from, String to, boolean descending) {
        this(partition, from, to, descending, false);
    }

    public static Range of(String partition) {
        return new Range(partition, " ", "\u007f", false);
    }

    /** The prefix must end in an ASCII character. */
    public static Range of(String partition, String prefix) {
        int last = prefix.length() - 1;
        return new Range(partition, prefix, prefix.substring(0, last) + (char) (prefix.charAt(last) + 1), false);
    }

    public boolean holds(Key key) {
        return key.sort().compareTo(from) >= 0 && key.sort().compareTo(to) <= 0;
    }

    Range startingAt(String sort) {
        return new Range(partition, sort, to, descending, ranked);
    }

    Range inRankIndex() {
        return new Range(partition, from, to, false, true);
    }

    public Range reversed() {
        return new Range(partition, from, to, !descending);
    }

    /** Where to resume from a page token that a caller sent back. */
    public Item resume(String token) {
        var key = new Key(partition, PageTokens.decode(token));
        if (!holds(key)) {
            throw PageTokens.foreign();
        }
        return Item.missing(key);
    }
}
