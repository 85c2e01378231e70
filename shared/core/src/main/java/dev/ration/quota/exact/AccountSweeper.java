package dev.ration.quota.exact;

import dev.ration.flow.Lists;
import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.jobs.Queue;
import dev.ration.quota.account.Account;
import dev.ration.quota.account.AccountKey;
import dev.ration.quota.account.Accounts;
import dev.ration.quota.account.DailyPoints;
import dev.ration.quota.account.Hold;
import dev.ration.quota.account.Warnings;
import dev.ration.quota.exact.lanes.Lanes;
import dev.ration.quota.report.ReportIndex;
import dev.ration.table.Condition;
import dev.ration.table.Item;
import dev.ration.table.Schema;
import dev.ration.table.Table;
import dev.ration.table.Update;
import dev.ration.terms.Terms;
import dev.ration.terms.TermsCache;
import io.smallrye.mutiny.Uni;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Visits an account that is due: finishes what requests left undone, and says when to come again. */
public record AccountSweeper(
        Table table,
        TermsCache termsCache,
        Accounts accounts,
        Reservations reservations,
        Warnings warnings,
        CreditSweeper credits,
        Lanes lanes,
        DailyPoints points,
        ReportIndex reportIndex,
        Time time) {
    /** Gives the number of overdue holds that it found. */
    public Uni<Long> visit(AccountKey key) {
        long now = time.nowMillis();
        return accounts.read(key).chain(found -> {
            if (!found.main().exists()) {
                return Steps.just(0L);
            }
            List<Hold> ripe = Lists.filter(found.holds(), hold -> ripeAt(hold) <= now);
            return (ripe.isEmpty()
                            ? Steps.just(found)
                            : reservations.resolve(ripe).chain(() -> accounts.read(key)))
                    .chain(lanes::foldIfIdle)
                    .chain(account -> key.isCredit()
                            ? credits.review(account, holdsDue(account, ripe))
                            : key.terms(termsCache).chain(terms -> review(terms, account, ripe)))
                    .chain(postponed -> postponed
                            ? Steps.done()
                            : keepDue(found.main(), now)

                                    // The subject may have been deleted just before its account was entered or filed.
                                    .chain(() -> key.isCredit() ? Steps.done() : reportIndex.withdrawIfErased(key)))
                    .replaceWith(
                            ripe.stream().filter(hold -> hold.isOverdue(now)).count());
        });
    }

    /** False if the account stays due. */
    private Uni<Boolean> review(Terms terms, Account account, List<Hold> resolved) {
        return enter(terms, account)
                .chain(() -> warnings.publish(terms, account))
                .chain(published -> warnings.review(terms, published))
                .call(reviewed -> points.file(terms, reviewed))
                .call(reportIndex::file)
                .chain(reviewed -> hasWork(terms, account, reviewed)
                        .chain(due -> due
                                ? Steps.just(false)
                                : table.update(postponed(terms, reviewed, resolved))
                                        .map(Optional::isPresent)));
    }

    /** A window that was given another end during the visit has been entered under its old one. */
    private Uni<Boolean> hasWork(Terms terms, Account entered, Account reviewed) {
        return reviewed.isBusy() || reviewed.windowEnd(0) != entered.windowEnd(0)
                ? Steps.just(true)
                : warnings.hasWork(terms, reviewed);
    }

    private Uni<Void> enter(Terms terms, Account account) {
        return account.main().flag(Account.INDEXED)
                ? Steps.done()
                : reportIndex.enter(account.key(), account.windowEnd(terms));
    }

    /** An account that is written all the time is always due, but it has waited only since its last visit. */
    private Uni<?> keepDue(Item found, long visitedAtMillis) {
        long dueAt = found.number(Schema.DUE_AT);
        return !found.has(Schema.DUE_AT) || dueAt > visitedAtMillis - Time.SECOND
                ? Steps.done()
                : table.update(Queue.EXPIRE
                        .mark(new Update(found.key()), visitedAtMillis)
                        .when(Condition.is(Schema.DUE_AT, dueAt))
                        .repeatable());
    }

    /** Lands only if nothing was written since the account was read; otherwise that write's marker stands. */
    private Update postponed(Terms terms, Account account, List<Hold> resolved) {
        long next = holdsDue(account, resolved);
        long windowEnd = account.windowEnd(terms);
        long graceEnd = Warnings.pendingGraceEnd(account);
        if (graceEnd < windowEnd && time.nowMillis() < windowEnd) {
            next = Math.min(next, graceEnd);
        }
        Update update = new Update(account.key().key())
                .set(Account.INDEXED, true)
                .when(Condition.exists())
                .when(Condition.is(Account.VERSION, account.main().number(Account.VERSION)));
        account.main().namesAfter(Account.DAY).forEach(day -> update.remove(Account.DAY + day));
        if (next != Time.NEVER) {
            return Queue.EXPIRE.mark(update, next).repeatable();
        }
        return (account.key().isLevel()
                        ? Queue.clear(update)
                        : Queue.ROLLOVER.markBy(update, Math.max(windowEnd, time.nowMillis())))
                .repeatable();
    }

    private static long holdsDue(Account account, List<Hold> resolved) {
        Set<String> checked = resolved.stream().map(Hold::token).collect(Collectors.toSet());
        return account.holds().stream()
                .mapToLong(hold -> checked.contains(hold.token()) ? hold.deadlineMillis() : ripeAt(hold))
                .min()
                .orElse(Time.NEVER);
    }

    /** From when a hold is worth resolving: its attempt has had its time, or its deadline has come. */
    private static long ripeAt(Hold hold) {
        return Math.min(hold.deadlineMillis(), hold.placedAtMillis() + Hold.ATTEMPT_MILLIS);
    }
}
