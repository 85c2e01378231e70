package dev.ration.admin;

import static java.util.Objects.requireNonNull;

import dev.ration.audit.Changes;
import dev.ration.flow.Lists;
import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.jobs.Queue;
import dev.ration.problem.Outage;
import dev.ration.quota.account.Account;
import dev.ration.quota.account.AccountIndex;
import dev.ration.quota.account.AccountKey;
import dev.ration.quota.exact.Ledger;
import dev.ration.table.Condition;
import dev.ration.table.Item;
import dev.ration.table.Key;
import dev.ration.table.Range;
import dev.ration.table.Schema;
import dev.ration.table.Table;
import dev.ration.table.TableKeys;
import dev.ration.table.Update;
import dev.ration.terms.Resource;
import dev.ration.terms.TermsCache;
import dev.ration.terms.cache.Cached;
import dev.ration.terms.subject.Subject;
import io.smallrye.mutiny.Uni;
import java.util.List;
import java.util.Optional;

/**
 * Looks at accounts whose terms have changed, so that a downgrade or an expired grant starts the grace clock for a
 * subject who makes no further call. Whatever may be more than one subject's accounts is left to the expire job.
 * A review also files the account for reports, and is made once more when no process can still have the old terms.
 */
public final class Reviews {
    /** Terms are filed from caches of under a second, and clocks may be some seconds apart. */
    private static final long AGAIN_MILLIS = 20 * Time.SECOND;

    private final Table table;
    private final TermsCache termsCache;
    private final Ledger ledger;
    private final AccountIndex index;
    private final Upgrade upgrade;
    private final Time time;

    public Reviews(Table table, TermsCache termsCache, Ledger ledger, Changes changes, Time time) {
        this.table = table;
        this.termsCache = termsCache;
        this.ledger = ledger;
        this.index = new AccountIndex(table, time);
        this.upgrade = new Upgrade(
                table,
                termsCache,
                changes,
                ledger.reportIndex(),
                time,
                item -> reviewOrQueue(
                        requireNonNull(AccountKey.parse(item.key())).subject(),
                        ledger.accounts().of(item).chain(this::review)));
        this.time = time;
    }

    Uni<Void> schedule(Subject subject, long atMillis) {
        return table.update(Queue.EXPIRE
                        .mark(new Update(TableKeys.review(subject.name(), atMillis)), atMillis)
                        .repeatable())
                .replaceWithVoid();
    }

    /** After a change of the subject's own terms. */
    Uni<Void> review(Subject subject) {
        return reviewOnce(subject).chain(() -> schedule(subject, time.nowMillis() + AGAIN_MILLIS));
    }

    private Uni<Void> reviewOnce(Subject subject) {
        return ledger.accounts().recent(subject).chain(accounts -> Steps.each(accounts, this::review));
    }

    /** After a change of plan or of parent, which descendants inherit. */
    Uni<Void> reviewWithDescendants(Subject subject) {
        return review(subject)
                .chain(() -> requestDescendants(subject))
                .chain(any -> any ? requestLater(TableKeys.descendantsWalk(subject.name())) : Steps.done());
    }

    /** Has every account of the resource reviewed. */
    Uni<Void> requestWalk(String resource, long atMillis) {
        return new Walk(table, time, TableKeys.resourceWalk(resource))
                .request(atMillis)
                .chain(() -> requestLater(TableKeys.resourceWalk(resource)));
    }

    Uni<Void> erase(Subject subject) {
        return table.deleteAll(TableKeys.reviews(subject.name()))
                .chain(() -> table.delete(TableKeys.descendantsWalk(subject.name())))
                .chain(() -> table.delete(TableKeys.later(TableKeys.descendantsWalk(subject.name()))))
                .chain(() -> index.erase(subject));
    }

    Upgrade upgrade() {
        return upgrade;
    }

    Uni<Void> visitSubject(Key key) {
        var subject = new Subject(TableKeys.ownerOf(key));
        return termsCache
                .subjectRecord(subject, 0)
                .chain(() -> reviewOnce(subject))
                .chain(() -> table.delete(key));
    }

    /** Goes on until the deadline, and gives whether it reached the end. */
    Uni<Boolean> visitWalk(Key key, long deadlineMillis) {
        String name = TableKeys.ownerOf(key);
        if (key.equals(TableKeys.UPGRADE)) {
            return upgrade.walk(deadlineMillis);
        }
        return key.equals(TableKeys.descendantsWalk(name))
                ? walkDescendants(new Subject(name), deadlineMillis)
                : new Walk(table, time, key).walk(deadlineMillis, anew -> accountsOf(name, anew));
    }

