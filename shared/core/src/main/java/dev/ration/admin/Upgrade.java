package dev.ration.admin;

import dev.ration.audit.Changes;
import dev.ration.flow.Lists;
import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.quota.account.Account;
import dev.ration.quota.account.AccountKey;
import dev.ration.quota.report.ReportIndex;
import dev.ration.quota.report.SubjectSearch;
import dev.ration.table.Condition;
import dev.ration.table.Item;
import dev.ration.table.Table;
import dev.ration.table.TableKeys;
import dev.ration.table.Update;
import dev.ration.terms.Period;
import dev.ration.terms.Policy;
import dev.ration.terms.PolicySet;
import dev.ration.terms.Resource;
import dev.ration.terms.TermsCache;
import dev.ration.terms.cache.Cached;
import dev.ration.terms.subject.Subject;
import io.smallrye.mutiny.Uni;
import java.util.List;
import java.util.function.Function;

/**
 * Brings what earlier releases stored up to date, once. Accounts are indexed and reviewed, and profiles are ranked for
 * search, by scans that save their place. The windows of release 0.1.0 that are durations run to their end, and then follow zones and anchors.
 */
final class Upgrade {
    private static final int SCAN_PAGE = 1000;

    /** Every process must know when a calendar begins before it does. */
    private static final long NOTICE_MILLIS = 2 * Cached.TO_ALLOW_MILLIS;

    private final Table table;
    private final TermsCache termsCache;
    private final Changes changes;
    private final ReportIndex index;
    private final Time time;
    private final Function<Item, Uni<?>> review;
    private final Walk walk;
    private volatile boolean begun;

    Upgrade(
            Table table,
            TermsCache termsCache,
            Changes changes,
            ReportIndex index,
            Time time,
            Function<Item, Uni<?>> review) {
        this.table = table;
        this.termsCache = termsCache;
        this.changes = changes;
        this.index = index;
        this.time = time;
        this.review = review;
        this.walk = new Walk(table, time, TableKeys.UPGRADE);
    }

    /** The scans are on the queue before the table loses the sign that they are needed. */
    Uni<Void> beginIfNeeded() {
        return beginIndexing().chain(this::beginCalendars);
    }

    private Uni<?> beginIndexing() {
        return begun
                ? Steps.done()
                : table.get(TableKeys.UPGRADE_BEGUN)
                        .call(sign -> sign.exists()
                                ? Steps.done()
                                : walk.request(time.nowMillis())
                                        .call(() -> table.update(new Update(TableKeys.UPGRADE_BEGUN).repeatable())))
                        .invoke(() -> begun = true);
    }

    private Uni<Void> beginCalendars() {
        return termsCache.policySet(Cached.TO_REFUSE_MILLIS).chain(policySet -> {
            List<Resource> old = Lists.filter(
                    policySet.resources().values(),
                    resource -> !policySet.calendarsFrom().containsKey(resource.name()));
            return old.isEmpty()
                    ? Steps.done()
                    : walk.request(time.nowMillis())
                            .chain(() -> changes.announce(
                                    List.of(termsCache.copyOfPolicySet()), () -> Steps.each(old, this::startCalendar)));
        });
    }

    Uni<Boolean> walk(long deadlineMillis) {
        var route = new Walk.Route(
                List.of(
                        after -> table.scan(TableKeys.ACCOUNTS, after, SCAN_PAGE),
                        after -> table.scan(TableKeys.SUBJECTS, after, SCAN_PAGE)),
                items -> Steps.each(items, this::enter));
        return walk.walk(deadlineMillis, anew -> Steps.just(route));
    }

    private Uni<?> startCalendar(Resource resource) {
        Period period = resource.window();
        long from = period.kind() == Period.Kind.FIXED
                ? period.windowAt(time.nowMillis() + NOTICE_MILLIS, Policy.UTC, null, Time.NEVER)
                        .endMillis()
                : 0;
        return table.update(new Update(TableKeys.resource(resource.name()))
                .setIfAbsent(PolicySet.CALENDAR_FROM, from)
                .when(Condition.is("window", period.toString()))
                .repeatable());
    }

    private Uni<?> enter(Item item) {
        AccountKey key = AccountKey.parse(item.key());
        if (key == null) {
            return TableKeys.isProfile(item.key()) ? rank(item) : Steps.done();
        }
        Uni<Long> end = key.isLevel() || item.has(Account.WINDOW_END)
                ? Steps.just(item.number(Account.WINDOW_END))
                : termsCache
                        .chain(key.subject(), key.resource(), key.windowStartMillis(), Cached.TO_ALLOW_MILLIS)
                        .map(chain -> chain.own().window().endMillis());
        return end.chain(endMillis -> index.enter(key, endMillis)).chain(() -> review.apply(item));
    }

    /** Whoever has changed the email since the scan has ranked it too. */
    private Uni<?> rank(Item item) {
        var subject = new Subject(TableKeys.ownerOf(item.key()));
        String email = item.optionalText("email");
        return index.search()
                .enter(subject, Time.NEVER)
                .call(() -> email == null
                        ? Steps.done()
                        : table.update(new Update(item.key())
                                .setAll(SubjectSearch.byEmail(subject, email))
                                .when(Condition.is("email", email))
                                .repeatable()))
                .chain(() -> index.search().withdraw(subject));
    }
}
