package dev.ration.admin;

import dev.ration.audit.Audit;
import dev.ration.audit.Changes;
import dev.ration.flow.Lists;
import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.problem.Code;
import dev.ration.problem.Problem;
import dev.ration.quota.exact.Ledger;
import dev.ration.quota.exact.Moves;
import dev.ration.quota.report.SubjectSearch;
import dev.ration.table.Item;
import dev.ration.table.Listing;
import dev.ration.table.PageTokens;
import dev.ration.table.Table;
import dev.ration.table.TableKeys;
import dev.ration.table.Update;
import dev.ration.terms.PolicyDraft;
import dev.ration.terms.Restart;
import dev.ration.terms.TermsCache;
import dev.ration.terms.subject.Profile;
import dev.ration.terms.subject.ProfileEdit;
import dev.ration.terms.subject.Subject;
import dev.ration.value.Texts;
import io.smallrye.mutiny.Uni;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Writes, finds and lists subjects' profiles. */
public final class Subjects {
    private static final String KIND = "subject";
    private static final String RESTARTED_AT = "restartedAt";
    private static final int SCAN_PAGE = 2000;

    private final Table table;
    private final TermsCache termsCache;
    private final Moves moves;
    private final Function<Subject, Uni<Void>> beforeMove;
    private final SubjectSearch search;
    private final Previews previews;
    private final Restarts restarts;
    private final Changes changes;
    private final Changes.Kind kind;
    private final Changes.Kind silentKind;

    /** {@code path} gives where an edit stood in its request, for errors. */
    private record Put(String actor, List<ProfileEdit> edits, IntFunction<String> path, boolean silent) {}

    private record Planned(Profile after, Changes.Edit edit) {}

    public Subjects(
            Table table,
            TermsCache termsCache,
            Ledger ledger,
            Function<Subject, Uni<Void>> beforeMove,
            Reviews reviews,
            Previews previews,
            Changes changes,
            Time time) {
        this.previews = previews;
        this.table = table;
        this.termsCache = termsCache;
        this.moves = ledger.moves();
        this.beforeMove = beforeMove;
        this.search = ledger.reportIndex().search();
        this.restarts = new Restarts(table, termsCache, time);
        this.changes = changes;
        this.kind = kind(KIND, reviews::reviewWithDescendants);
        this.silentKind = kind("imported-subject", new SilentReviews(table, termsCache, ledger)::reviewWithDescendants);
    }

    private Changes.Kind kind(String kindName, Function<Subject, Uni<Void>> review) {
        return changes.kind(
                kindName,
                entry -> table.get(Profile.key(entry.change().subject())).map(entry::made),
                change -> follow(change, restarts, review));
    }

    /** Any later change closes what a restart ended too, since it hides from recovery a restart that was cut short. */
    private static Uni<Void> follow(Audit.Change change, Restarts restarts, Function<Subject, Uni<Void>> review) {
        boolean sameTerms = Stream.of("plan", Profile.PARENT)
                .allMatch(name ->
                        Objects.equals(change.before().get(name), change.after().get(name)));
        return (change.after().containsKey(RESTARTED_AT) ? restarts.close(change.subject()) : Steps.done())
                .chain(() -> sameTerms ? Steps.done() : review.apply(change.subject()));
    }

    /** Has the effect of applying the edits in order; one that is refused leaves those before it in place. */
    public Uni<List<Profile>> put(String actor, List<ProfileEdit> edits) {
        return put(new Put(actor, edits, i -> edits.size() == 1 ? "" : "[" + i + "]", false));
    }

    /** The same, and nobody is notified of what a new plan or parent brings about. */
    Uni<List<Profile>> putSilently(String actor, List<ProfileEdit> edits, IntFunction<String> path) {
        return put(new Put(actor, edits, path, true));
    }

    private Uni<List<Profile>> put(Put request) {
        Function<List<Integer>, Uni<List<Profile>>> put = run -> put(request, run);
        return Steps.all(
                        independentRuns(request.edits()),
                        1,
                        run -> put.apply(run)
                                // Edits can still meet through relations that are already stored.
                                .onFailure(failure -> failure instanceof Problem && run.size() > 1)
                                .recoverWithUni(() -> Steps.all(
                                        run, 1, i -> put.apply(List.of(i)).map(one -> one.get(0)))))
                .map(runs -> runs.stream().flatMap(List::stream).toList());
    }

    /** As if the policies in {@code first} had been put. */
    public Uni<Previews.Preview> preview(List<ProfileEdit> edits, List<PolicyDraft> first) {
        return previews.ofSubjects(edits, first);
    }

