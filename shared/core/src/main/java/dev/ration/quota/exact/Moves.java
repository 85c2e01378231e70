package dev.ration.quota.exact;

import static java.util.Objects.requireNonNullElse;

import dev.ration.flow.Ids;
import dev.ration.flow.Lists;
import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.jobs.Queue;
import dev.ration.problem.Code;
import dev.ration.problem.Problem;
import dev.ration.quota.account.Account;
import dev.ration.quota.account.AccountKey;
import dev.ration.quota.account.Accounts;
import dev.ration.quota.account.EarlierUsage;
import dev.ration.quota.account.Hold;
import dev.ration.quota.exact.lanes.Lanes;
import dev.ration.table.Condition;
import dev.ration.table.Item;
import dev.ration.table.Table;
import dev.ration.table.Update;
import dev.ration.terms.TermsCache;
import dev.ration.terms.cache.Cached;
import dev.ration.terms.subject.Profile;
import dev.ration.terms.subject.Subject;
import io.smallrye.mutiny.Uni;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Changes a subject's parent, and carries its levels along. The move is kept in the profile, in two phases. While
 * <i>fencing</i>, the new generation is written to each account in use, which stops all holds placed under the old parent; the
 * move can still be called off. Once <i>carrying</i>, the amounts are fixed and anyone can finish it. Requests that
 * see a move wait for it, but for charges in a window.
 */
