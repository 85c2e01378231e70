package dev.ration.reconcile;

import dev.ration.audit.Audit;
import dev.ration.flow.Steps;
import dev.ration.quota.Correction;
import dev.ration.quota.account.Account;
import dev.ration.quota.account.AccountKey;
import dev.ration.quota.account.Hold;
import dev.ration.quota.exact.Ledger;
import dev.ration.table.Item;
import dev.ration.table.Page;
import dev.ration.table.Table;
import dev.ration.table.TableKeys;
import dev.ration.terms.Resource;
import dev.ration.terms.TermsCache;
import dev.ration.terms.cache.Cached;
import dev.ration.terms.subject.Subject;
import io.smallrye.mutiny.Uni;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Ration's side of a reconciliation: the levels, each subject's own share of them, and corrections on the record. */
public record LevelAccounts(Table table, TermsCache termsCache, Ledger ledger, Audit audit) {
    private static final String ACTOR = "reconcile";
    private static final int SCAN = 1000;

    /** The resources that have no window, by name. */
    Uni<Map<String, Resource>> levels() {
        return termsCache
                .policySet(Cached.TO_REFUSE_MILLIS)
                .map(policySet -> policySet.resources().values().stream()
                        .filter(Resource::isLevel)
                        .collect(Collectors.toMap(Resource::name, resource -> resource)));
    }

    /** One share for each account, in order. */
    Uni<List<OwnShare>> shares(List<AccountKey> accounts) {
        return table.getAll(accounts, AccountKey::key)
                .chain(items ->
                        Steps.all(items, item -> ledger.accounts().of(item).map(LevelAccounts::share)));
    }

    /** Visits the levels' accounts in one page of the table. */
    Uni<Page> scan(@Nullable Item after, BiConsumer<AccountKey, OwnShare> visit) {
        return table.scan(TableKeys.ACCOUNTS, after, SCAN)
                .call(page -> Steps.each(
                        page.items(),
                        LevelAccounts::isLevel,
                        item -> ledger.accounts()
                                .of(item)
                                .invoke(account -> visit.accept(account.key(), share(account)))));
    }

    /** Makes the correction that a drift is applying. However often this is called, it is made once. */
    Uni<Void> correct(Drift drift) {
        Subject subject = drift.account().subject();
        String resource = drift.account().resource();
        Sighting seen = drift.sighting();
        String cause = "Reconciliation: the source has " + seen.source() + " and Ration had " + seen.own();
        var correction = new Correction(subject, resource, seen.used() + drift.applying(), cause, drift.silent());
        return audit.record(
                ACTOR,
                correction.change(seen.used(), 0),
                () -> ledger.adjustments().adjust(drift.id(), subject, resource, drift.applying(), drift.silent()));
    }

    private static boolean isLevel(Item item) {
        AccountKey account = AccountKey.parse(item.key());
        return account != null && account.isLevel();
    }

    private static OwnShare share(Account account) {
        long rising = 0;
        long falling = 0;
        for (Hold hold : account.holds()) {
            if (hold.is(Hold.Trait.OWN)) {
                rising += Math.max(0, hold.amount());
                falling -= Math.min(0, hold.amount());
            }
        }
        return new OwnShare(
                account.own(),
                account.used(),
                rising,
                falling,
                account.committed() + account.unannounced(),
                account.unannounced());
    }
}
