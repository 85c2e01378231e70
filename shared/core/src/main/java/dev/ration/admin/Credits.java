package dev.ration.admin;

import static java.util.Objects.requireNonNull;

import dev.ration.audit.Audit;
import dev.ration.audit.Changes;
import dev.ration.flow.Ids;
import dev.ration.flow.Lists;
import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.problem.Code;
import dev.ration.problem.Problem;
import dev.ration.quota.account.AccountKey;
import dev.ration.quota.account.CreditBalance;
import dev.ration.quota.exact.CreditAccounts;
import dev.ration.table.Cap;
import dev.ration.table.Condition;
import dev.ration.table.Item;
import dev.ration.table.Key;
import dev.ration.table.Table;
import dev.ration.table.TableKeys;
import dev.ration.table.Update;
import dev.ration.terms.Chain;
import dev.ration.terms.Credit;
import dev.ration.terms.Resource;
import dev.ration.terms.SubjectRecord;
import dev.ration.terms.TermsCache;
import dev.ration.terms.cache.Cached;
import dev.ration.terms.subject.Subject;
import dev.ration.value.Amounts;
import dev.ration.value.Names;
import io.smallrye.mutiny.Uni;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.random.RandomGenerator;

/** Gives, lists and voids credits. A credit lives with its subject's terms, and its balance in an account of its own. */
public final class Credits {
    /** That have something left, for one subject. */
    public static final int MOST_FOR_A_SUBJECT = 500;

    private static final String KIND = "credit";
    private static final String CONTENT = "content";

    private final Table table;
    private final TermsCache termsCache;
    private final CreditAccounts accounts;
    private final Changes changes;
    private final Changes.Kind giving;
    private final Changes.Kind voiding;
    private final Cap cap;
    private final Time time;
    private final RandomGenerator random;

    /** {@code validity} is how the request put the credit's end, which a repeat must put in the same way. */
    public record Order(
            String id,
            Subject subject,
            String resource,
            long amount,
            long validUntilMillis,
            String validity,
            String reason) {
        String content() {
            return Ids.hash(resource, Long.toString(amount), validity, reason);
        }

        Key key() {
            return TableKeys.credit(subject.name(), id);
        }
    }

    public record Given(CreditBalance balance, boolean repeat) {}

    public Credits(
            Table table,
            TermsCache termsCache,
            CreditAccounts accounts,
            Reviews reviews,
            Changes changes,
            Time time,
            RandomGenerator random) {
        this.table = table;
        this.termsCache = termsCache;
        this.accounts = accounts;
        this.changes = changes;
        this.cap = new Cap(table, time, random, MOST_FOR_A_SUBJECT);
        this.time = time;
        this.random = random;
        giving = changes.kind(
                KIND,
                entry -> table.get(key(entry.change())).map(entry::made),
                change -> reviews.review(change.subject()));
        voiding = changes.kind(
                "void-credit",
                entry -> find(key(entry.change()))
                        .map(found -> found.isPresent()
                                && entry.made(found.get().account().main())),
                change -> find(key(change))
                        .call(found -> found.isEmpty()
                                ? Steps.done()
                                : accounts.seal(found.get().account().key()))
                        .chain(() -> reviews.review(change.subject())));
    }

    public Uni<Given> give(String actor, Order order) {
        return table.get(order.key())
                .chain(existing -> existing.exists()
                        ? repeated(order, existing)
                        : add(actor, order)
                                // A request with the same id may have got in first.
                                .onFailure(Problem.class)
                                .recoverWithUni(refusal -> table.get(order.key())
                                        .chain(other ->
                                                other.exists() ? repeated(order, other) : Steps.fail(refusal))));
    }

    /** Those that are neither expired nor voided, by resource and in the order of spending. */
    public Uni<List<CreditBalance>> live(Subject subject) {
        return termsCache.subjectRecord(subject, 0).chain(this::live);
    }

    /** Voids what is left. One that has already ended stays as it is. */
    public Uni<CreditBalance> end(String actor, Subject subject, String id, Names resources) {
        return find(TableKeys.credit(subject.name(), id)).chain(found -> {
            CreditBalance balance = found.filter(
                            its -> resources.includes(its.credit().resource()))
                    .orElseThrow(() -> new Problem(Code.NO_CREDIT, subject + " has no credit " + Problem.quote(id)));
            AccountKey account = balance.account().key();
            if (!balance.isLive(time.nowMillis())) {
                return accounts.seal(account).replaceWith(balance);
            }
            var edit = new Changes.Edit(
                    voiding,
                    new Audit.Change(KIND, fields(balance, time.nowMillis()), Map.of()),
                    termsCache.copyOf(subject),
                    entry -> accounts.close(account, Map.of(Changes.ENTRY, entry)));
            return changes.make(actor, List.of(edit)).chain(() -> balance(balance.credit()));
        });
    }

