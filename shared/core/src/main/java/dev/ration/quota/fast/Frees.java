package dev.ration.quota.fast;

import dev.ration.flow.Lists;
import dev.ration.flow.SharedRuns;
import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.problem.Outage;
import dev.ration.quota.Demand;
import dev.ration.quota.LevelMeter;
import dev.ration.quota.Standing;
import dev.ration.quota.Standing.Balance;
import dev.ration.quota.account.AccountKey;
import dev.ration.quota.account.Accounts;
import dev.ration.terms.Chain;
import dev.ration.terms.Terms;
import dev.ration.terms.TermsCache;
import dev.ration.terms.cache.Cached;
import io.smallrye.mutiny.Uni;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Lowers usage. That is the ledger's work however the resource is counted, so a free is whole on every account, made once
 * for each key, and outlasts Redis. Counters are flushed before it, and take it in afterwards.
 */
public final class Frees {
    private final TermsCache termsCache;
    private final LevelMeter ledger;
    private final Accounts accounts;
    private final AccountSync sync;
    private final Degraded degraded;
    private final Repairs repairs;
    private final Time time;
    private final SharedRuns<Counter, AccountSync.Flushed> flushes = new SharedRuns<>();

    public Frees(
            TermsCache termsCache,
            LevelMeter ledger,
            Accounts accounts,
            AccountSync sync,
            Degraded degraded,
            Repairs repairs,
            Time time) {
        this.termsCache = termsCache;
        this.ledger = ledger;
        this.accounts = accounts;
        this.sync = sync;
        this.degraded = degraded;
        this.repairs = repairs;
        this.time = time;
    }

    /** Gives the standings afterwards. */
    public Uni<List<Standing>> free(Demand demand, @Nullable String key) {
        return demand.chains(termsCache, Cached.TO_ALLOW_MILLIS)
                .chain(chains -> chains.get(0).resource().isFast()
                        ? refund(demand, chains, key)
                        : ledger.free(demand, chains, key));
    }

    private Uni<List<Standing>> refund(Demand demand, List<Chain> cached, @Nullable String key) {
        return repairs.doSome()
                .chain(() -> Steps.all(cached, termsCache::open))
                .call(chains -> Steps.each(
                        Lists.upTo(chains.size()),
                        line -> flush(chains.get(line), demand.lines().get(line).amount())))
                .chain(chains -> ledger.free(demand, chains, key))
                .chain(freed -> Steps.all(freed, standing -> takeIn(standing, key != null))
                        .map(balances -> standings(freed, balances)));
    }

    /** The ledger stops at what the table has, so a flush that others overtook must not have left that too low. */
    private Uni<Void> flush(Chain chain, long amount) {
        return Steps.each(chain.terms(), terms -> {
            Counter counter = Counter.of(terms);
            return flushes.joinNext(counter, () -> sync.flush(counter, terms, 0))
                    .chain(flushed -> flushed != AccountSync.Flushed.OVERTAKEN
                            ? Steps.done()
                            : accounts.read(AccountKey.of(terms))
                                    .chain(account -> account.used() >= amount
                                            ? Steps.done()
                                            : Steps.fail(Outage.busy("The account keeps changing"))));
        });
    }

    /**
     * A full counter is not charged, so no flush would bring it the free. If it cannot be told now, a caller with a key
     * is made to repeat; one without would free twice by that.
     */
    private Uni<Balance> takeIn(Standing freed, boolean repeatable) {
        Terms terms = freed.terms();
        if (!terms.resource().isFast()) {
            return Steps.just(balance(freed, false));
        }
        return sync.refresh(terms)
                .map(state -> state.balance(freed.reserved()))
                .invoke(balance -> degraded.allowance.remember(terms, balance, time.nowMillis()))
                .onFailure(Outage.class)
                .recoverWithUni(failure -> {
                    repairs.add(Counter.of(terms), () -> sync.absorb(terms));
                    return repeatable ? Steps.fail(failure) : Steps.just(balance(freed, true));
                });
    }

    private static Balance balance(Standing standing, boolean degraded) {
        return new Balance(standing.used(), standing.reserved(), standing.graceEndsAtMillis(), degraded);
    }

    private List<Standing> standings(List<Standing> freed, List<Balance> balances) {
        List<Terms> terms = Lists.map(freed, Standing::terms);
        List<Standing> all = new ArrayList<>(terms.size());
        for (int from = 0, to = 1; to <= terms.size(); to++) {
            if (to == terms.size()
                    || !terms.get(to)
                            .resource()
                            .name()
                            .equals(terms.get(from).resource().name())) {
                all.addAll(Standing.of(terms.subList(from, to), balances.subList(from, to), time.nowMillis()));
                from = to;
            }
        }
        return all;
    }
}
