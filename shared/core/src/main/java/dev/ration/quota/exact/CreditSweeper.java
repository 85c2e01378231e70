package dev.ration.quota.exact;

import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.jobs.Queue;
import dev.ration.quota.account.Account;
import dev.ration.quota.account.AccountKey;
import dev.ration.quota.account.Accounts;
import dev.ration.quota.account.CreditBalance;
import dev.ration.quota.account.Payment;
import dev.ration.quota.account.Warnings;
import dev.ration.table.Condition;
import dev.ration.table.Item;
import dev.ration.table.Table;
import dev.ration.table.Update;
import dev.ration.terms.Chain;
import dev.ration.terms.Credit;
import dev.ration.terms.TermsCache;
import dev.ration.terms.cache.Cached;
import io.smallrye.mutiny.Uni;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The sweeper's work on a credit's account, once its holds are resolved: reviews the subject's warnings and grace, and
 * removes a credit that has been finished for long enough.
 */
record CreditSweeper(
        Table table, TermsCache termsCache, Accounts accounts, CreditAccounts credits, Warnings warnings, Time time) {
    /** After the longest window, in which a refund could still come, an id is remembered for this long. */
    private static final long KEPT_MILLIS = 8 * Time.DAY;

    private static final int PAYMENTS_REMOVED_AT_ONCE = 50;
    private static final String FINISHED_AT = "finishedAt";
    private static final String FINISHED_VERSION = "finishedVersion";

    /** False if the account stays due. {@code holdsDueMillis} is when its holds next need a visit. */
    Uni<Boolean> review(Account account, long holdsDueMillis) {
        AccountKey key = account.key();
        long now = time.nowMillis();
        return credits.creditOf(key, Cached.TO_REFUSE_MILLIS)
                .chain(credit -> termsCache
                        .chain(key.subject(), key.resource(), now, Cached.TO_REFUSE_MILLIS)
                        .map(Chain::own)
                        .call(terms -> terms.credits().isEmpty() && credit.isEmpty()
                                ? Steps.done()
                                : accounts.read(AccountKey.of(terms))
                                        .chain(window -> warnings.review(terms, window, List.of(account))))
                        .map(terms -> terms.resource().isLevel()
                                ? 0
                                : terms.resource().window().longestMillis())
                        .call(longest -> forgetPayments(account, now - longest - Time.HOUR))
                        .chain(longest -> account.isBusy()
                                ? Steps.just(false)
                                : postpone(account, credit, holdsDueMillis, longest + KEPT_MILLIS, now)));
    }

    /** Refunds are for the open window, so earlier ones' payments are of no more use. */
    private Uni<Void> forgetPayments(Account account, long beforeMillis) {
        return Steps.each(account.items(), item -> {
            List<Payment> old = item.values().keySet().stream()
                    .flatMap(name -> Stream.ofNullable(Payment.parse(name)))
                    .filter(payment -> payment.windowStartMillis() < beforeMillis)
                    .limit(PAYMENTS_REMOVED_AT_ONCE)
                    .toList();
            Update update = new Update(item.key()).when(Condition.exists()).repeatable();
            old.forEach(payment -> update.remove(payment.name()));
            return old.isEmpty() ? Steps.done() : table.update(update);
        });
    }

    private Uni<Boolean> postpone(
            Account account, Optional<Credit> credit, long holdsDueMillis, long keptMillis, long nowMillis) {
        Item item = account.main();
        Update update = new Update(item.key())
                .when(Condition.exists())
                .when(Condition.is(Account.VERSION, account.version()))
                .repeatable();
        long endMillis = credit.isEmpty()
                ? item.number(CreditAccounts.OPENED_AT) + CreditAccounts.GIVING_MILLIS
                : CreditBalance.of(credit.get(), account).unspent(nowMillis) > 0
                        ? credit.get().validUntilMillis()
                        : 0;
        long next = nowMillis < endMillis ? Math.min(endMillis, holdsDueMillis) : holdsDueMillis;
        if (nowMillis >= endMillis && account.isQuiet()) {
            long finishedAt = item.number(FINISHED_VERSION) == account.version() ? item.number(FINISHED_AT) : nowMillis;
            next = finishedAt + keptMillis;
            if (next <= nowMillis) {
                return retire(account);
            }
            update.set(FINISHED_AT, finishedAt).set(FINISHED_VERSION, account.version());
        }
        return table.update(next == Time.NEVER ? Queue.clear(update) : Queue.EXPIRE.mark(update, next))
                .map(Optional::isPresent);
    }

    /** The account goes last, since it is what brings the sweeper back. */
    private Uni<Boolean> retire(Account account) {
        return credits.creditOf(account.key(), 0)
                .chain(credit -> credit.isEmpty()
                        ? Steps.just(false)
                        : table.delete(
                                credit.get().key(),
                                Condition.is("account", credit.get().account())))
                .chain(() -> credits.remove(account))
                .replaceWith(true);
    }
}
