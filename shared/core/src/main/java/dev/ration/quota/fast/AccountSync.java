package dev.ration.quota.fast;

import dev.ration.flow.SharedRuns;
import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.jobs.Queue;
import dev.ration.problem.Outage;
import dev.ration.quota.Standing.Balance;
import dev.ration.quota.account.Account;
import dev.ration.quota.account.AccountKey;
import dev.ration.quota.account.Accounts;
import dev.ration.quota.account.Figures;
import dev.ration.quota.account.Warnings;
import dev.ration.quota.report.ReportIndex;
import dev.ration.table.Table;
import dev.ration.table.Update;
import dev.ration.terms.Terms;
import io.smallrye.mutiny.Uni;

/** Keeps counters and their accounts in step: seeds the one from the other, and flushes it back. */
public final class AccountSync {

    private static final int MOST_WRITES = 4;

    private final CounterStore store;
    private final Table table;
    private final Accounts accounts;
    private final ReportIndex index;
    private final Warnings warnings;
    private final Time time;
    private final SharedRuns<Counter, CounterState> seeds = new SharedRuns<>();

    /** How a flush went. */
    enum Flushed {
        WRITTEN,
        /** The account kept changing under it. The counter stays among the changed ones. */
        OVERTAKEN,
        NO_COUNTER,
        /** The counter went while its account was being written. */
        GONE
    }

    public AccountSync(
            CounterStore store, Table table, Accounts accounts, Warnings warnings, ReportIndex index, Time time) {
        this.store = store;
        this.table = table;
        this.accounts = accounts;
        this.index = index;
        this.warnings = warnings;
        this.time = time;
    }

    /** A missing counter is unknown, not zero. */
    Uni<CounterState> seed(Terms terms) {
        return Steps.deferred(() -> seeds.join(Counter.of(terms), () -> adopt(terms)));
    }

    /** Has the counter take in all that its account had before this call. */
    Uni<CounterState> refresh(Terms terms) {
        return Steps.deferred(() -> seeds.joinNext(Counter.of(terms), () -> adopt(terms)));
    }

    Uni<CounterState> adopt(Terms terms, Account account, long readAtMillis) {
        return store.adopt(Counter.of(terms), state(account, terms.window().endMillis()), readAtMillis);
    }

    /** The counter and its account taken together, or whichever of the two can be had. */
    Uni<Balance> balance(Terms terms) {
        return store.read(Counter.of(terms)).onItemOrFailure().transformToUni((found, failure) -> {
            if (failure != null) {
                return failure instanceof Outage ? asFlushed(terms, true) : Steps.fail(failure);
            }
            return found.isEmpty() ? asFlushed(terms, false) : together(terms, found.get());
        });
    }

    /**
     * Writes a counter to its account, and makes the notifications and grace changes that this calls for. The counter
     * leaves the changed ones only afterwards, so a crash repeats the flush.
     *
     * @param silent how much of the change should notify nobody
     */
    Uni<Flushed> flush(Counter counter, Terms terms, long silent) {
        return store.read(counter)
                .chain(found -> found.isEmpty()
                        ? Steps.just(Flushed.NO_COUNTER)
                        : new Flushing(counter, terms, silent).start(found.get()));
    }

    /** Has Redis count what was charged without it, which also frees the allowance for the next outage. */
    Uni<Flushed> absorb(Terms terms) {
        Counter counter = Counter.of(terms);
        return flush(counter, terms, 0)
                .chain(flushed -> flushed != Flushed.NO_COUNTER
                        ? Steps.just(flushed)
                        : accounts.read(counter.account())
                                .chain(account -> account.main().exists()
                                        ? seed(terms).chain(() -> flush(counter, terms, 0))
                                        : Steps.just(flushed)));
    }

    /** Deletes an account that a flush brought back. */
    Uni<Void> withdraw(AccountKey account) {
        return table.delete(account.key()).chain(() -> index.withdraw(account));
    }

