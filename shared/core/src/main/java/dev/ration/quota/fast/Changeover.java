package dev.ration.quota.fast;

import static java.util.Objects.requireNonNullElse;

import com.github.benmanes.caffeine.cache.Cache;
import dev.ration.flow.Caches;
import dev.ration.flow.Lists;
import dev.ration.flow.SharedRuns;
import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.problem.Outage;
import dev.ration.quota.Charge;
import dev.ration.quota.Standing.Balance;
import dev.ration.quota.Standing.CreditFigures;
import dev.ration.quota.account.Account;
import dev.ration.quota.account.Accounts;
import dev.ration.quota.account.Unflushed;
import dev.ration.table.Table;
import dev.ration.terms.Chain;
import dev.ration.terms.Restart;
import dev.ration.terms.Terms;
import dev.ration.terms.cache.Cached;
import io.smallrye.mutiny.Uni;
import java.util.List;

/**
 * Carries usage across a change of a resource's {@code counting} or {@code window}. In the window of the change, a
 * process brings an account and its counter into step before it first decides on either. It does so again each second
 * while other processes may still count the old way, and before every fast decision while holds are open.
 */
public final class Changeover implements Unflushed {

    private static final long ACCOUNTS_KEPT = Runtime.getRuntime().maxMemory() / 4096;

    private static final InStep NOT_YET = new InStep(0, 0, CreditFigures.NONE);

    private final CounterStore store;
    private final AccountSync sync;
    private final Table table;
    private final Accounts accounts;
    private final Time time;
    private final SharedRuns<Change, Void> runs = new SharedRuns<>();
    private final Cache<Change, InStep> inStep = Caches.ofSize(ACCOUNTS_KEPT);

    private record Change(Counter counter, long atMillis) {
        static Change of(Terms terms) {
            return new Change(Counter.of(terms), terms.resource().changedAtMillis());
        }
    }

    /** With what reservations hold and what credits have paid. Redis knows of neither. */
    private record InStep(long untilMillis, long reserved, CreditFigures credit) {}

    public Changeover(CounterStore store, AccountSync sync, Table table, Accounts accounts, Time time) {
        this.store = store;
        this.sync = sync;
        this.table = table;
        this.accounts = accounts;
        this.time = time;
    }

    @Override
    public Uni<Void> bringIn(List<Chain> chains) {
        return align(chains.stream()
                .filter(chain -> !chain.resource().isFast())
                .flatMap(chain -> chain.terms().stream())
                .toList());
    }

    /**
     * As {@link CounterStore#charge}, for charges of which some are {@link Terms#isChangingOver changing over}. Redis knows
     * of no holds, so it is given limits that are lower by them.
     */
    Uni<List<CounterStore.Outcome>> charge(List<Charge> charges, CounterStore.Seeder seeder) {
        return align(charges.stream()
                        .flatMap(charge -> charge.parts().stream())
                        .map(Charge.Part::terms)
                        .toList())
                .chain(() -> {
                    List<List<InStep>> found =
                            Lists.map(charges, charge -> Lists.map(charge.parts(), part -> last(part.terms())));
                    List<Integer> all = Lists.upTo(charges.size());
                    return store.charge(Lists.map(all, i -> narrowed(charges.get(i), found.get(i))), seeder)
                            .map(outcomes -> Lists.map(all, i -> widened(outcomes.get(i), found.get(i))));
                });
    }

    Uni<Void> align(List<Terms> candidates) {

        List<Terms> due = candidates.stream()
                .filter(terms -> terms.isChangingOver() && time.nowMillis() >= last(terms).untilMillis)
                .distinct()
                .toList();
        return Steps.each(due, terms -> runs.joinNext(Change.of(terms), () -> alignOne(terms)));
    }

    private InStep last(Terms terms) {
        return requireNonNullElse(inStep.getIfPresent(Change.of(terms)), NOT_YET);
    }

    private static Charge narrowed(Charge charge, List<InStep> accounts) {
        return !Lists.any(accounts, account -> account.reserved != 0)
                ? charge
                : charge.narrowed(Lists.map(Lists.upTo(accounts.size()), i -> {
                    Charge.Part part = charge.parts().get(i);
                    return new Charge.Part(part.terms().less(accounts.get(i).reserved), part.amount());
                }));
    }

    private static CounterStore.Outcome widened(CounterStore.Outcome outcome, List<InStep> accounts) {
        List<Balance> balances = Lists.map(Lists.upTo(outcome.balances().size()), i -> {
            Balance counted = outcome.balances().get(i);
            InStep account = accounts.get(i);
            return new Balance(counted.used(), account.reserved, counted.graceEndsAtMillis(), false, account.credit);
        });
        return new CounterStore.Outcome(outcome.status(), balances, outcome.failure());
    }

    /** With the other store down, the decision goes ahead on what its own store has. */
    private Uni<Void> alignOne(Terms terms) {
        long now = time.nowMillis();
        boolean fast = terms.resource().isFast();
        Counter counter = Counter.of(terms);
        return (fast ? Steps.done() : sync.flush(counter, terms, 0))
                .chain(() -> accounts.read(counter.account()))
                .chain(account -> inPresentWindow(terms, account))
                .call(account -> fast ? sync.adopt(terms, account, now) : Steps.done())
                .map(account -> {
                    boolean spread = now >= terms.resource().changedAtMillis() + Cached.SPREAD_MILLIS;
                    long until = fast && account.hasReservations() ? 0 : spread ? Time.NEVER : now + Time.SECOND;
                    return new InStep(until, fast ? account.reservedAt(now) : 0, account.creditFigures());
                })
                .onFailure(Outage.class)
                .recoverWithItem(
                        () -> new InStep(time.nowMillis() + Time.SECOND, last(terms).reserved, last(terms).credit))
                .invoke(found -> inStep.put(Change.of(terms), found))
                .replaceWithVoid();
    }

    /** Windows that start together share an account, which must end, close and lapse with the one now in force. */
    private Uni<Account> inPresentWindow(Terms terms, Account account) {
        long end = terms.window().endMillis();
        long now = time.nowMillis();
        // This process may not have heard of the restart yet.
        boolean restarted = account.main().flag(Account.CUT_SHORT)
                && Restart.cuts(terms.resource().window());
        return account.windowEnd(end) == end || restarted || !terms.window().contains(now)
                ? Steps.just(account)
                : table.update(account.reopening(end, now)).chain(() -> accounts.read(account.key()));
    }
}
