package dev.ration.admin;

import dev.ration.flow.Lists;
import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.quota.account.Account;
import dev.ration.quota.account.AccountKey;
import dev.ration.table.Condition;
import dev.ration.table.Table;
import dev.ration.table.Update;
import dev.ration.terms.Chain;
import dev.ration.terms.Restart;
import dev.ration.terms.Terms;
import dev.ration.terms.TermsCache;
import dev.ration.terms.subject.Subject;
import dev.ration.value.Amounts;
import io.smallrye.mutiny.Uni;
import java.util.stream.Stream;

/**
 * Keeps history right around a {@link Restart}, which itself is one write to the profile. The accounts of the months
 * that it ends stay in use: open reservations are committed to them, and late flushes and events are added.
 */
record Restarts(Table table, TermsCache termsCache, Time time) {
    /**
     * Puts the open months on record with their limits, since the same write may change the plan. That has no effect
     * unless the restart follows. Gives the instant for it.
     */
    Uni<Long> prepare(Subject subject) {
        return termsCache
                .chains(subject, 0)
                .chain(chains -> Steps.all(
                        Lists.filter(chains, Restarts::isAffected),
                        chain -> termsCache.open(chain).map(Chain::own).call(this::noteLimit)))
                // Accounts are named by their start, so the new month cannot begin in the same instant as the old.
                .map(months -> months.stream()
                        .mapToLong(terms -> terms.window().startMillis() + 1)
                        .reduce(time.nowMillis(), Math::max));
    }

    /** Closes the accounts that would run on past the end of their month. Safe to repeat. */
    Uni<Void> close(Subject subject) {
        return termsCache
                .subjectRecord(subject, 0)
                .chain(stored -> Steps.each(
                        stored.windows().entrySet().stream()
                                .filter(open -> Restart.cuts(open.getValue().period()))
                                .flatMap(open -> Stream.of(
                                                open.getValue().previous(),
                                                open.getValue().current())
                                        .filter(month -> month.endMillis() > 0
                                                && month.endMillis() <= stored.restartedAtMillis())
                                        .map(month -> closing(
                                                new AccountKey(subject, open.getKey(), month.startMillis()),
                                                month.endMillis())))
                                .toList(),
                        table::update));
    }

    private static boolean isAffected(Chain chain) {
        return Restart.cuts(chain.resource().window())
                && (chain.hasPolicy() || chain.own().windowOpen());
    }

    private Uni<?> noteLimit(Terms terms) {
        return table.update(Account.touch(AccountKey.of(terms), time.nowMillis())
                .setIfAbsent(Account.WINDOW_END, terms.window().endMillis())
                .set(Account.FINAL_LIMIT, terms.limit() == Amounts.UNLIMITED ? null : terms.limit())
                .when(Condition.absent(Account.CLOSED))
                .repeatable());
    }

    private Update closing(AccountKey key, long endMillis) {
        return Account.touch(key, time.nowMillis())
                .set(Account.WINDOW_END, endMillis)
                .set(Account.CLOSED, true)
                .set(Account.CUT_SHORT, true)
                .when(Condition.atLeast(Account.WINDOW_END, endMillis + 1))
                .repeatable();
    }
}
