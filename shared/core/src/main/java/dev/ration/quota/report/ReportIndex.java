package dev.ration.quota.report;

import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.jobs.Queue;
import dev.ration.quota.account.Account;
import dev.ration.quota.account.AccountIndex;
import dev.ration.quota.account.AccountKey;
import dev.ration.quota.account.FinalLimit;
import dev.ration.table.Condition;
import dev.ration.table.Item;
import dev.ration.table.Key;
import dev.ration.table.Schema;
import dev.ration.table.Table;
import dev.ration.table.TableKeys;
import dev.ration.table.Update;
import dev.ration.terms.Terms;
import dev.ration.terms.TermsCache;
import dev.ration.terms.Window;
import dev.ration.terms.subject.Subject;
import io.smallrye.mutiny.Uni;
import java.util.List;
import java.util.Optional;

/**
 * Keeps two entries for each account, one for each {@link Order}, which the table's rank index sorts. Whoever visits an
 * account that has changed files it, before the marker that brought them is cleared.
 *
 * <p>Of two writers, the one who read the later version of the account wins, and with equal versions the later one. Terms
 * have no version and may be cached, so each change of terms has its accounts filed once more when all caches know it.
 */
public final class ReportIndex {

    private static final List<Order> ORDERS = List.of(Order.values());
    private static final String FILED_AT = "filedAt";

    private final Table table;
    private final TermsCache termsCache;
    private final Time time;
    private final Rankings rankings;
    private final SubjectSearch search;
    private final AccountIndex accounts;

    public ReportIndex(Table table, TermsCache termsCache, Time time, long keptMillis) {
        this.table = table;
        this.termsCache = termsCache;
        this.time = time;
        this.rankings = new Rankings(table, keptMillis);
        this.search = new SubjectSearch(table, keptMillis);
        this.accounts = new AccountIndex(table, time);
    }

    public SubjectSearch search() {
        return search;
    }

    Rankings rankings() {
        return rankings;
    }

    /** Before an account is first filed: lists it for walks, and its subject for search. */
    public Uni<Void> enter(AccountKey account, long windowEndMillis) {
        return Steps.each(
                List.of(
                        accounts.add(account, windowEndMillis),
                        search.enter(account.subject(), account.isLevel() ? Time.NEVER : windowEndMillis)),
                write -> write);
    }

    /** The caller must {@link #withdraw} an account that turns out to have been deleted meanwhile. */
    public Uni<Void> file(Account account) {
        long now = time.nowMillis();
        return row(account, now)
                .chain(row -> row.isEmpty() ? Steps.done() : write(account, row.get(), now, Condition.ALWAYS));
    }

    /** For an account that has probably not changed: it writes only if the entries differ. */
    public Uni<Void> refile(Account account) {
        long now = time.nowMillis();
        return row(account, now)
                .chain(row -> row.isEmpty()
                        ? Steps.done()
                        : table.getAll(entries(account.key())).chain(entries -> {
                            if (!entries.stream().allMatch(Item::exists)) {
                                return write(account, row.get(), now, Condition.ALWAYS)
                                        .chain(() -> withdrawIfErased(account.key()));
                            }
                            boolean same = entries.stream().map(ReportRow::read).allMatch(row.get()::equals);
                            return same && !termsCache.servedStaleLately()
                                    ? Steps.done()
                                    : write(account, row.get(), now, Condition.exists());
                        }));
    }

    public Uni<Void> withdrawIfErased(AccountKey account) {
        return table.get(account.key()).chain(item -> item.exists() ? Steps.done() : withdraw(account));
    }

    /** Takes back what was entered or filed while the account's subject was being deleted. */
    public Uni<Void> withdraw(AccountKey account) {
        return Steps.each(entries(account), table::delete)
                .chain(() -> accounts.remove(account))
                .chain(() -> search.withdraw(account.subject()));
    }

