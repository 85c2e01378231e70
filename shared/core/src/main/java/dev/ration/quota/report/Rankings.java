package dev.ration.quota.report;

import com.github.benmanes.caffeine.cache.Cache;
import dev.ration.flow.Caches;
import dev.ration.flow.Steps;
import dev.ration.quota.account.AccountKey;
import dev.ration.table.Key;
import dev.ration.table.Range;
import dev.ration.table.Table;
import dev.ration.table.TableKeys;
import dev.ration.table.Update;
import dev.ration.terms.Period;
import dev.ration.terms.Resource;
import dev.ration.terms.Window;
import io.smallrye.mutiny.Uni;
import java.util.ArrayList;
import java.util.List;

/**
 * The partitions of the rank index that hold a resource's accounts. Subjects' windows differ, so each window has its own,
 * for each type of subject and each shard. They are listed as they come into use, and a report merges those that it needs.
 */
final class Rankings {
    private static final int REMEMBERED = 10_000;
    private static final Period YEAR = new Period(Period.Kind.YEAR, 0);

    private final Table table;
    private final long keptMillis;
    private final Cache<Key, Boolean> listed = Caches.ofSize(REMEMBERED);

    /** One in each order. */
    record Ranking(Key key, Window window, String type) {
        /** From a rank on, and up to another. */
        Range range(Order order, String from, String to) {
            return TableKeys.ranks(name(order), from, to);
        }

        String name(Order order) {
            return TableKeys.rankingName(key, order);
        }
    }

    Rankings(Table table, long keptMillis) {
        this.table = table;
        this.keptMillis = keptMillis;
    }

    Ranking of(AccountKey account, Window window) {
        String type = account.subject().type();
        int shard = TableKeys.shardOf(account.key(), table.limits().rankingShards());
        return new Ranking(
                TableKeys.ranking(account.resource(), account.windowStartMillis(), window.endMillis(), type, shard),
                window,
                type);
    }

    /** Must come before the first entry. */
    Uni<?> list(Ranking ranking) {
        if (listed.getIfPresent(ranking.key()) != null) {
            return Steps.done();
        }
        Update update = new Update(ranking.key())
                .set("start", ranking.window().startMillis())
                .set("end", ranking.window().endMillis())
                .set("type", ranking.type());
        return table.update(lapsing(update, ranking.window()).repeatable())
                .invoke(() -> listed.put(ranking.key(), true));
    }

    /** What is indexed for a window stays for as long as its history. */
    Update lapsing(Update update, Window window) {
        return window.ends() ? update.lapseAfter(window.endMillis() + keptMillis) : update;
    }

    /** Those of the levels, or of the windows that an instant lies in. */
    Uni<List<Ranking>> at(Resource resource, long atMillis, long nowMillis) {
        // Before a resource was redefined, its windows may have been of any length.
        long longest = Math.max(
                resource.window().longestMillis(), atMillis < resource.changedAtMillis() ? YEAR.longestMillis() : 0);
        Range range = resource.isLevel()
                ? TableKeys.rankings(resource.name(), TableKeys.NO_WINDOW, TableKeys.NO_WINDOW)
                : TableKeys.rankings(resource.name(), Math.max(0, atMillis - longest), atMillis);
        return Steps.deferred(() -> {
            List<Ranking> found = new ArrayList<>();
            return table.pages(
                            range,
                            items -> Steps.just(found.addAll(items.stream()
                                    .map(item -> new Ranking(
                                            item.key(),
                                            new Window(item.number("start"), item.number("end")),
                                            item.text("type")))
                                    // The table drops old items days late.
                                    .filter(each -> each.window().contains(atMillis)
                                            && each.window().endMillis() > nowMillis - keptMillis)
                                    .toList())))
                    .replaceWith(found);
        });
    }
}
