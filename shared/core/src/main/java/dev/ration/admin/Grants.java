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
import dev.ration.table.Cap;
import dev.ration.table.Condition;
import dev.ration.table.Item;
import dev.ration.table.Key;
import dev.ration.table.Table;
import dev.ration.table.TableKeys;
import dev.ration.table.Update;
import dev.ration.terms.Grant;
import dev.ration.terms.SubjectRecord;
import dev.ration.terms.TermsCache;
import dev.ration.terms.cache.Cached;
import dev.ration.terms.subject.Subject;
import dev.ration.value.Names;
import io.smallrye.mutiny.Uni;
import java.util.List;
import java.util.Map;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** Gives, lists and revokes grants. A grant lives with its subject; an index by id finds the subject. */
public final class Grants {
    public static final int MOST_FOR_A_SUBJECT = 1000;

    private static final String KIND = "grant";

    /** How long an id is remembered after its grant has ended. */
    private static final long KEPT_MILLIS = 2 * Time.DAY;

    private final Table table;
    private final TermsCache termsCache;
    private final Reviews reviews;
    private final Changes changes;
    private final Changes.Kind kind;
    private final Cap cap;
    private final Time time;

    public record Given(Grant grant, boolean repeat) {}

    public Grants(
            Table table, TermsCache termsCache, Reviews reviews, Changes changes, Time time, RandomGenerator random) {
        this.table = table;
        this.termsCache = termsCache;
        this.reviews = reviews;
        this.changes = changes;
        this.kind = changes.kind(KIND, entry -> table.get(key(entry.change())).map(entry::made), this::follow);
        this.cap = new Cap(table, time, random, MOST_FOR_A_SUBJECT);
        this.time = time;
    }

    /** {@code validity} is how the request put the grant's end, which a repeat must put in the same way. */
    public Uni<Given> give(String actor, Grant grant, String validity) {
        String content = Ids.hash(grant.resource(), Long.toString(grant.amount()), validity, grant.reason());
        return table.get(grant.key())
                .chain(existing -> existing.exists()
                        ? repeated(grant, content, existing)
                        : mustBeUseful(grant).chain(() -> add(actor, grant, content)));
    }

    public Uni<List<Grant>> live(Subject subject) {
        long now = time.nowMillis();
        return termsCache
                .subjectRecord(subject, 0)
                .map(subjectRecord -> Lists.filter(subjectRecord.grants(), grant -> now < grant.validUntilMillis()));
    }

    /** Ends a grant now. Ids belong to their subject, so the subject must be given if several use this one. */
    public Uni<Grant> revoke(String actor, String id, @Nullable Subject subject, Names resources) {
        Uni<List<Subject>> holders = subject != null
                ? Steps.just(List.of(subject))
                : table.query(TableKeys.grantHolders(id), null, Table.PAGE)
                        .map(page -> Lists.map(page.items(), item -> new Subject(TableKeys.nameOf(item.key()))));
        return holders.chain(found -> table.getAll(found, holder -> TableKeys.grant(holder.name(), id)))
                .chain(items -> {
                    long now = time.nowMillis();
                    List<Grant> known = items.stream()
                            .filter(Item::exists)
                            .map(item -> item.read(Grant::read))
                            .filter(grant -> resources.includes(grant.resource()))
                            .toList();
                    List<Grant> live = Lists.filter(known, grant -> now < grant.validUntilMillis());
                    if (known.isEmpty()) {
                        return Steps.fail(new Problem(Code.NO_GRANT, "There is no grant " + Problem.quote(id)));
                    }
                    if (live.size() > 1) {
                        return Steps.fail(new Problem(
                                Code.AMBIGUOUS,
                                "Several subjects have a grant " + Problem.quote(id) + "; add ?subject="));
                    }
                    return live.isEmpty()
                            ? inForceHere(known.get(0)).replaceWith(known.get(0))
                            : end(actor, live.get(0), now);
                });
    }

    Uni<Void> erase(SubjectRecord subjectRecord) {
        return Steps.each(subjectRecord.grants(), grant -> table.delete(indexKey(grant.id(), grant.subject())));
    }

