package dev.ration.admin;

import dev.ration.audit.Audit;
import dev.ration.flow.Steps;
import dev.ration.ledger.Moves;
import dev.ration.policy.Catalog;
import dev.ration.problem.Problem;
import dev.ration.subject.Profile;
import dev.ration.subject.ProfileEdit;
import dev.ration.subject.Subject;
import dev.ration.table.Item;
import dev.ration.table.Listing;
import dev.ration.table.PageTokens;
import dev.ration.table.Table;
import dev.ration.table.Update;
import io.smallrye.mutiny.Uni;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Writes, finds and lists subjects' profiles. */
public final class Subjects {
    private static final String KIND = "subject";
    private static final int SCAN_PAGE = 2000;

    private final Table table;
    private final Catalog catalog;
    private final Moves moves;
    private final Reviews reviews;
    private final Audit audit;

    public Subjects(Table table, Catalog catalog, Moves moves, Reviews reviews, Audit audit) {
        this.table = table;
        this.catalog = catalog;
        this.moves = moves;
        this.reviews = reviews;
        this.audit = audit;
    }

    /** Has the effect of applying the edits in order; one that is refused leaves those before it in place. */
    public Uni<List<Profile>> put(String actor, List<ProfileEdit> edits) {
        Function<Integer, Uni<Profile>> put = i -> put(actor, edits.get(i))
                .onFailure(Problem.class)
                .transform(problem -> edits.size() == 1 ? problem : problem.within("[" + i + "]"));
        return Steps.all(
                        independentRuns(edits),
                        1,
                        run -> Steps.all(run, put)
                                // Edits can still meet through relations that are already stored.
                                .onFailure(failure -> failure instanceof Problem && run.size() > 1)
                                .recoverWithUni(() -> Steps.all(run, 1, put)))
                .map(runs -> runs.stream().flatMap(List::stream).toList());
    }

    public Uni<Profile> find(Subject subject) {
        return table.get(Profile.key(subject)).map(item -> {
            if (!item.exists()) {
                throw new Problem(404, "no-subject", "Nothing has been written for " + subject);
            }
            return item.read(stored -> Profile.read(subject, stored));
        });
    }

    /** Scans the table, so a page may be empty before the end. */
    public Uni<Listing<Profile>> list(@Nullable String next) {
        return table.scan(Profile.PARTITION, next == null ? null : PageTokens.decodeKey(next), SCAN_PAGE)
                .map(page -> {
                    Item last = page.last();
                    List<Profile> profiles = page.items().stream()
                            .filter(item -> item.key().sort().equals(Profile.SORT))
                            .map(item -> item.read(stored -> Profile.read(
                                    new Subject(item.key().partition().substring(Profile.PARTITION.length())), stored)))
                            .toList();
                    return new Listing<>(profiles, last == null ? null : PageTokens.encode(last.key()));
                });
    }

    private Uni<Profile> put(String actor, ProfileEdit edit) {
        Subject subject = edit.subject();
        return table.get(Profile.key(subject)).chain(item -> {
            Profile before = item.read(stored -> Profile.read(subject, stored));
            Profile after = edit.appliedTo(before);
            Map<String, Object> fields = after.fields();
            Update update = new Update(item.key()).repeatable();
            edit.given().stream()
                    .filter(name -> !name.equals("subject") && !name.equals(Profile.PARENT))
                    .forEach(name -> update.set(name, fields.get(name)));
            Supplier<Uni<Void>> write = () -> table.update(update).replaceWithVoid();
            boolean moving = edit.given().contains(Profile.PARENT)
                    && (before.movingSinceMillis() != 0 || !Objects.equals(before.parent(), after.parent()));
            var change = new Audit.Change(KIND, item.exists() ? before.fields() : Map.of(), fields);
            // The move goes first, since only it can be refused.
            return audit.record(
                            actor,
                            change,
                            () -> (moving ? moves.move(subject, after.parent()) : Steps.done())
                                    .chain(() -> Objects.equals(before.plan(), after.plan())
                                            ? write.get().chain(() -> catalog.subjectChanged(subject))
                                            : reviews.around(subject, write)))
                    .replaceWith(after);
        });
    }

    /** Cuts the edits into runs in which none names a subject that another one changes. */
    private static List<List<Integer>> independentRuns(List<ProfileEdit> edits) {
        List<List<Integer>> runs = new ArrayList<>();
        Set<Subject> changed = new HashSet<>();
        Set<Subject> parents = new HashSet<>();
        for (int i = 0; i < edits.size(); i++) {
            Subject subject = edits.get(i).subject();
            Subject parent = edits.get(i).values().parent();
            if (runs.isEmpty() || changed.contains(subject) || parents.contains(subject) || changed.contains(parent)) {
                runs.add(new ArrayList<>());
                changed.clear();
                parents.clear();
            }
            runs.get(runs.size() - 1).add(i);
            changed.add(subject);
            Optional.ofNullable(parent).ifPresent(parents::add);
        }
        return runs;
    }
}
