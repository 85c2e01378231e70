package dev.ration.quota.account;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import dev.ration.flow.Caches;
import dev.ration.flow.Lists;
import dev.ration.flow.SharedRuns;
import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.table.Item;
import dev.ration.table.Key;
import dev.ration.table.Table;
import io.smallrye.mutiny.Uni;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads busy accounts with their lanes, and keeps a view of each up to date with the items that this process writes. */
public final class BusyAccounts {
    /** On a busy account's own item: the name of its set of lanes, and one character for each of them. */
    public static final String SERIES = "lanes.series";

    public static final String LENT_TO = "lanes.lentTo";

    /** The epoch that an item is in, and a lane's total when that began. */
    public static final String EPOCH = "epoch";

    public static final String BASE = "base";

    private static final int ITEMS_KEPT = 2500;
    private static final int READS = 5;

    private final Table table;
    private final Time time;
    private final SharedRuns<AccountKey, Account> reads = new SharedRuns<>();
    private final Cache<AccountKey, View> views =
            Caches.ofWeight(ITEMS_KEPT, (key, view) -> view.account.lanes().size());

    private record View(Account account, long readAtMillis) {}

    BusyAccounts(Table table, Time time) {
        this.table = table;
        this.time = time;
    }

    static boolean hasLanes(Item main) {
        return main.has(SERIES);
    }

    public static String laneName(String series, int lane) {
        return series + "." + lane;
    }

    public boolean knows(AccountKey key) {
        return views.getIfPresent(key) != null;
    }

    /** The view, unless it is too old. The more lanes there are to read, the longer one is kept. */
    @Nullable
    public Account recent(AccountKey key) {
        View view = views.getIfPresent(key);
        return view != null
                        && Math.abs(time.nowMillis() - view.readAtMillis)
                                < Time.SECOND + 10L * view.account.lanes().size()
                ? view.account
                : null;
    }

    /** Reads the account and all its lanes. */
    Uni<Account> refresh(AccountKey key) {
        return reads.joinNext(key, () -> read(key, 1));
    }

    public void forget(AccountKey key) {
        views.invalidate(key);
    }

    /** Takes in one item. One that shows another epoch makes the whole view too old to use. */
    void note(AccountKey key, Item item) {
        views.asMap().computeIfPresent(key, (unused, view) -> {
            Account old = view.account;
            if (!item.exists() || item.number(EPOCH) > old.main().number(EPOCH)) {
                return new View(old, 0);
            }
            List<Item> lanes = Lists.map(old.lanes(), lane -> newer(lane, item));
            return new View(new Account(key, newer(old.main(), item), lanes), view.readAtMillis);
        });
    }

    /** Takes in a whole account, keeping any item of which this process has since seen a later version. */
    public Account store(Account account, long readAtMillis) {
        if (!account.isBusy()) {
            forget(account.key());
            return account;
        }
        View stored = views.asMap().merge(account.key(), new View(account, readAtMillis), (old, read) -> {
            if (!inSameEpoch(old.account.main(), account.main())) {
                return read;
            }
            List<Item> lanes = IntStream.range(0, account.lanes().size())
                    .mapToObj(i ->
                            newer(account.lanes().get(i), old.account.lanes().get(i)))
                    .toList();
            return new View(new Account(account.key(), newer(account.main(), old.account.main()), lanes), readAtMillis);
        });
        return requireNonNull(stored).account;
    }

    private Uni<Account> read(AccountKey key, int tries) {
        long now = time.nowMillis();
        return table.get(key.key()).chain(main -> {
            int count = hasLanes(main) ? main.text(LENT_TO).length() : 0;
            List<Key> keys = IntStream.range(0, count)
                    .mapToObj(i -> key.item(laneName(main.text(SERIES), i)))
                    .toList();
            return (count == 0 ? Steps.just(List.<Item>of()) : table.getAll(keys)).chain(lanes -> {
                if (lanes.stream().allMatch(Item::exists)) {
                    return Steps.just(store(new Account(key, main, lanes), now));
                }
                // The account was deleted between the two reads.
                return tries < READS
                        ? read(key, tries + 1)
                        : Steps.fail(new Item.Unreadable(key.key(), "a lane is missing"));
            });
        });
    }

    private static boolean inSameEpoch(Item main, Item other) {
        return Stream.of(SERIES, EPOCH, LENT_TO)
                .allMatch(name ->
                        Objects.equals(main.values().get(name), other.values().get(name)));
    }

    private static Item newer(Item item, Item other) {
        return other.key().equals(item.key()) && other.number(Account.VERSION) > item.number(Account.VERSION)
                ? other
                : item;
    }
}
