package dev.ration.audit;

import dev.ration.flow.Ids;
import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.problem.Code;
import dev.ration.problem.Problem;
import dev.ration.table.Condition;
import dev.ration.table.Key;
import dev.ration.table.Table;
import dev.ration.table.TableKeys;
import dev.ration.table.Update;
import dev.ration.terms.subject.Subject;
import io.smallrye.mutiny.Uni;
import java.util.List;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;

/** Marks a subject while it is being deleted, so that nothing is written for it which the deletion would then take. */
public final class Deletions {
    /** How long a mark outlives a process that was killed. */
    private static final long MARKED_FOR_MILLIS = 30 * Time.SECOND;

    private static final String BY = "by";
    private static final String UNTIL = "until";

    private final Table table;
    private final Time time;
    private final RandomGenerator random;

    Deletions(Table table, Time time, RandomGenerator random) {
        this.table = table;
        this.time = time;
        this.random = random;
    }

    /**
     * Takes the steps in turn. Of attempts that overlap, the last to begin removes the mark when it is done. The others
     * then stop, since their work is done and the subject may have been made again.
     */
    public Uni<Void> run(Subject subject, boolean blocksToo, List<Supplier<Uni<?>>> steps) {
        Key mark = TableKeys.deletionMark(subject.name(), blocksToo);
        String attempt = Ids.draw(random, 6);
        Condition own = Condition.is(BY, attempt);
        return table.update(renewing(mark).set(BY, attempt))
                .chain(() -> take(mark, steps))
                .chain(() -> table.delete(mark, own))
                .onFailure()
                .call(() -> Steps.ifPossible(
                        table.update(new Update(mark).remove(UNTIL).when(own).repeatable())))
                .replaceWithVoid();
    }

    /** Fails if one of the changes would leave something that names a subject which is being deleted. */
    Uni<Void> admit(List<Audit.Change> changes) {
        List<String> named = changes.stream()
                .flatMap(change -> Audit.subjects(change.after()))
                .distinct()
                .toList();
        if (named.isEmpty()) {
            return Steps.done();
        }
        return table.getAll(named.stream().flatMap(Deletions::marks).toList())
                .chain(found -> found.stream()
                        .filter(mark -> mark.number(UNTIL) > time.nowMillis())
                        .flatMap(mark ->
                                named.stream().filter(name -> marks(name).anyMatch(mark.key()::equals)))
                        .findFirst()
                        .map(name -> Steps.<Void>fail(new Problem(
                                Code.IN_PROGRESS, name + " is being deleted; repeat this request in a moment")))
                        .orElseGet(Steps::done));
    }

    private Uni<Void> take(Key mark, List<Supplier<Uni<?>>> steps) {
        return steps.get(0)
                .get()
                .chain(() -> steps.size() == 1
                        ? Steps.done()
                        : table.update(renewing(mark).when(Condition.exists()))
                                .chain(kept ->
                                        kept.isEmpty() ? Steps.done() : take(mark, steps.subList(1, steps.size()))));
    }

    private Update renewing(Key mark) {
        long until = time.nowMillis() + MARKED_FOR_MILLIS;
        return new Update(mark).set(UNTIL, until).lapseAfter(until + Time.DAY).repeatable();
    }

    private static Stream<Key> marks(String subject) {
        return Stream.of(false, true).map(blocksToo -> TableKeys.deletionMark(subject, blocksToo));
    }
}
