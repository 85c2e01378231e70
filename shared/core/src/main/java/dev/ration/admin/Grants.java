package dev.ration.admin;

import dev.ration.audit.Audit;
import dev.ration.cache.Cached;
import dev.ration.flow.Ids;
import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.policy.Catalog;
import dev.ration.policy.Dossier;
import dev.ration.policy.Grant;
import dev.ration.problem.Problem;
import dev.ration.subject.Subject;
import dev.ration.table.Condition;
import dev.ration.table.Item;
import dev.ration.table.Key;
import dev.ration.table.Range;
import dev.ration.table.Table;
import dev.ration.table.Update;
import io.smallrye.mutiny.Uni;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Gives, lists and revokes grants. A grant lives with its subject; an index by id finds the subject. */
public final class Grants {
    public static final int MOST_FOR_A_SUBJECT = 1000;

    private static final String INDEX = "grant#";
    private static final String KIND = "grant";

    /** How long an id is remembered after its grant has ended. */
    private static final long KEPT_MILLIS = 2 * Time.DAY;

    private final Table table;
    private final Catalog catalog;
    private final Reviews reviews;
    private final Audit audit;
    private final Time time;

    public record Given(Grant grant, boolean repeat) {}

    public Grants(Table table, Catalog catalog, Reviews reviews, Audit audit, Time time) {
        this.table = table;
        this.catalog = catalog;
        this.reviews = reviews;
        this.audit = audit;
        this.time = time;
    }

    /** {@code validity} is how the request put the grant's end, which a repeat must put in the same way. */
    public Uni<Given> give(String actor, Grant grant, String validity) {
        String content = Ids.hash(grant.resource(), Long.toString(grant.amount()), validity, grant.reason());
        return table.get(grant.key())
                .chain(existing -> existing.exists()
                        ? repeated(grant, content, existing)
                        : mustBeUseful(grant)
                                .chain(() -> audit.record(
                                        actor,
                                        new Audit.Change(KIND, Map.of(), grant.fields()),
                                        () -> write(grant, content))));
    }

    public Uni<List<Grant>> live(Subject subject) {
        long now = time.nowMillis();
        return catalog.dossier(subject, 0)
                .map(dossier -> dossier.grants().stream()
                        .filter(grant -> now < grant.validUntilMillis())
                        .toList());
    }

    /** Ends a grant now. Ids belong to their subject, so the subject must be given if several use this one. */
    public Uni<Grant> revoke(String actor, String id, @Nullable Subject subject) {
        Uni<List<Subject>> holders = subject != null
                ? Steps.just(List.of(subject))
                : table.query(Range.of(INDEX + id), null, Table.PAGE)
                        .map(page -> page.items().stream()
                                .map(item -> new Subject(item.key().sort()))
                                .toList());
        return holders.chain(found -> table.getAll(
                        found.stream().map(holder -> Grant.key(holder, id)).toList()))
                .chain(items -> {
                    long now = time.nowMillis();
                    List<Grant> known = items.stream()
                            .filter(Item::exists)
                            .map(item -> item.read(Grant::read))
                            .toList();
                    List<Grant> live = known.stream()
                            .filter(grant -> now < grant.validUntilMillis())
                            .toList();
                    if (known.isEmpty()) {
                        return Steps.fail(new Problem(404, "no-grant", "There is no grant " + Problem.quote(id)));
                    }
                    if (live.size() > 1) {
                        return Steps.fail(new Problem(
                                409,
                                "ambiguous",
                                "Several subjects have a grant " + Problem.quote(id) + "; add ?subject="));
                    }
                    return live.isEmpty()
                            ? catalog.subjectChanged(known.get(0).subject()).replaceWith(known.get(0))
                            : end(actor, live.get(0), now);
                });
    }

    Uni<Void> erase(Dossier dossier) {
        return Steps.each(dossier.grants(), grant -> table.delete(indexKey(grant)));
    }

    private Uni<Void> mustBeUseful(Grant grant) {
        if (grant.validUntilMillis() <= time.nowMillis()) {
            return Steps.fail(Problem.invalid("is not in the future").at("validUntil"));
        }
        return catalog.governing(grant.subject(), grant.resource(), Cached.TO_REFUSE_MILLIS)
                .chain(chain -> live(grant.subject()).invoke(live -> {
                    if (chain.own().policy() == null) {
                        throw new Problem(
                                422,
                                "not-limited",
                                grant.subject() + " has no limit of its own to raise; grant to the ancestor that has");
                    }
                    if (live.size() >= MOST_FOR_A_SUBJECT) {
                        throw new Problem(
                                422,
                                "too-many-grants",
                                grant.subject() + " already has " + MOST_FOR_A_SUBJECT + " live grants");
                    }
                }))
                .replaceWithVoid();
    }

    private Uni<Given> write(Grant grant, String content) {
        long lapse = grant.validUntilMillis() + KEPT_MILLIS;
        Update update = new Update(grant.key())
                .setAll(grant.fields())
                .set("content", content)
                .lapseAfter(lapse)
                .when(Condition.missing())
                .repeatable();
        return table.update(new Update(indexKey(grant)).lapseAfter(lapse).repeatable())
                .chain(() -> reviews.schedule(grant.subject(), grant.validUntilMillis()))
                .chain(() -> reviews.around(grant.subject(), () -> table.update(update)))
                .chain(written -> written.isPresent()
                        ? Steps.just(new Given(grant, false))
                        : table.get(grant.key()).chain(existing -> repeated(grant, content, existing)));
    }

    /** The first request may have died before it told other processes, so a repeat tells them again. */
    private Uni<Given> repeated(Grant grant, String content, Item existing) {
        return content.equals(existing.text("content"))
                ? catalog.subjectChanged(grant.subject()).replaceWith(new Given(existing.read(Grant::read), true))
                : Steps.fail(Problem.idReused(grant.id()));
    }

    private Uni<Grant> end(String actor, Grant grant, long nowMillis) {
        var ended = new Grant(grant.id(), grant.subject(), grant.resource(), grant.amount(), nowMillis, grant.reason());
        Update update = new Update(grant.key())
                .setAll(ended.fields())
                .lapseAfter(nowMillis + KEPT_MILLIS)
                .when(Condition.exists())
                .repeatable();
        return audit.record(
                        actor,
                        new Audit.Change(KIND, grant.fields(), Map.of()),
                        () -> reviews.around(grant.subject(), () -> table.update(update)))
                .chain(() -> table.update(new Update(indexKey(grant))
                        .lapseAfter(nowMillis + KEPT_MILLIS)
                        .repeatable()))
                .replaceWith(ended);
    }

    private static Key indexKey(Grant grant) {
        return new Key(INDEX + grant.id(), grant.subject().name());
    }
}