    public Uni<Profile> find(Subject subject) {
        return table.get(Profile.key(subject)).map(item -> {
            if (!item.exists()) {
                throw new Problem(Code.NO_SUBJECT, "Nothing has been written for " + subject);
            }
            return Profile.read(subject, item);
        });
    }

    /** See {@link SubjectSearch#find}. */
    public Uni<Listing<Profile>> search(String text, boolean emailsToo, @Nullable String next, int most) {
        return search.find(text, emailsToo, next, most);
    }

    /** Scans the table, so a page may be empty before the end. */
    public Uni<Listing<Profile>> list(@Nullable String next) {
        return table.scan(TableKeys.SUBJECTS, next == null ? null : PageTokens.decodeKey(next), SCAN_PAGE)
                .map(page -> {
                    Item last = page.last();
                    List<Profile> profiles = page.items().stream()
                            .filter(item -> TableKeys.isProfile(item.key()))
                            .map(item -> Profile.read(new Subject(TableKeys.ownerOf(item.key())), item))
                            .toList();
                    return new Listing<>(profiles, last == null ? null : PageTokens.encode(last.key()));
                });
    }

    private Uni<List<Profile>> put(Put request, List<Integer> run) {
        return Steps.all(
                        run, i -> planned(request.edits().get(i), request.path().apply(i), request.silent()))
                .call(all -> changes.make(request.actor(), Lists.map(all, Planned::edit)))
                .map(all -> Lists.map(all, Planned::after));
    }

    private Uni<Planned> planned(ProfileEdit edit, String path, boolean silent) {
        return table.get(Profile.key(edit.subject())).chain(item -> {
            LocalDate anchor = edit.values().anchor();
            if (anchor == null || !edit.given().contains(ProfileEdit.RESTART) || Restart.isRepeat(item, anchor)) {
                return planned(edit, path, item, Restart.atMillis(item), Map.of(), silent);
            }
            return restarts.prepare(edit.subject())
                    .chain(at -> planned(edit, path, item, at, Restart.changes(item, anchor, at), silent));
        });
    }

    private Uni<Planned> planned(
            ProfileEdit edit, String path, Item item, long restartedAt, Map<String, ?> restart, boolean silent) {
        Subject subject = edit.subject();
        UnaryOperator<Uni<Void>> blamed = move ->
                move.onFailure(Problem.class).transform(problem -> path.isEmpty() ? problem : problem.within(path));
        Profile before = Profile.read(subject, item);
        Profile after = edit.appliedTo(before);
        var change = new Audit.Change(
                KIND, item.exists() ? audited(before, Restart.atMillis(item)) : Map.of(), audited(after, restartedAt));
        boolean moving = !Objects.equals(before.parent(), after.parent());
        var planned = new Planned(
                after, new Changes.Edit(silent ? silentKind : kind, change, termsCache.copyOf(subject), entry -> {
                    Map<String, @Nullable Object> given = given(edit, after);
                    given.put(Changes.ENTRY, entry);
                    if (moving && silent) {
                        given.put(Moves.SILENT, true);
                    }
                    given.putAll(restart);
                    return search.enter(subject, Time.NEVER)
                            .call(() -> moving
                                    ? beforeMove
                                            .apply(subject)
                                            .chain(() -> blamed.apply(moves.move(subject, after.parent(), given)))
                                    : table.update(
                                            new Update(item.key()).setAll(given).repeatable()));
                }));
        // A move that is under way may be one that this edit repeats, or takes back.
        return !moving && edit.given().contains(Profile.PARENT) && before.movingSinceMillis() != 0
                ? blamed.apply(moves.move(subject, after.parent())).replaceWith(planned)
                : Steps.just(planned);
    }

    private static Map<String, Object> audited(Profile profile, long restartedAtMillis) {
        Map<String, Object> fields = profile.fields();
        if (restartedAtMillis != 0) {
            fields.put(RESTARTED_AT, Texts.instant(restartedAtMillis));
        }
        return fields;
    }

    /** The attributes that an edit sets or, where they are null, removes. The parent is left to the move. */
    static Map<String, @Nullable Object> given(ProfileEdit edit, Profile after) {
        Map<String, Object> fields = after.fields();
        Map<String, @Nullable Object> given = new HashMap<>();
        edit.given().stream()
                .filter(name ->
                        !List.of("subject", Profile.PARENT, ProfileEdit.RESTART).contains(name))
                .forEach(name -> given.put(name, fields.get(name)));
        if (given.containsKey("email")) {
            given.putAll(SubjectSearch.byEmail(after.subject(), after.email()));
        }
        return given;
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
