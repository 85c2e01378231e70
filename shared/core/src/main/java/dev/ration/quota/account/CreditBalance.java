package dev.ration.quota.account;

import dev.ration.flow.Lists;
import dev.ration.terms.Credit;
import dev.ration.value.Amounts;
import java.util.List;
import java.util.stream.Stream;

/**
 * A credit with its account as it was read. The figures are summed once, since each answer adds up every credit's.
 *
 * @param begun whether it has ever had a hold
 */
public record CreditBalance(
        Credit credit, Account account, boolean open, long used, long total, boolean held, boolean begun) {
    /** On the account from before its credit is given until it is voided. No hold is placed without it. */
    public static final String OPEN = "open";

    public static CreditBalance of(Credit credit, Account account) {
        return new CreditBalance(
                credit,
                account,
                account.main().has(OPEN),
                account.used(),
                account.total(),
                account.sum(Account.HOLDS) > 0,
                isBegun(account));
    }

    static boolean isBegun(Account account) {
        return account.has(Account.HOLDS);
    }

    /** Neither voided nor expired. */
    public boolean isLive(long nowMillis) {
        return open && nowMillis < credit.validUntilMillis();
    }

    /** What is left to take. */
    public long remaining(long nowMillis) {
        return isLive(nowMillis) ? Math.max(0, credit.amount() - total) : 0;
    }

    /** What is left, or only reserved. */
    public long unspent(long nowMillis) {
        return isLive(nowMillis) ? Math.max(0, credit.amount() - used) : 0;
    }

    public static long remaining(List<CreditBalance> balances, long nowMillis) {
        long sum = 0;
        for (CreditBalance balance : balances) {
            sum = Amounts.sum(sum, balance.remaining(nowMillis));
        }
        return sum;
    }

    public static long unspent(List<CreditBalance> balances, long nowMillis) {
        long sum = 0;
        for (CreditBalance balance : balances) {
            sum = Amounts.sum(sum, balance.unspent(nowMillis));
        }
        return sum;
    }

    /** Those in one window that have not been refunded in full, and those that holds will add to. */
    public List<Payment> payments(AccountKey window) {
        if (used == 0 && !held) {
            return List.of();
        }
        Stream<String> settled = account.items().stream().flatMap(item -> item.values().keySet().stream());
        List<String> pending =
                held ? Lists.map(account.holds(), hold -> hold.split().payment()) : List.of();
        return Stream.concat(settled, pending.stream())
                .distinct()
                .flatMap(name -> Stream.ofNullable(Payment.parse(name)))
                .filter(payment -> payment.windowStartMillis() == window.windowStartMillis())
                .filter(payment -> paid(payment) > 0 || pending.contains(payment.name()))
                .toList();
    }

    public long paid(Payment payment) {
        return account.sum(payment.name());
    }
}
