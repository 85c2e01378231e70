package dev.ration.admin;

import dev.ration.audit.Audit;
import dev.ration.audit.Changes;
import dev.ration.flow.Lists;
import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.quota.exact.Ledger;
import dev.ration.quota.exact.NewMembers;
import dev.ration.table.Item;
import dev.ration.table.Table;
import dev.ration.terms.TermsCache;
import dev.ration.terms.subject.Profile;
import dev.ration.terms.subject.Subject;
import io.smallrye.mutiny.Uni;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Loads subjects and their usage, and notifies nobody. What is already so is only read, so a request can be repeated. New
 * subjects are written together, under one audit entry; any other is changed, and audited, by itself.
 */
public record Imports(
        Table table,
        TermsCache termsCache,
        Ledger ledger,
        Subjects subjects,
        UsageImport usage,
        Audit audit,
        Changes changes) {
    private static final int ANNOUNCED_TOGETHER = 100;
    private static final int LISTS_AT_ONCE = 4;

    /** No subject may be there twice. Their order means nothing. */
    public Uni<Void> load(String actor, List<Imported> rows) {
        return profiles(actor, rows).chain(() -> usage.load(actor, rows));
    }

    /**
     * Leaves out the usage of those that have children, since a member in a later request would move it. Gives them, each
     * with how many ancestors it has.
     */
    public Uni<Map<Subject, Integer>> loadButParents(String actor, List<Imported> rows) {
        return profiles(actor, rows)
                .chain(childless -> Steps.found(
                        Lists.filter(rows, row -> !row.usage().isEmpty() && !childless.contains(row.subject())),
                        Table.PAGE,
                        this::depthIfParent))
                .map(found -> found.stream().collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue)))
                .call(parents -> usage.load(actor, Lists.filter(rows, row -> !parents.containsKey(row.subject()))));
    }

    private Uni<Optional<Map.Entry<Subject, Integer>>> depthIfParent(Imported row) {
        return ledger.newMembers()
                .hasChildren(row.subject())
                .chain(has -> has
                        ? usage.depth(row).map(depth -> Optional.of(Map.entry(row.subject(), depth)))
                        : Steps.nothing());
    }

    /** Gives the subjects that were new, and so have no children. */
    private Uni<Set<Subject>> profiles(String actor, List<Imported> rows) {
        return usage.check(rows)
                .chain(() -> table.getAll(rows, row -> Profile.key(row.subject())))
                .chain(stored -> profiles(actor, rows, stored));
    }

    private Uni<Set<Subject>> profiles(String actor, List<Imported> rows, List<Item> stored) {
        Set<Subject> parents = rows.stream()
                .flatMap(row -> Stream.ofNullable(row.edit().values().parent()))
                .collect(Collectors.toSet());
        List<Imported> fresh = new ArrayList<>();
        List<Imported> changed = new ArrayList<>();
        for (int i = 0; i < rows.size(); i++) {
            Imported row = rows.get(i);
            Item item = stored.get(i);
            Profile before = Profile.read(row.subject(), item);
            if (!item.exists() && !parents.contains(row.subject())) {
                fresh.add(row);
            } else if (!item.exists()
                    || before.movingSinceMillis() != 0
                    || !row.edit().appliedTo(before).equals(before)) {
                changed.add(row);
            }
        }
        return put(actor, changed)
                .chain(() -> add(actor, fresh))
                .call(left -> put(actor, left))
                .map(left -> {
                    Set<Subject> added =
                            fresh.stream().map(Imported::subject).collect(Collectors.toCollection(HashSet::new));
                    left.forEach(row -> added.remove(row.subject()));
                    return added;
                });
    }

    private Uni<?> put(String actor, List<Imported> rows) {
        return subjects.putSilently(
                actor, Lists.map(rows, Imported::edit), i -> rows.get(i).path());
    }

    /** Gives those that proved to be in use. */
    private Uni<List<Imported>> add(String actor, List<Imported> rows) {
        if (rows.isEmpty()) {
            return Steps.just(rows);
        }
        var change = new Audit.Change("import", Map.of(), Map.of("subjects", (long) rows.size()));
        return audit.record(
                        actor,
                        change,
                        () -> Steps.all(Lists.batches(rows, ANNOUNCED_TOGETHER), LISTS_AT_ONCE, this::announced))
                .map(lists -> lists.stream().flatMap(List::stream).toList());
    }

    private Uni<List<Imported>> announced(List<Imported> rows) {
        Set<Subject> written = Collections.synchronizedSet(new HashSet<>());
        List<List<Imported>> families = Imported.groups(
                rows, row -> Optional.ofNullable(row.edit().values().parent()), rows.size());
        return changes.announce(
                        Lists.map(rows, row -> termsCache.copyOf(row.subject())),
                        () -> Steps.all(
                                        rows,
                                        rows.size(),
                                        row -> ledger.reportIndex().search().enter(row.subject(), Time.NEVER))
                                .chain(() -> Steps.all(
                                        families,
                                        rows.size(),
                                        family -> add(family).invoke(written::addAll))))
                .map(done -> Lists.filter(rows, row -> !written.contains(row.subject())));
    }

    private Uni<List<Subject>> add(List<Imported> siblings) {
        return ledger.newMembers()
                .add(
                        siblings.get(0).edit().values().parent(),
                        Lists.map(
                                siblings,
                                row -> new NewMembers.Member(
                                        row.subject(),
                                        Subjects.given(row.edit(), row.edit().values()))));
    }
}
