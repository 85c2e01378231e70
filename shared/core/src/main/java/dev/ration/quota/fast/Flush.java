package dev.ration.quota.fast;

import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.jobs.ShardedJob;
import dev.ration.jobs.Workers;
import dev.ration.problem.Outage;
import dev.ration.quota.account.Account;
import dev.ration.quota.account.AccountKey;
import dev.ration.quota.account.Figures;
import dev.ration.table.Table;
import dev.ration.terms.TermsCache;
import dev.ration.terms.cache.Cached;
import dev.ration.terms.subject.Subject;
import io.smallrye.mutiny.Uni;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;

/** The flush job: writes the counters that changed to their accounts, and makes sure that deleted subjects stay gone. */
public final class Flush implements ShardedJob {
    /** So many take a good part of a minute to write, which must not come on top of a minute of waiting. */
    private static final long MANY = 10_000;

    private final CounterStore store;
    private final AccountSync sync;
    private final Repairs repairs;
    private final TermsCache termsCache;
    private final CounterErasure erasure;
    private final Workers workers;
    private final Time time;

    public Flush(
            CounterStore store,
            AccountSync sync,
            Repairs repairs,
            TermsCache termsCache,
            Table table,
            Workers workers,
            Time time) {
        this.workers = workers;
        this.store = store;
        this.sync = sync;
        this.repairs = repairs;
        this.termsCache = termsCache;
        this.erasure = new CounterErasure(store, table, time);
        this.time = time;
    }

    @Override
    public Uni<Report> run(Run run) {
        var flushed = new AtomicLong();
        return repairs.doAll(time, run.deadlineMillis())
                .chain(() -> store.takeBack(run.deadlineMillis()))
                .chain(store::changed)
                .chain(changed -> workers.drain(
                        changed,
                        run,
                        counter -> flush(counter).invoke(outcome -> {
                            if (outcome == AccountSync.Flushed.OVERTAKEN) {
                                throw Outage.busy("The account keeps changing");
                            }
                            flushed.addAndGet(outcome == AccountSync.Flushed.WRITTEN ? 1 : 0);
                        })))
                .map(pass -> pass.report(Map.of("flushed", flushed.get())));
    }

    @Override
    public Uni<Long> oldestDueMillis() {
        return store.changed().chain(changed -> changed.oldestDueMillis(time.nowMillis()));
    }

    @Override
    public Uni<Boolean> isPressing() {
        return store.changedCount().map(count -> count >= MANY);
    }

    /** Flushes the counter of an account, unless the account already has its count. True if it did. */
    public Uni<Boolean> catchUp(Account account) {
        AccountKey key = account.key();
        var counter = new Counter(key.subject(), key.resource(), key.windowStartMillis());
        return store.read(counter)
                .chain(found -> found.isEmpty() || found.get().count().equals(Figures.count(account))
                        ? Steps.just(false)
                        : flush(counter).map(AccountSync.Flushed.WRITTEN::equals));
    }

    /** Flushes a subject's open counters, as far as the store answers, so that its move finds what it has used. */
    public Uni<Void> beforeMove(Subject subject) {
        return termsCache
                .chains(subject, Cached.TO_ALLOW_MILLIS)
                .chain(chains -> Steps.ifPossible(Steps.each(
                        chains, chain -> chain.resource().isFast(), chain -> flush(Counter.of(chain.own())))));
    }

    /** Deletes a subject's counters, which must go before its accounts, or a flush would bring those back. */
    public Uni<Void> erase(Subject subject) {
        return termsCache.chains(subject, Cached.TO_REFUSE_MILLIS).chain(chains -> erasure.erase(subject, chains));
    }

    private Uni<AccountSync.Flushed> flush(Counter counter) {
        return counter.account()
                .terms(termsCache)
                .chain(terms -> sync.flush(counter, terms, 0))
                .call(flushed -> flushed == AccountSync.Flushed.GONE ? takeBackIfErased(counter) : Steps.done());
    }

    /** The write may have landed after the deletion of its subject had passed the account. */
    private Uni<Void> takeBackIfErased(Counter counter) {
        return store.wasErased(counter.subject())
                .chain(erased -> erased ? sync.withdraw(counter.account()) : Steps.done());
    }
}
