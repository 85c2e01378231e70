package dev.ration.quota.account;

import com.github.benmanes.caffeine.cache.Cache;
import dev.ration.flow.Caches;
import dev.ration.flow.SharedRuns;
import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.table.Table;
import dev.ration.terms.Credit;
import dev.ration.terms.Terms;
import dev.ration.terms.subject.Subject;
import io.smallrye.mutiny.Uni;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Reads the balances of a subject's credits, at a cost that does not grow with their number.
 *
 * <p>Whatever credits pay or hold also shows on the window's account, which each request has at hand. While that agrees
 * with the balances last seen, they stand. Otherwise only the credits being spent are read. All are read after a refund,
 * and once a second, for what happens in other windows. This never decides who pays: a hold on the credit does.
 */
public final class CreditBalances {
    private static final int BALANCES_KEPT = 20_000;
    private static final long FRESH_MILLIS = 900;

    private final Table table;
    private final Accounts accounts;
    private final Time time;
    private final SharedRuns<List<Credit>, List<CreditBalance>> reads = new SharedRuns<>();
    private final Cache<AccountKey, View> views = Caches.ofWeight(BALANCES_KEPT, (key, view) -> view.balances.size());

    /** How far the credits' figures are ahead of the window's, which is what they paid and hold in other windows. */
    private record Lead(long used, long total) {
        static Lead of(List<CreditBalance> balances, Account window) {
            long used = -window.fromCredit();
            long total = used - window.sum(Account.CREDIT_RESERVED);
            for (CreditBalance balance : balances) {
                used += balance.used();
                total += balance.total();
            }
            return new Lead(used, total);
        }
    }

    private record View(
            List<Credit> credits,
            List<CreditBalance> balances,
            AccountKey window,
            long refunds,
            Lead lead,
            long readAtMillis) {
        View with(List<CreditBalance> newer, Account account) {
            return new View(credits, newer, window, refunds, Lead.of(newer, account), readAtMillis);
        }
    }

    public CreditBalances(Table table, Accounts accounts, Time time) {
        this.table = table;
        this.accounts = accounts;
        this.time = time;
    }

    /** The balances as they are now. */
    public Uni<List<CreditBalance>> read(List<Credit> credits) {
        return credits.isEmpty()
                ? Steps.just(List.of())
                : table.getAll(credits, credit -> AccountKey.of(credit).key())
                        .chain(items -> Steps.all(items, accounts::of))
                        .map(found -> IntStream.range(0, credits.size())
                                .mapToObj(i -> CreditBalance.of(credits.get(i), found.get(i)))
                                .toList());
    }

    /** The balances of the terms' credits that go with a reading of the window, and with what the request has written. */
    public Uni<List<CreditBalance>> glance(Terms terms, Account window, List<Account> seen) {
        if (terms.credits().isEmpty()) {
            return Steps.just(List.of());
        }
        long now = time.nowMillis();
        View view = views.getIfPresent(
                AccountKey.level(terms.subject(), terms.resource().name()));
        if (view == null
                || Math.abs(now - view.readAtMillis) >= FRESH_MILLIS
                || !view.window.equals(window.key())
                || window.sum(Account.REFUNDS) > view.refunds
                || !view.credits.equals(terms.credits())) {
            return refresh(terms, window);
        }
        List<CreditBalance> known = newest(view.balances, seen);
        if (Lead.of(known, window).equals(view.lead)) {
            return Steps.just(keep(view, view.with(known, window)));
        }
        List<CreditBalance> inUse = inUse(known, now);
        return Steps.all(inUse, balance -> accounts.glance(balance.account().key()))
                .chain(found -> {
                    int last = found.size() - 1;
                    return last >= 0 && !inUse.get(last).begun() && CreditBalance.isBegun(found.get(last))
                            ? refresh(terms, window)
                            : Steps.just(keep(view, view.with(newest(known, found), window)));
                });
    }

    /** As {@link #glance}, reading every credit. */
    public Uni<List<CreditBalance>> refresh(Terms terms, Account window) {
        if (terms.credits().isEmpty()) {
            return Steps.just(List.of());
        }
        long now = time.nowMillis();
        return reads.joinNext(terms.credits(), () -> read(terms.credits()))
                .invoke(balances -> views.put(
                        AccountKey.level(terms.subject(), terms.resource().name()),
                        new View(
                                terms.credits(),
                                balances,
                                window.key(),
                                window.sum(Account.REFUNDS),
                                Lead.of(balances, window),
                                now)));
    }

    /** After a write to a credit's account that no window shows. */
    public void forget(Subject subject, String resource) {
        views.invalidate(AccountKey.level(subject, resource));
    }

    @SuppressWarnings("ReferenceEquality") // A view that was dropped or renewed meanwhile must not come back.
    private List<CreditBalance> keep(View old, View next) {
        views.asMap()
                .computeIfPresent(
                        AccountKey.level(old.window.subject(), old.window.resource()),
                        (key, kept) -> kept == old ? next : kept);
        return next.balances;
    }

    /** The credits that have been begun and not finished, and after them the next in turn. */
    private static List<CreditBalance> inUse(List<CreditBalance> balances, long nowMillis) {
        List<CreditBalance> inUse = new ArrayList<>();
        CreditBalance next = null;
        for (CreditBalance balance : balances) {
            if (balance.begun() && (balance.held() || balance.unspent(nowMillis) > 0)) {
                inUse.add(balance);
            } else if (next == null && balance.unspent(nowMillis) > 0) {
                next = balance;
            }
        }
        if (next != null) {
            inUse.add(next);
        }
        return inUse;
    }

    private static List<CreditBalance> newest(List<CreditBalance> balances, List<Account> others) {
        List<CreditBalance> newest = new ArrayList<>(balances);
        for (Account other : others) {
            for (int i = 0; other.key().isCredit() && i < newest.size(); i++) {
                CreditBalance known = newest.get(i);
                if (known.credit().account().equals(other.key().credit())) {
                    if (other.version() > known.account().version()) {
                        newest.set(i, CreditBalance.of(known.credit(), other));
                    }
                    break;
                }
            }
        }
        return newest;
    }
}
