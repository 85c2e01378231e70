package dev.ration.quota.exact;

import static java.util.Objects.requireNonNull;

import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.problem.Outage;
import dev.ration.quota.Decision;
import dev.ration.quota.Demand;
import dev.ration.quota.Standing.Balance;
import dev.ration.quota.Standing.CreditFigures;
import dev.ration.quota.account.Account;
import dev.ration.quota.account.AccountKey;
import dev.ration.quota.account.Accounts;
import dev.ration.quota.account.CreditBalance;
import dev.ration.quota.account.CreditBalances;
import dev.ration.quota.account.Hold;
import dev.ration.quota.account.Warnings;
import dev.ration.terms.Chain;
import dev.ration.terms.Terms;
import io.smallrye.mutiny.Uni;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Works out the answer to a request on the ledger, from the accounts that it has seen and reads of the rest. */
record ExactDecisions(
        Accounts accounts, CreditBalances credits, Reservations reservations, Warnings warnings, Time time) {
    private static final int RESOLVED_AT_ONCE = 64;

    Uni<Decision.Allowed> granted(Protocol.Written written) {
        return granted(written.chains(), written.seen());
    }

    /** The standings after a change that has been made. */
    Uni<Decision.Allowed> granted(List<Chain> chains, List<Account> seen) {
        return balances(chains, seen, accounts::glance, null)
                .map(balances -> Decision.granted(chains, balances, time.nowMillis()));
    }

    /** The account that was full is judged as it was seen then, whatever has happened to it since. */
    Uni<Decision.Refused> refusal(Demand demand, Protocol.Refused refused) {
        return judge(demand, refused.chains(), List.of(refused.full()), accounts::glance, refused)
                .map(decision -> {
                    if (decision instanceof Decision.Refused refusal) {
                        return refusal;
                    }
                    throw Outage.busy("The account's grace changed during the request");
                });
    }

    Uni<Decision> judge(
            Demand demand, List<Chain> chains, List<Account> seen, Function<AccountKey, Uni<Account>> read) {
        return judge(demand, chains, seen, read, null);
    }

    private Uni<Decision> judge(
            Demand demand,
            List<Chain> chains,
            List<Account> seen,
            Function<AccountKey, Uni<Account>> read,
            Protocol.@Nullable Refused refused) {
        return accounts.bringIn(chains)
                .chain(() -> balances(chains, seen, read, refused))
                .map(balances -> Decision.judge(demand, chains, balances, time.nowMillis()));
    }

    /** Whatever sees an account also reviews it, so that warnings and grace need not wait for the sweeper. */
    private Uni<List<List<Balance>>> balances(
            List<Chain> chains,
            List<Account> seen,
            Function<AccountKey, Uni<Account>> read,
            Protocol.@Nullable Refused refused) {
        return Steps.all(
                chains,
                chain -> Steps.all(
                        chain.terms(),
                        terms -> find(AccountKey.of(terms), seen, read)
                                .chain(account -> terms.credits().isEmpty()
                                        ? withoutCredits(terms, account)
                                        : withCredits(terms, account, seen, refused))));
    }

    private Uni<Balance> withoutCredits(Terms terms, Account account) {
        return (account.needsReview(terms, false, time.nowMillis())
                        ? review(terms, account, List.of())
                        : Steps.just(account))
                .map(reviewed -> balance(terms, account, reviewed, account.creditFigures()));
    }

    private Uni<Balance> withCredits(
            Terms terms, Account account, List<Account> seen, Protocol.@Nullable Refused refused) {
        return credits.glance(terms, account, seen)
                .chain(balances -> {
                    // A hold from an earlier window shows only here.
                    List<Hold> overdue = balances.stream()
                            .filter(CreditBalance::held)
                            .flatMap(balance -> balance.account().overdue(time.nowMillis(), RESOLVED_AT_ONCE).stream())
                            .filter(hold -> !account.has(hold.slot()))
                            .toList();
                    return overdue.isEmpty()
                            ? Steps.just(balances)
                            : Steps.ifPossible(reservations.resolve(overdue))
                                    .chain(() -> credits.refresh(terms, account));
                })
                .chain(balances -> {
                    long now = time.nowMillis();
                    boolean full = refused != null && refused.full().key().equals(account.key());
                    CreditFigures credit = account.creditFigures()
                            .with(
                                    full ? requireNonNull(refused).credit() : CreditBalance.remaining(balances, now),
                                    CreditBalance.unspent(balances, now) > 0);
                    return review(terms, account, balances).map(reviewed -> balance(terms, account, reviewed, credit));
                });
    }

    private static Uni<Account> find(AccountKey key, List<Account> seen, Function<AccountKey, Uni<Account>> read) {
        for (Account account : seen) {
            if (account.key().equals(key)) {
                return Steps.just(account);
            }
        }
        return read.apply(key);
    }

    private Uni<Account> review(Terms terms, Account account, List<CreditBalance> balances) {
        return warnings.reviewWith(terms, account, balances)
                .onFailure(Outage.class)
                .recoverWithItem(account);
    }

    /** Within the limit a clock is void, even if the review could not clear it. */
    private static Balance balance(Terms terms, Account account, Account reviewed, CreditFigures credit) {
        Balance seen = account.balance();
        return new Balance(
                seen.used(),
                seen.reserved(),
                seen.used() <= terms.limit() ? 0 : reviewed.graceEndsAtMillis(),
                false,
                credit);
    }
}