    /** Turns a later request that is due into a present one. It goes only if it has not been put off meanwhile. */
    Uni<Void> visitLater(Key later, Key walk) {
        return table.get(later)
                .chain(item -> !item.exists() || item.number(Schema.DUE_AT) > time.nowMillis()
                        ? Steps.done()
                        : new Walk(table, time, walk)
                                .request(time.nowMillis())
                                .call(() ->
                                        table.delete(later, Condition.is(Schema.DUE_AT, item.number(Schema.DUE_AT)))));
    }

    private Uni<Void> requestLater(Key walk) {
        return table.update(Queue.EXPIRE
                        .mark(new Update(TableKeys.later(walk)), time.nowMillis() + AGAIN_MILLIS)
                        .repeatable())
                .replaceWithVoid();
    }

    private Uni<Walk.Route> accountsOf(String name, boolean anew) {
        return termsCache.policySet(anew ? 0 : Cached.TO_REFUSE_MILLIS).map(policySet -> {
            Resource resource = policySet.resources().get(name);
            List<Range> ranges = resource == null ? List.of() : index.ranges(resource);
            return new Walk.Route(
                    Lists.map(ranges, range -> Walk.part(table, range)),
                    entries -> Steps.each(entries, entry -> {
                        AccountKey key = AccountIndex.account(name, entry);
                        return reviewOrQueue(
                                key.subject(), ledger.accounts().read(key).chain(this::review));
                    }));
        });
    }

    private Uni<Boolean> walkDescendants(Subject parent, long deadlineMillis) {
        // A branch whose walk does not end here stays on the queue.
        var route = new Walk.Route(
                List.of(Walk.part(table, TableKeys.links(parent.name(), TableKeys.Link.CHILD))),
                links -> Steps.found(links, link -> reviewChild(parent, link))
                        .chain(branches -> Steps.inTurn(branches, branch -> walkDescendants(branch, deadlineMillis))));
        return new Walk(table, time, TableKeys.descendantsWalk(parent.name()))
                .walk(
                        deadlineMillis,
                        anew -> termsCache
                                .subjectRecord(parent, anew ? 0 : Cached.TO_REFUSE_MILLIS)
                                .replaceWith(route));
    }

    /** Gives the child if it passes the plan on to children of its own. */
    private Uni<Optional<Subject>> reviewChild(Subject parent, Item link) {
        var child = new Subject(TableKeys.childOf(link.key()));
        return termsCache
                .subjectRecord(child, Cached.TO_REFUSE_MILLIS)
                .chain(subjectRecord -> subjectRecord.profile().takesPlanFrom(parent)
                        ? reviewOrQueue(child, reviewOnce(child)).chain(() -> requestDescendants(child))
                        : Steps.just(false))
                .map(branch -> branch ? Optional.of(child) : Optional.<Subject>empty());
    }

    /** Gives whether there are any. */
    private Uni<Boolean> requestDescendants(Subject subject) {
        return table.query(TableKeys.links(subject.name(), TableKeys.Link.CHILD), null, 1)
                .chain(page -> page.items().isEmpty()
                        ? Steps.just(false)
                        : new Walk(table, time, TableKeys.descendantsWalk(subject.name()))
                                .request(time.nowMillis())
                                .replaceWith(true));
    }

    /** One account that is busy must not hold up a walk. */
    private Uni<Void> reviewOrQueue(Subject subject, Uni<?> review) {
        return review.replaceWithVoid()
                .onFailure(Outage::isBusy)
                .recoverWithUni(() -> schedule(subject, time.nowMillis()));
    }

    private Uni<?> review(Account account) {
        return warn(account).chain(() -> ledger.reportIndex().refile(account));
    }

    private Uni<?> warn(Account account) {
        AccountKey key = account.key();
        Item item = account.main();
        long now = time.nowMillis();
        return account.used() == 0 || (item.has(Account.WINDOW_END) && item.number(Account.WINDOW_END) <= now)
                ? Steps.done()
                : termsCache
                        .chain(key.subject(), key.resource(), now, Cached.TO_REFUSE_MILLIS)
                        .chain(chain -> ledger.warnings().review(chain.own(), account));
    }
}