    private Uni<Void> mustBeUseful(Grant grant) {
        if (grant.validUntilMillis() <= time.nowMillis()) {
            return Steps.fail(Problem.invalid("is not in the future").at("validUntil"));
        }
        return termsCache
                .governing(grant.subject(), grant.resource(), Cached.TO_REFUSE_MILLIS)
                .invoke(chain -> {
                    if (chain.own().policy() == null) {
                        throw new Problem(
                                Code.NOT_LIMITED,
                                grant.subject() + " has no limit of its own to raise; grant to the ancestor that has");
                    }
                })
                .replaceWithVoid();
    }

    private Uni<Given> add(String actor, Grant grant, String content) {
        Subject subject = grant.subject();
        var edit = new Changes.Edit(
                kind,
                new Audit.Change(KIND, Map.of(), grant.fields()),
                termsCache.copyOf(subject),
                entry -> write(grant, content, entry));
        return cap.within(
                        TableKeys.grantCap(subject.name()),
                        1,
                        () -> live(subject).map(live -> (long) live.size()),
                        new Problem(
                                Code.TOO_MANY_GRANTS, subject + " already has " + MOST_FOR_A_SUBJECT + " live grants"),
                        () -> changes.make(actor, List.of(edit)))
                .replaceWith(new Given(grant, false))
                // A request with the same id may have got in first.
                .onFailure(Problem.class)
                .recoverWithUni(refusal -> table.get(grant.key())
                        .chain(existing ->
                                existing.exists() ? repeated(grant, content, existing) : Steps.fail(refusal)));
    }

    private Uni<?> write(Grant grant, String content, String entry) {
        long lapse = grant.validUntilMillis() + KEPT_MILLIS;
        Update update = new Update(grant.key())
                .setAll(grant.fields())
                .set("content", content)
                .set(Changes.ENTRY, entry)
                .lapseAfter(lapse)
                .when(Condition.any(Condition.missing(), Condition.is(Changes.ENTRY, entry)))
                .repeatable();
        return table.update(new Update(indexKey(grant.id(), grant.subject()))
                        .lapseAfter(lapse)
                        .repeatable())
                .chain(() -> reviews.schedule(grant.subject(), grant.validUntilMillis()))
                .chain(() -> table.update(update))
                .map(written -> written.orElseThrow(() -> Problem.idReused(grant.id())));
    }

    private Uni<Given> repeated(Grant grant, String content, Item existing) {
        return content.equals(existing.text("content"))
                ? inForceHere(grant).replaceWith(new Given(existing.read(Grant::read), true))
                : Steps.fail(Problem.idReused(grant.id()));
    }

    /** What a repeat asks for may have been done by another process. */
    private Uni<?> inForceHere(Grant grant) {
        return termsCache.subjectRecord(grant.subject(), 0);
    }

    private Uni<Grant> end(String actor, Grant grant, long nowMillis) {
        var ended = new Grant(grant.id(), grant.subject(), grant.resource(), grant.amount(), nowMillis, grant.reason());
        var edit = new Changes.Edit(
                kind,
                new Audit.Change(KIND, grant.fields(), Map.of()),
                termsCache.copyOf(grant.subject()),
                entry -> table.update(new Update(grant.key())
                        .setAll(ended.fields())
                        .set(Changes.ENTRY, entry)
                        .lapseAfter(nowMillis + KEPT_MILLIS)
                        .when(Condition.exists())
                        .repeatable()));
        return changes.make(actor, List.of(edit)).replaceWith(ended);
    }

    private Uni<?> follow(Audit.Change change) {
        Uni<?> indexed = change.after().isEmpty()
                ? table.update(new Update(indexKey(requireNonNull(change.about("id")), change.subject()))
                        .lapseAfter(time.nowMillis() + KEPT_MILLIS)
                        .when(Condition.exists())
                        .repeatable())
                : Steps.done();
        return indexed.chain(() -> reviews.review(change.subject()));
    }

    private static Key key(Audit.Change change) {
        return TableKeys.grant(change.subject().name(), requireNonNull(change.about("id")));
    }

    private static Key indexKey(String id, Subject subject) {
        return TableKeys.grantHolder(id, subject.name());
    }
}
