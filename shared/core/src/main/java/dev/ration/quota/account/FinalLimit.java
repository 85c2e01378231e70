package dev.ration.quota.account;

import dev.ration.flow.Steps;
import dev.ration.table.Item;
import dev.ration.terms.Grant;
import dev.ration.terms.Policy;
import dev.ration.terms.Terms;
import dev.ration.terms.TermsCache;
import dev.ration.terms.cache.Cached;
import dev.ration.value.Amounts;
import io.smallrye.mutiny.Uni;

/** The limit that history and reports give for an account. */
public final class FinalLimit {
    private FinalLimit() {}

    /** That which its window was closed with, or would be, or while it is open the present one. */
    public static Uni<Long> shown(TermsCache termsCache, Terms terms, Account account, long nowMillis) {
        Item item = account.main();
        if (item.flag(Account.CLOSED)) {
            return Steps.just(recorded(item));
        }
        long end = account.windowEnd(terms);
        return nowMillis < end ? Steps.just(terms.limit()) : at(termsCache, terms, end - 1);
    }

    /** Of a closed window. */
    public static long recorded(Item account) {
        return account.number(Account.FINAL_LIMIT, Amounts.UNLIMITED);
    }

    /** The limit in the window's last instant: a grant that has lapsed since still counts. */
    public static Uni<Long> at(TermsCache termsCache, Terms terms, long lastMillis) {
        Policy policy = terms.policy();
        return policy == null
                ? Steps.just(Amounts.UNLIMITED)
                : termsCache
                        .subjectRecord(terms.subject(), Cached.TO_REFUSE_MILLIS)
                        .map(subjectRecord -> subjectRecord.grants().stream()
                                .filter(grant ->
                                        grant.resource().equals(terms.resource().name()))
                                .filter(grant -> lastMillis < grant.validUntilMillis())
                                .map(Grant::amount)
                                .reduce(policy.limit(), Amounts::sum));
    }
}
