package dev.ration.quota.exact;

import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.problem.Code;
import dev.ration.problem.Problem;
import dev.ration.table.Item;
import dev.ration.table.Table;
import dev.ration.table.TableKeys;
import dev.ration.table.TableKeys.Link;
import dev.ration.table.Update;
import dev.ration.terms.subject.Profile;
import dev.ration.terms.subject.Subject;
import io.smallrye.mutiny.Uni;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the tree of subjects free of cycles and at most four deep. A parent lists its children, and apart from them
 * its branches: the children that have children. Entries are written before they are true, and checked when read.
 */
record Hierarchy(Table table, Time time) {
    private static final int WAITS = 12;

    /**
     * Checks that a subject, already marked as moving, may go under a parent. Of two moves that would make a cycle
     * between them, at least one sees the other's mark.
     */
    Uni<Void> admit(Subject subject, Subject parent) {
        return enter(subject, parent)
                .chain(() -> ancestors(subject, parent, List.of(), 0))
                .chain(above -> above.size() == 1
                        ? Steps.just(above)
                        : link(above.get(1), Link.BRANCH, parent).chain(() -> ancestors(subject, parent, List.of(), 0)))
                .chain(above -> hasChildren(subject)
                        .chain(branch -> branch
                                ? link(parent, Link.BRANCH, subject)
                                        .chain(() -> fits(subject, Profile.DEEPEST - above.size() - 1))
                                : Steps.just(above.size() < Profile.DEEPEST)))
                .chain(fits -> fits ? Steps.done() : Steps.fail(tooDeep()));
    }

    Uni<?> enter(Subject subject, Subject parent) {
        return link(parent, Link.CHILD, subject);
    }

    Uni<Void> unlink(Subject parent, Subject child) {
        return Steps.each(
                List.of(Link.CHILD, Link.BRANCH),
                kind -> table.delete(TableKeys.link(parent.name(), kind, child.name())));
    }

    Uni<Void> erase(Subject subject) {
        return table.deleteAll(TableKeys.links(subject.name()));
    }

    Uni<Boolean> hasChildren(Subject subject) {
        return any(subject, Link.CHILD, null, child -> Steps.just(true));
    }

    private Uni<Boolean> fits(Subject subject, int depthLeft) {
        if (depthLeft < 0) {
            return Steps.just(false);
        }
        Uni<Boolean> deeper = depthLeft == 0
                ? hasChildren(subject)
                : any(
                        subject,
                        Link.BRANCH,
                        null,
                        branch -> fits(branch, depthLeft - 1).map(fits -> !fits));
        return deeper.map(found -> !found);
    }

    private Uni<Boolean> any(Subject parent, Link kind, @Nullable Item after, Function<Subject, Uni<Boolean>> test) {
        return table.query(TableKeys.links(parent.name(), kind), after, 20)
                .chain(page -> Steps.all(page.items(), link -> {
                            var child = new Subject(TableKeys.childOf(link.key()));
                            return table.get(Profile.key(child))
                                    .chain(profile ->
                                            Moves.touches(profile, parent) ? test.apply(child) : Steps.just(false));
                        })
                        .chain(found -> found.contains(true) || page.last() == null
                                ? Steps.just(found.contains(true))
                                : any(parent, kind, page.last(), test)));
    }

    private Uni<List<Subject>> ancestors(Subject subject, Subject next, List<Subject> below, int waits) {
        if (next.equals(subject)) {
            return Steps.fail(new Problem(Code.CYCLE, subject + " would be its own ancestor").at(Profile.PARENT));
        }
        return table.get(Profile.key(next)).chain(item -> {
            Profile profile = Profile.read(next, item);
            if (profile.movingSinceMillis() != 0) {
                return waits < WAITS
                        ? time.pause(10L * (waits + 1)).chain(() -> ancestors(subject, next, below, waits + 1))
                        : Steps.fail(new Problem(
                                Code.IN_PROGRESS, next + " is being moved; repeat this request in a moment"));
            }
            List<Subject> found = Stream.concat(below.stream(), Stream.of(next)).toList();
            if (found.size() > Profile.DEEPEST) {
                return Steps.fail(tooDeep());
            }
            return profile.parent() == null ? Steps.just(found) : ancestors(subject, profile.parent(), found, waits);
        });
    }

    private Uni<?> link(Subject parent, Link kind, Subject child) {
        return table.update(new Update(TableKeys.link(parent.name(), kind, child.name())).repeatable());
    }

    private static Problem tooDeep() {
        return Problem.invalid("would make the hierarchy more than " + Profile.DEEPEST + " deep")
                .at(Profile.PARENT);
    }
}