public record Moves(
        Table table,
        TermsCache termsCache,
        Accounts accounts,
        Lanes lanes,
        Generations generations,
        OpenHolds openHolds,
        Reservations reservations,
        Adjustments adjustments,
        Hierarchy hierarchy,
        Time time,
        RandomGenerator random) {
    /** Among the attributes that change alongside: the ancestors are not notified of what is carried. */
    public static final String SILENT = "move.silent";

    private static final String TO = "move.to";
    private static final String FROM = "move.from";
    private static final String CARRY = "move.carry.";
    private static final String NOBODY = "-";
    private static final int WAITS = 12;

    /** Whether a subject is under this parent, or on its way there or away. */
    static boolean touches(Item profile, Subject parent) {
        return Stream.of(Profile.PARENT, TO, FROM)
                .anyMatch(name -> parent.name().equals(profile.optionalText(name)));
    }

    public Uni<Void> move(Subject subject, @Nullable Subject parent) {
        return move(subject, parent, Map.of());
    }

    /** {@code alongside} are other attributes of the profile, which change in the same write as the parent. */
    public Uni<Void> move(Subject subject, @Nullable Subject parent, Map<String, ?> alongside) {
        return move(subject, parent, alongside, 0);
    }

    /** Takes a subject that has no children out of the hierarchy. */
    public Uni<Void> detach(Subject subject) {
        return hierarchy
                .hasChildren(subject)
                .chain(has -> has
                        ? Steps.fail(
                                new Problem(Code.HAS_CHILDREN, subject + " has children; move or delete them first"))
                        : openHolds.releaseAll(subject))
                .chain(() -> move(subject, null))
                .chain(() -> hierarchy.erase(subject));
    }

    /** Finishes a move that its own process left, or calls it off if it had not reached the point of no return. */
    public Uni<Void> recover(Subject subject) {
        return table.get(Profile.key(subject))
                .chain(item ->
                        !item.has(TO) ? Steps.done() : item.has(FROM) ? carry(subject, item) : callOff(subject, item));
    }

    private Uni<Void> move(Subject subject, @Nullable Subject parent, Map<String, ?> alongside, int waits) {
        if (waits > WAITS) {
            return Steps.fail(
                    new Problem(Code.IN_PROGRESS, subject + " is being moved; repeat this request in a moment"));
        }
        Supplier<Uni<Void>> again =
                () -> time.pause(10L * (waits + 1)).chain(() -> move(subject, parent, alongside, waits + 1));
        return table.get(Profile.key(subject)).chain(item -> {
            Profile profile = Profile.read(subject, item);
            if (item.has(TO)) {
                // Calling a live move off is safe: its process notices, and starts again.
                return (item.has(FROM) || waits >= WAITS / 2 ? recover(subject) : Steps.done()).chain(again::get);
            }
            if (Objects.equals(profile.parent(), parent)) {
                Map<String, ?> lasting = new HashMap<>(alongside);
                lasting.remove(SILENT);
                return lasting.isEmpty()
                        ? Steps.done()
                        : table.update(new Update(item.key()).setAll(lasting).repeatable())
                                .replaceWithVoid();
            }
            return openHolds
                    .live(subject)
                    .chain(holds ->
                            holds.isEmpty() ? table.update(beginning(profile, parent)) : Steps.fail(holdsOpen(subject)))
                    .chain(begun ->
                            begun.isEmpty() ? Steps.<Item>nothing() : fence(subject, parent, alongside, begun.get()))
                    .chain(fixed -> fixed.isPresent() ? carry(subject, fixed.get()) : again.get());
        });
    }

    Update beginning(Profile profile, @Nullable Subject parent) {
        long now = time.nowMillis();
        return Queue.EXPIRE
                .mark(new Update(Profile.key(profile.subject())), now + Hold.ATTEMPT_MILLIS)
                .set(Profile.GENERATION, Generations.next(profile, now, random))
                .set(Profile.MOVING_SINCE, now)
                .set(TO, parent == null ? NOBODY : parent.name())
                .when(Condition.is(Profile.GENERATION, profile.generation()), Condition.absent(TO))
                .repeatable();
    }

    /** Gives the profile in its carrying phase, or nothing if another process got to the move first. */
    private Uni<Optional<Item>> fence(Subject subject, @Nullable Subject parent, Map<String, ?> alongside, Item begun) {
        Profile moving = Profile.read(subject, begun);
        return (parent == null ? Steps.done() : hierarchy.admit(subject, parent))
                .chain(() -> accounts.recent(subject))
                .call(found -> Steps.each(
                        found,
                        // A window with no generation is a counter's, and a fence would stop nothing there.
                        account -> isOpenWindow(account) && account.main().has(Profile.GENERATION),
                        window -> fenced(window, moving)))
                .chain(found -> Steps.all(
                        Lists.filter(found, account -> account.key().isLevel()), level -> fenced(level, moving)))
                .onFailure()
                .call(() -> Steps.ifPossible(callOff(subject, begun)))
                .chain(levels -> {
                    Update fixed = during(begun)
                            .setAll(alongside)
                            .set(Profile.PARENT, parent == null ? null : parent.name())
                            .set(FROM, requireNonNullElse(begun.optionalText(Profile.PARENT), NOBODY))
                            .when(Condition.absent(FROM));
                    levels.stream()
                            .filter(level -> level.used() != 0)
                            .forEach(level -> fixed.set(CARRY + level.key().resource(), level.used()));
                    return table.update(fixed);
                });
    }

    /** Open by a slow clock too. */
    private boolean isOpenWindow(Account account) {
        return account.main().number(Account.WINDOW_END) > time.nowMillis() - Time.MINUTE;
    }

    private Uni<Account> fenced(Account account, Profile moving) {
        return generations
                .fence(account, moving)
                .chain(() -> accounts.read(account.key()))
                .chain(lanes::seal)
                .chain(read -> drained(read, 0));
    }

    /** Changes that were in flight get a moment to finish; a live reservation stops the move. A window's charges go on. */
    private Uni<Account> drained(Account account, int waits) {
        List<Hold> holds =
                Lists.filter(account.holds(), hold -> account.key().isLevel() || !hold.is(Hold.Trait.DECIDED));
        if (holds.isEmpty()) {
            return Steps.just(account);
        }
        if (waits > 2) {
            return Steps.fail(holdsOpen(account.key().subject()));
        }
        return time.pause(25)
                .chain(() -> reservations.resolve(holds))
                .chain(() -> accounts.read(account.key()))
                .chain(next -> drained(next, waits + 1));
    }

    /** The new parent first, so that an ancestor of both never shows room that it does not have. */
    private Uni<Void> carry(Subject subject, Item fixed) {
        String id = Ids.hash(subject.name(), Long.toString(fixed.number(Profile.GENERATION)));
        BiFunction<String, Integer, Uni<Void>> side =
                (name, sign) -> fixed.text(name).equals(NOBODY)
                        ? Steps.done()
                        : Steps.each(
                                fixed.namesAfter(CARRY),
                                resource -> adjustments.carry(
                                        id + resource,
                                        new Subject(fixed.text(name)),
                                        resource,
                                        sign * fixed.number(CARRY + resource),
                                        fixed.flag(SILENT)));
        return Steps.each(fixed.namesAfter(CARRY), resource -> noteFalls(fixed, resource))
                .chain(() -> accounts.recent(subject))
                .chain(found -> Steps.each(
                        found,
                        this::isOpenWindow,
                        window -> EarlierUsage.note(table, window, fixed.number(Profile.GENERATION))))
                .chain(() -> side.apply(TO, 1))
                .chain(() -> side.apply(FROM, -1))
                .chain(() -> termsCache.subjectChanged(subject))
                .chain(() -> end(subject, fixed, FROM));
    }

    /** On the old parent and its ancestors, but for those that the subject stays under. */
    private Uni<Void> noteFalls(Item fixed, String resource) {
        Function<String, Uni<List<AccountKey>>> levels = side -> fixed.text(side)
                        .equals(NOBODY)
                ? Steps.just(List.of())
                : termsCache
                        .chain(new Subject(fixed.text(side)), resource, time.nowMillis(), Cached.TO_ALLOW_MILLIS)
                        .map(chain -> Lists.map(chain.asLevel().terms(), AccountKey::of));
        return levels.apply(FROM)
                .chain(left -> levels.apply(TO)
                        .chain(joined -> Steps.each(
                                left,
                                level -> !joined.contains(level),
                                level -> accounts.read(level)
                                        .chain(account -> accounts.noteFall(account, account.used())))));
    }

    Uni<Void> callOff(Subject subject, Item begun) {
        return end(subject, begun, TO);
    }

    /** Ends the move in the phase that it was seen in, and unlinks the subject from the parent that it is not under. */
    private Uni<Void> end(Subject subject, Item profile, String left) {
        return table.update(ending(profile))
                .chain(written -> written.isEmpty() || profile.text(left).equals(NOBODY)
                        ? Steps.done()
                        : hierarchy.unlink(new Subject(profile.text(left)), subject));
    }

    static Update ending(Item profile) {
        Update ended = Queue.clear(during(profile))
                .remove(Profile.MOVING_SINCE)
                .when(new Condition.Present(FROM, profile.has(FROM)));
        profile.namesAfter("move.").forEach(name -> ended.remove("move." + name));
        return ended;
    }

    private static Update during(Item profile) {
        return new Update(profile.key())
                .when(Condition.is(Profile.GENERATION, profile.number(Profile.GENERATION)), Condition.present(TO))
                .repeatable();
    }

    private static Problem holdsOpen(Subject subject) {
        return new Problem(
                Code.HOLDS_OPEN, subject + " has reservations open; move it once they are committed or released");
    }
}
