package dev.ration.table;

/** The shape of the one table. The local table and the deployed one are both made from it. */
public final class Schema {
    public static final String PARTITION = "pk";
    public static final String SORT = "sk";

    /** A sparse, keys-only index of the items that a job must visit. */
    public static final String DUE_INDEX = "due";

    public static final String DUE_QUEUE = "dueQueue";
    public static final String DUE_AT = "dueAt";

    /** A sparse index of whole items, for reports and search. No two items of a ranking have the same rank. */
    public static final String RANK_INDEX = "rank";

    public static final String RANKING = "ranking";

    /** ASCII, so that every store puts ranks in the same order. */
    public static final String RANK = "rank";

    /** Epoch seconds after which the table may drop a finished item. */
    public static final String TTL = "ttl";

    public static final String FORMAT = "format";

    /** Written to every item. An item of a later format is refused, never misread. */
    public static final long FORMAT_VERSION = 1;

    private Schema() {}

    /** For an item that a store has decoded. */
    public static Item readable(Item item) {
        if (item.number(FORMAT) > FORMAT_VERSION) {
            throw new Item.Unreadable(
                    item.key(), "a later release of Ration wrote it, in format " + item.number(FORMAT));
        }
        return item;
    }
}