    /** Reviews the account as it was last flushed. */
    Uni<Account> review(Terms terms) {
        return accounts.read(AccountKey.of(terms)).chain(account -> warnings.review(terms, account));
    }

    private Uni<CounterState> adopt(Terms terms) {
        long now = time.nowMillis();
        return accounts.read(AccountKey.of(terms)).chain(account -> adopt(terms, account, now));
    }

    private Uni<Balance> asFlushed(Terms terms, boolean degraded) {
        return accounts.read(AccountKey.of(terms))
                .map(account -> new Balance(
                        account.used(),
                        account.reservedAt(time.nowMillis()),
                        account.balance().graceEndsAtMillis(),
                        degraded,
                        account.creditFigures()));
    }

    private Uni<Balance> together(Terms terms, CounterState counted) {
        long now = time.nowMillis();
        return accounts.read(AccountKey.of(terms))
                .chain(account -> adopt(terms, account, now)
                        .map(state -> state.balance(account.reservedAt(time.nowMillis()))
                                .with(account.creditFigures())))
                .onFailure(Outage.class)
                .recoverWithItem(counted.balance(0));
    }

    private static CounterState state(Account account, long endMillis) {
        Figures.Count count = Figures.count(account);
        return new CounterState(
                count,
                account.used() - count.amount(),
                count.amount(),
                account.balance().graceEndsAtMillis(),
                account.version(),
                account.windowEnd(endMillis));
    }

    /** One flush of one counter. */
    private final class Flushing {
        private final Counter counter;
        private final Terms terms;
        private final long silent;

        Flushing(Counter counter, Terms terms, long silent) {
            this.counter = counter;
            this.terms = terms;
            this.silent = silent;
        }

        /** A counter remembers the count that its account has, so the usual flush needs no read. */
        Uni<Flushed> start(CounterState state) {
            Long booked = state.booked();
            return booked == null || booked == state.count().amount()
                    ? compare(state, MOST_WRITES)
                    : write(booked, state, MOST_WRITES);
        }

        private Uni<Flushed> write(long booked, CounterState state, int writes) {
            Update update = Figures.flushing(counter.account(), booked, state.count(), silent)
                    .setIfAbsent(Account.WINDOW_END, state.endMillis());
            // A marker that is there is due no later than the window's end, and leads to the rollover too.
            Queue.ROLLOVER
                    .markBy(new Update(update.key()), Math.max(state.endMillis(), time.nowMillis()))
                    .changes()
                    .forEach((name, change) -> {
                        if (change instanceof Update.Assign marker) {
                            update.setIfAbsent(name, marker.value());
                        }
                    });
            // An account that only flushes write never meets the sweeper, which enters the others.
            Uni<Void> indexed = booked == 0 ? index.enter(counter.account(), state.endMillis()) : Steps.done();
            return indexed.chain(() -> table.update(update))
                    .chain(written -> written.isPresent()
                            ? accounts.of(written.get()).chain(account -> finish(account, state))
                            : compare(state, writes - 1));
        }

        private Uni<Flushed> compare(CounterState state, int writes) {
            long now = time.nowMillis();
            return accounts.read(counter.account()).chain(account -> {
                CounterState booked = state(account, state.endMillis());
                if (booked.count().equals(state.count()) && silent == 0) {
                    return finish(account, state);
                }
                return writes == 0
                        ? Steps.just(Flushed.OVERTAKEN)
                        : store.adopt(counter, booked, now)
                                .chain(merged -> write(booked.count().amount(), merged, writes));
            });
        }

        private Uni<Flushed> finish(Account account, CounterState state) {
            return warnings.review(terms, account)
                    .call(index::file)
                    .chain(reviewed -> store.flushed(counter, state(reviewed, state.endMillis())))
                    .call(there -> there && Figures.unabsorbed(account) > 0
                            ? table.update(Figures.absorbing(account))
                            : Steps.done())
                    .map(there -> there ? Flushed.WRITTEN : Flushed.GONE);
        }
    }
}
