package dev.ration.quota.exact;

import dev.ration.flow.Steps;
import dev.ration.problem.Problem;
import dev.ration.quota.account.Accounts;
import dev.ration.table.Condition;
import dev.ration.table.Item;
import dev.ration.table.Table;
import dev.ration.table.Update;
import dev.ration.terms.subject.Profile;
import dev.ration.terms.subject.Subject;
import io.smallrye.mutiny.Uni;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The move of subjects that have no profile, no account and no children. With nothing to fence or carry it ends in one
 * write, and siblings share the check of their parent. It is marked as any move is, so anyone can call it off.
 */
public record NewMembers(Table table, Accounts accounts, Moves moves, Hierarchy hierarchy) {
    /** {@code attributes} are all of the profile but its parent. */
    public record Member(Subject subject, Map<String, ?> attributes) {}

    private record Begun(Member member, Item profile) {}

    /** Gives the subjects that it wrote. Each of the others needs a whole move, which also says what stands in its way. */
    public Uni<List<Subject>> add(@Nullable Subject parent, List<Member> members) {
        if (parent == null) {
            return Steps.found(
                    members,
                    members.size(),
                    member -> isUnused(member.subject())
                            .chain(unused -> unused
                                    ? ended(
                                            member,
                                            new Update(Profile.key(member.subject()))
                                                    .when(Condition.missing())
                                                    .repeatable())
                                    : Steps.nothing()));
        }
        return Steps.found(members, members.size(), member -> begin(member, parent))
                .chain(begun -> begun.isEmpty() ? Steps.just(begun) : admit(begun, parent))
                .chain(admitted -> Steps.found(
                        admitted,
                        admitted.size(),
                        begun -> ended(
                                begun.member(), Moves.ending(begun.profile()).set(Profile.PARENT, parent.name()))));
    }

    public Uni<Boolean> hasChildren(Subject subject) {
        return hierarchy.hasChildren(subject);
    }

    /** The mark comes first: a charge or a child that comes after it waits, and one from before it is found. */
    private Uni<Optional<Begun>> begin(Member member, Subject parent) {
        Subject subject = member.subject();
        return table.update(moves.beginning(Profile.empty(subject), parent).when(Condition.missing()))
                .chain(marked -> marked.isEmpty()
                        ? Steps.nothing()
                        : hierarchy
                                .enter(subject, parent)
                                .chain(() -> isUnused(subject))
                                .chain(unused -> unused
                                        ? Steps.just(Optional.of(new Begun(member, marked.get())))
                                        : moves.callOff(subject, marked.get()).replaceWith(Optional.<Begun>empty())));
    }

    /** None has children, so what holds for one holds for all. */
    private Uni<List<Begun>> admit(List<Begun> siblings, Subject parent) {
        return hierarchy
                .admit(siblings.get(0).member().subject(), parent)
                .replaceWith(siblings)
                .onFailure(Problem.class)
                .recoverWithUni(() -> Steps.each(
                                siblings, begun -> moves.callOff(begun.member().subject(), begun.profile()))
                        .replaceWith(List.<Begun>of()));
    }

    private Uni<Optional<Subject>> ended(Member member, Update ending) {
        return table.update(ending.setAll(member.attributes())).map(written -> written.map(item -> member.subject()));
    }

    private Uni<Boolean> isUnused(Subject subject) {
        return accounts.recent(subject)
                .chain(found -> found.isEmpty() ? hierarchy.hasChildren(subject).map(has -> !has) : Steps.just(false));
    }
}