    /** The credit with its figures, as answers and the audit show it. */
    public static Map<String, Object> fields(CreditBalance balance, long nowMillis) {
        Map<String, Object> fields = balance.credit().fields();
        fields.put("used", balance.used());
        fields.put("reserved", Math.max(0, balance.total() - balance.used()));
        fields.put("remaining", balance.remaining(nowMillis));
        return fields;
    }

    private Uni<Given> add(String actor, Order order) {
        if (order.validUntilMillis() <= time.nowMillis()) {
            return Steps.fail(Problem.invalid("is not in the future").at("validUntil"));
        }
        Subject subject = order.subject();
        return termsCache
                .governing(subject, order.resource(), 0)
                .invoke(Credits::mustBeUseful)
                .chain(() -> termsCache.subjectRecord(subject, Cached.TO_REFUSE_MILLIS))
                .chain(known -> draft(order, known))
                .call(credit -> cap.within(
                        TableKeys.creditCap(subject.name()),
                        1,
                        () -> live(subject)
                                .map(live -> live.stream()
                                        .filter(balance -> balance.unspent(time.nowMillis()) > 0)
                                        .count()),
                        new Problem(
                                Code.TOO_MANY_CREDITS,
                                subject + " already has " + MOST_FOR_A_SUBJECT + " credits with something left"),
                        () -> changes.make(
                                actor,
                                List.of(new Changes.Edit(
                                        giving,
                                        new Audit.Change(KIND, Map.of(), credit.fields()),
                                        termsCache.copyOf(subject),
                                        entry -> write(credit, order, entry))))))
                .chain(this::balance)
                .map(balance -> new Given(balance, false));
    }

    private Uni<Credit> draft(Order order, SubjectRecord known) {
        List<Credit> earlier = known.credits(order.resource());
        long now = time.nowMillis();
        return accounts.read(earlier)
                .map(balances -> new Credit(
                        order.id(),
                        order.subject(),
                        order.resource(),
                        order.amount(),
                        order.validUntilMillis(),
                        order.reason(),
                        Ids.draw(random, 9),
                        1 + earlier.stream().mapToLong(Credit::number).max().orElse(0),
                        now,
                        Amounts.sum(CreditBalance.unspent(balances, now), order.amount())));
    }

    /** Once its account is listed no redefinition begins unaware of it, and one that had begun is made to start again. */
    private Uni<?> write(Credit credit, Order order, String entry) {
        Update giving = credit.writing()
                .set(CONTENT, order.content())
                .set(Changes.ENTRY, entry)
                .when(Condition.any(Condition.missing(), Condition.is(Changes.ENTRY, entry)))
                .repeatable();
        return accounts.open(credit)
                .chain(() -> table.update(PolicyWrites.overtaking(credit.resource())))
                .invoke(defined -> mustTakeCredits(defined.orElseThrow().read(Resource::read)))
                .chain(() -> table.update(giving))
                .map(written -> written.orElseThrow(() -> Problem.idReused(credit.id())))
                .onFailure(Problem.class)
                .call(() -> Steps.ifPossible(accounts.remove(credit)));
    }

    private static void mustBeUseful(Chain chain) {
        mustTakeCredits(chain.resource());
        if (chain.own().limit() == Amounts.UNLIMITED) {
            throw new Problem(
                    Code.NOT_LIMITED,
                    chain.subject()
                            + " has no limit of its own, so it would never spend a credit; give it to the ancestor that has");
        }
    }

    private static void mustTakeCredits(Resource resource) {
        if (resource.isFast()) {
            throw new Problem(
                            Code.NOT_EXACT,
                            resource.name()
                                    + " is counted fast, so it takes no credits: give its policies counting: exact")
                    .at("resource");
        }
        if (resource.isLevel()) {
            throw new Problem(
                            Code.NEEDS_WINDOW,
                            resource.name() + " is a level, so it takes no credits: raise its limit with a grant")
                    .at("resource");
        }
    }

    /** What a repeat asks for may have been done by another process, and must be in force here too. */
    private Uni<Given> repeated(Order order, Item existing) {
        return order.content().equals(existing.text(CONTENT))
                ? termsCache
                        .subjectRecord(order.subject(), 0)
                        .chain(() -> balance(existing.read(Credit::read)))
                        .map(balance -> new Given(balance, true))
                : Steps.fail(Problem.idReused(order.id()));
    }

    private Uni<List<CreditBalance>> live(SubjectRecord known) {
        return accounts.read(new TreeMap<>(known.credits())
                        .values().stream().flatMap(List::stream).toList())
                .map(balances -> Lists.filter(balances, balance -> balance.isLive(time.nowMillis())));
    }

    private Uni<Optional<CreditBalance>> find(Key key) {
        return table.get(key)
                .chain(item -> item.exists() ? balance(item.read(Credit::read)).map(Optional::of) : Steps.nothing());
    }

    private Uni<CreditBalance> balance(Credit credit) {
        return accounts.read(List.of(credit)).map(balances -> balances.get(0));
    }

    private static Key key(Audit.Change change) {
        return TableKeys.credit(change.subject().name(), requireNonNull(change.about("id")));
    }
}
