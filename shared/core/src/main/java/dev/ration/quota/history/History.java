package dev.ration.quota.history;

import dev.ration.flow.Lists;
import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.quota.account.Account;
import dev.ration.quota.account.AccountKey;
import dev.ration.quota.account.Accounts;
import dev.ration.quota.account.DailyPoints;
import dev.ration.quota.account.FinalLimit;
import dev.ration.table.Item;
import dev.ration.table.Listing;
import dev.ration.table.Page;
import dev.ration.table.Range;
import dev.ration.table.Schema;
import dev.ration.table.Table;
import dev.ration.table.TableKeys;
import dev.ration.terms.Terms;
import dev.ration.terms.TermsCache;
import dev.ration.terms.Window;
import dev.ration.terms.cache.Cached;
import dev.ration.terms.subject.Subject;
import dev.ration.value.Amounts;
import io.smallrye.mutiny.Uni;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What a subject used in past windows and in the open one, or for a level on each day that it changed. */
public record History(
        Table table, TermsCache termsCache, Accounts accounts, DailyPoints dailyPoints, Time time, long keptMillis) {
    /**
     * A window, or a level's day.
     *
     * @param limit that at the window's end, or {@link Amounts#UNLIMITED}
     * @param peak the most that a level held on its day; null for a window, and for a day that an earlier release filed
     */
    public record Point(
            Window window,
            long used,
            long fromCredit,
            long limit,
            boolean ofLevel,
            @Nullable Long peak) {}

    /** The windows that overlap {@code span}, oldest first, from the page token {@code next} if there is one. */
    public record Query(
            Subject subject,
            String resource,
            Window span,
            @Nullable String next,
            int most) {}

    public Uni<Listing<Point>> list(Query query) {
        long from = query.span().startMillis();
        long last = query.span().endMillis() - 1;
        return termsCache
                .chain(query.subject(), query.resource(), from, Cached.TO_REFUSE_MILLIS)
                .chain(chain -> {
                    if (chain.resource().isLevel()) {
                        Range days = TableKeys.dailyPoints(
                                query.subject().name(), query.resource(), from - from % Time.DAY, last);
                        return fileDays(chain.own(), query)
                                .chain(() -> page(query, days, point -> Steps.just(Optional.of(day(point)))));
                    }
                    // A restart, zone or anchor may have moved old windows, so the range starts a whole one earlier.
                    Window first = chain.own().window();
                    long earliest = Math.max(
                            0, first.startMillis() - chain.resource().window().longestMillis());
                    return page(
                            query,
                            TableKeys.accounts(query.subject().name(), query.resource(), earliest, last),
                            this::window);
                });
    }

    /** Files what the sweeper has yet to, so that today's point is there. Holds and lanes are left to the job. */
    private Uni<?> fileDays(Terms terms, Query query) {
        AccountKey level = AccountKey.level(query.subject(), query.resource());
        return accounts.read(level).chain(account -> {
            boolean due = account.main().has(Schema.DUE_AT) && account.main().number(Schema.DUE_AT) <= time.nowMillis();
            return due && account.isQuiet() ? dailyPoints.file(terms, account) : Steps.done();
        });
    }

    private Uni<Listing<Point>> page(Query query, Range range, Function<Item, Uni<Optional<Point>>> read) {
        // The table drops old items days late.
        long endsAfter = Math.max(query.span().startMillis(), time.nowMillis() - keptMillis);
        List<Point> points = new ArrayList<>();
        Function<Page, Uni<?>> keep = page -> Steps.found(page.items(), read)
                .invoke(found -> points.addAll(
                        Lists.filter(found, point -> point.window().endMillis() > endsAfter)));
        return Page.follow(
                        query.next() == null ? null : range.resume(query.next()),
                        after -> table.query(range, after, query.most() - points.size())
                                .call(keep),
                        () -> points.size() < query.most())
                .map(end -> new Listing<>(points, end.listing(Item::key).next()));
    }

    private static Point day(Item point) {
        return new Point(
                DailyPoints.day(point),
                DailyPoints.used(point),
                0,
                DailyPoints.limit(point),
                true,
                DailyPoints.peak(point));
    }

    /** A restart makes an account for each month that it ends, charged or not. */
    private Uni<Optional<Point>> window(Item item) {
        return accounts.of(item)
                .chain(account -> account.wasUsed() ? window(account).map(Optional::of) : Steps.nothing());
    }

    private Uni<Point> window(Account account) {
        Item item = account.main();
        long start = account.key().windowStartMillis();
        long used = Math.max(0, account.usedWithCredit());
        if (item.flag(Account.CLOSED)) {
            return Steps.just(new Point(
                    new Window(start, item.number(Account.WINDOW_END)),
                    used,
                    account.fromCredit(),
                    FinalLimit.recorded(item),
                    false,
                    null));
        }
        return account.key()
                .terms(termsCache)
                .chain(terms -> FinalLimit.shown(termsCache, terms, account, time.nowMillis())
                        .map(limit -> new Point(
                                new Window(start, account.windowEnd(terms)),
                                used,
                                account.fromCredit(),
                                limit,
                                false,
                                null)));
    }
}
