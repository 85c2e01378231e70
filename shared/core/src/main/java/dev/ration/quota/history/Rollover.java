package dev.ration.quota.history;

import static java.util.Objects.requireNonNull;

import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.jobs.Queue;
import dev.ration.jobs.ShardedJob;
import dev.ration.jobs.Workers;
import dev.ration.problem.Outage;
import dev.ration.quota.account.Account;
import dev.ration.quota.account.AccountKey;
import dev.ration.quota.account.Accounts;
import dev.ration.quota.account.FinalLimit;
import dev.ration.quota.fast.Flush;
import dev.ration.quota.report.ReportIndex;
import dev.ration.table.Condition;
import dev.ration.table.Evaluator;
import dev.ration.table.Item;
import dev.ration.table.Schema;
import dev.ration.table.Table;
import dev.ration.table.TableKeys;
import dev.ration.table.Update;
import dev.ration.terms.Terms;
import dev.ration.terms.TermsCache;
import dev.ration.value.Amounts;
import io.smallrye.mutiny.Uni;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The rollover job: closes the accounts of finished windows, which then are their own history. No decision waits for
 * it, since windows come from the clock. A late event puts an account back on the queue, and it keeps its first limit.
 */
public record Rollover(
        Table table,
        TermsCache termsCache,
        Accounts accounts,
        Flush flush,
        ReportIndex index,
        Workers workers,
        Time time,
        long keptMillis)
        implements ShardedJob {
    /** Late events are taken for 7 days, and must find the count that they add to. */
    private static final long SHORTEST_KEPT_MILLIS = 8 * Time.DAY;

    @Override
    public Uni<Report> run(Run run) {
        var closed = new AtomicLong();
        return workers.drain(
                        Queue.ROLLOVER.shards(table, time),
                        run,
                        key -> visit(requireNonNull(AccountKey.parse(key)))
                                .invoke(done -> closed.addAndGet(done ? 1 : 0)))
                .map(pass -> pass.report(Map.of("closed", closed.get())));
    }

    @Override
    public Uni<Long> oldestDueMillis() {
        return Queue.ROLLOVER.shards(table, time).oldestDueMillis(time.nowMillis());
    }

    private Uni<Boolean> visit(AccountKey key) {
        return accounts.read(key)
                .chain(found -> !isDue(found.main())
                        ? Steps.just(false)
                        : key.terms(termsCache).chain(terms -> closeIfOver(terms, found)));
    }

    /** A marker comes up to a second before its window's end. */
    private Uni<Boolean> closeIfOver(Terms terms, Account found) {
        long overAt = Math.min(found.windowEnd(terms), found.main().number(Schema.DUE_AT) + Time.SECOND);
        return time.nowMillis() < overAt
                ? Steps.just(false)
                : finalCount(terms, found)
                        .chain(account -> isDue(account.main()) ? close(terms, account) : Steps.just(false));
    }

    /** The index lags, so the account's own marker decides. */
    private boolean isDue(Item account) {
        String queue = account.optionalText(Schema.DUE_QUEUE);
        return queue != null
                && queue.startsWith(TableKeys.queue(Queue.ROLLOVER, ""))
                && account.number(Schema.DUE_AT) <= time.nowMillis();
    }

    /** With Redis down the window closes all the same, and a later flush brings the rest of its count. */
    private Uni<Account> finalCount(Terms terms, Account account) {
        return !terms.resource().isFast() && !terms.isChangingOver()
                ? Steps.just(account)
                : flush.catchUp(account)
                        .onFailure(Outage.class)
                        .recoverWithItem(false)
                        .chain(changed -> changed ? accounts.read(account.key()) : Steps.just(account));
    }

    private Uni<Boolean> close(Terms terms, Account account) {
        Item item = account.main();
        Update update = new Update(item.key())
                .when(Condition.exists())
                .when(Condition.is(Account.VERSION, item.number(Account.VERSION)))
                .repeatable();
        if (!account.isQuiet()) {
            return table.update(Queue.EXPIRE.markAtOnce(update, time.nowMillis()))
                    .replaceWith(false);
        }
        long end = account.windowEnd(terms);
        return FinalLimit.at(termsCache, terms, end - 1)
                .chain(limit -> {
                    if (!item.flag(Account.CLOSED)) {
                        update.set(Account.CLOSED, true)
                                .set(Account.FINAL_LIMIT, limit == Amounts.UNLIMITED ? null : limit);
                    }
                    Queue.clear(update)
                            .set(Account.WINDOW_END, end)
                            .lapseAfter(end + Math.max(keptMillis, SHORTEST_KEPT_MILLIS));
                    // Filed first, as it is about to be: afterwards no marker would bring anyone back.
                    Item closed = Evaluator.apply(update, item).orElseThrow();
                    return index.refile(new Account(account.key(), closed, List.of()))
                            .chain(() -> table.update(update));
                })
                .map(Optional::isPresent);
    }
}