    /** Must follow the deletion of the subject's accounts. One who read them before may file them still, and then die. */
    public Uni<Void> erase(Subject subject) {
        Update recheck =
                Queue.EXPIRE.mark(new Update(TableKeys.recheck(subject.name())), time.nowMillis() + Time.MINUTE);
        return table.update(recheck.repeatable()).chain(() -> table.deleteAll(TableKeys.reportEntries(subject.name())));
    }

    /** A minute after a deletion, when no write is under way any more. The subject may be in use again. */
    public Uni<Void> recheck(Key key) {
        long now = time.nowMillis();
        return table.forEach(TableKeys.reportEntriesOf(key), entry -> {
                    String subject = entry.text(ReportRow.SUBJECT);
                    TableKeys.Parts account = TableKeys.accountOfReportEntry(subject, entry.key());
                    return account == null
                            ? search.withdraw(new Subject(subject))
                            : withdrawIfErased(AccountKey.of(account));
                })
                .call(() -> table.delete(key, Condition.atMost(Schema.DUE_AT, now)));
    }

    static Key entry(AccountKey account, Order order) {
        return TableKeys.reportEntry(account.subject().name(), order, account.resource(), account.windowStartMillis());
    }

    private static List<Key> entries(AccountKey account) {
        return ORDERS.stream().map(order -> entry(account, order)).toList();
    }

    private Uni<Optional<ReportRow>> row(Account account, long nowMillis) {
        if (!account.wasUsed()) {
            return Steps.nothing();
        }
        AccountKey key = account.key();
        return key.terms(termsCache).chain(terms -> {
            Window window = key.isLevel() ? Window.FOREVER : window(account, terms);
            return window.ends() == key.isLevel()
                    ? Steps.nothing()
                    : FinalLimit.shown(termsCache, terms, account, nowMillis)
                            .map(limit -> Optional.of(new ReportRow(
                                    key.subject(),
                                    terms.profile().parent(),
                                    window,
                                    Math.max(0, account.usedWithCredit()),
                                    account.fromCredit(),
                                    limit)));
        });
    }

    /** One that a new definition of the resource has replaced ends there, so that a report has each subject once. */
    private static Window window(Account account, Terms terms) {
        var window = new Window(account.key().windowStartMillis(), account.windowEnd(terms));
        long changedAt = terms.resource().changedAtMillis();
        boolean goesOn = terms.window().startMillis() == window.startMillis()
                && terms.window().contains(changedAt);
        return window.contains(changedAt) && !goesOn ? new Window(window.startMillis(), changedAt) : window;
    }

    private Uni<Void> write(Account account, ReportRow row, long readAtMillis, Condition also) {
        Rankings.Ranking ranking = rankings.of(account.key(), row.window());
        long version = account.version();
        // No write is under way for a minute, so an entry that old with a later version is of a deleted account.
        Condition notEarlier = Condition.all(
                Condition.any(
                        Condition.atMost(Account.VERSION, version),
                        new Condition.AtMost(FILED_AT, readAtMillis - Time.MINUTE)),
                Condition.any(
                        Condition.not(new Condition.Equal(Account.VERSION, version)),
                        new Condition.AtMost(FILED_AT, readAtMillis)));
        return rankings.list(ranking)
                .chain(() -> Steps.all(
                        ORDERS,
                        order -> table.update(rankings.lapsing(
                                        row.write(new Update(entry(account.key(), order))), row.window())
                                .set(Schema.RANKING, ranking.name(order))
                                .set(Schema.RANK, order.rank(row))
                                .set(Account.VERSION, version)
                                .set(FILED_AT, readAtMillis)
                                .when(notEarlier)
                                .when(also)
                                .repeatable())))
                .chain(written -> written.stream().allMatch(Optional::isPresent) && !termsCache.servedStaleLately()
                        ? Steps.done()
                        : leaveToTheSweeper(account.key()));
    }

    private Uni<Void> leaveToTheSweeper(AccountKey key) {
        return table.update(Account.touch(key, time.nowMillis())
                        .when(Condition.exists())
                        .repeatable())
                .replaceWithVoid();
    }
}
