package dev.ration.quota.exact;

import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.quota.account.Account;
import dev.ration.quota.account.AccountKey;
import dev.ration.quota.account.Accounts;
import dev.ration.quota.account.CreditBalance;
import dev.ration.quota.account.CreditBalances;
import dev.ration.quota.exact.lanes.Lanes;
import dev.ration.table.Condition;
import dev.ration.table.Item;
import dev.ration.table.Key;
import dev.ration.table.Page;
import dev.ration.table.Table;
import dev.ration.table.TableKeys;
import dev.ration.table.Update;
import dev.ration.terms.Credit;
import dev.ration.terms.TermsCache;
import dev.ration.terms.subject.Subject;
import io.smallrye.mutiny.Uni;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** Opens, closes and removes the accounts of credits, and lists them by resource. */
public record CreditAccounts(
        Table table, TermsCache termsCache, Accounts accounts, CreditBalances balances, Lanes lanes, Time time) {
    static final String OPENED_AT = "openedAt";

    /** How long an account may wait for its credit to be written. */
    static final long GIVING_MILLIS = Time.MINUTE;

    public Uni<List<CreditBalance>> read(List<Credit> credits) {
        return balances.read(credits);
    }

    /** Comes before the credit is written. If that never is, the sweeper removes the account. */
    public Uni<Void> open(Credit credit) {
        AccountKey key = AccountKey.of(credit);
        long now = time.nowMillis();
        return table.update(Account.touch(key, now)
                        .set(CreditBalance.OPEN, true)
                        .set(OPENED_AT, now)
                        .when(Condition.missing())
                        .repeatable())
                .chain(() -> table.update(new Update(entry(key)).repeatable()))
                .replaceWithVoid();
    }

    /** Voids what is left, in one write that also sets {@code marks}. Holds that are there may still be committed. */
    public Uni<Void> close(AccountKey key, Map<String, ?> marks) {
        return table.update(Account.touch(key, time.nowMillis())
                        .remove(CreditBalance.OPEN)
                        .setAll(marks)
                        .when(Condition.present(CreditBalance.OPEN))
                        .repeatable())
                .chain(() -> seal(key));
    }

    /** Brings a closing to a busy account's lanes. */
    public Uni<Void> seal(AccountKey key) {
        balances.forget(key.subject(), key.resource());
        return accounts.read(key).chain(lanes::seal).replaceWithVoid();
    }

    /** A subject that has credit of the resource left, or is being given some. */
    public Uni<Optional<Subject>> anyHolder(String resource) {
        List<Subject> holders = new ArrayList<>();
        Function<Page, Uni<?>> examine =
                page -> Steps.found(page.items(), this::holder).invoke(holders::addAll);
        return Page.follow(
                        null,
                        after -> table.query(TableKeys.creditEntries(resource), after, 32)
                                .call(examine),
                        holders::isEmpty)
                .map(end -> holders.stream().findAny());
    }

    /** Deletes the accounts of all the subject's credits. */
    public Uni<Void> erase(Subject subject) {
        return table.forEach(
                TableKeys.creditAccounts(subject.name()),
                item -> accounts.of(item).chain(this::remove));
    }

    /** For a credit that was refused after its account was opened. */
    public Uni<Void> remove(Credit credit) {
        return accounts.read(AccountKey.of(credit)).chain(this::remove);
    }

    Uni<Void> remove(Account account) {
        AccountKey key = account.key();
        return table.delete(entry(key))
                .chain(() -> accounts.delete(account))
                .invoke(() -> balances.forget(key.subject(), key.resource()));
    }

    /** The credit that an account belongs to. */
    Uni<Optional<Credit>> creditOf(AccountKey key, long maxAgeMillis) {
        return termsCache
                .subjectRecord(key.subject(), maxAgeMillis)
                .map(found -> found.credits(key.resource()).stream()
                        .filter(credit -> credit.account().equals(key.credit()))
                        .findAny());
    }

    private Uni<Optional<Subject>> holder(Item entry) {
        AccountKey key = AccountKey.of(TableKeys.creditOfEntry(entry.key()));
        return isLive(key).map(live -> live ? Optional.of(key.subject()) : Optional.empty());
    }

    private Uni<Boolean> isLive(AccountKey key) {
        long now = time.nowMillis();
        return accounts.read(key)
                .chain(account -> !account.main().has(CreditBalance.OPEN)
                        ? Steps.just(false)
                        : creditOf(key, 0)
                                .map(credit -> credit.isPresent()
                                        ? CreditBalance.of(credit.get(), account)
                                                        .unspent(now)
                                                > 0
                                        : now < account.main().number(OPENED_AT) + GIVING_MILLIS));
    }

    private static Key entry(AccountKey key) {
        return TableKeys.creditEntry(key.subject().name(), key.resource(), key.credit());
    }
}
