package dev.ration.admin;

import dev.ration.flow.Steps;
import dev.ration.quota.account.AccountKey;
import dev.ration.quota.exact.Ledger;
import dev.ration.table.Table;
import dev.ration.table.TableKeys;
import dev.ration.terms.Terms;
import dev.ration.terms.TermsCache;
import dev.ration.terms.cache.Cached;
import dev.ration.terms.subject.Profile;
import dev.ration.terms.subject.Subject;
import io.smallrye.mutiny.Uni;

/** Brings warnings and grace in step with a plan that an import has changed, before anything else would notify of it. */
record SilentReviews(Table table, TermsCache termsCache, Ledger ledger) {
    Uni<Void> reviewWithDescendants(Subject subject) {
        return termsCache.subjectRecord(subject, 0).chain(() -> walk(subject, Profile.DEEPEST));
    }

    private Uni<Void> walk(Subject subject, int depthLeft) {
        return termsCache
                .chains(subject, Cached.TO_REFUSE_MILLIS)
                .chain(chains -> Steps.each(chains, chain -> review(chain.own())))
                .chain(() -> depthLeft == 1
                        ? Steps.done()
                        : table.forEach(
                                TableKeys.links(subject.name(), TableKeys.Link.CHILD),
                                link -> walkIfInheriting(
                                        new Subject(TableKeys.childOf(link.key())), subject, depthLeft - 1)));
    }

    private Uni<Void> walkIfInheriting(Subject child, Subject parent, int depthLeft) {
        return termsCache
                .subjectRecord(child, Cached.TO_REFUSE_MILLIS)
                .chain(found -> found.profile().takesPlanFrom(parent) ? walk(child, depthLeft) : Steps.done());
    }

    private Uni<?> review(Terms terms) {
        return ledger.accounts()
                .read(AccountKey.of(terms))
                .chain(account -> ledger.warnings().reviewSilently(terms, account));
    }
}
