package dev.ration.quota.exact;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.problem.Outage;
import dev.ration.quota.account.Account;
import dev.ration.quota.account.AccountKey;
import dev.ration.quota.account.Accounts;
import dev.ration.quota.account.Figures;
import dev.ration.quota.account.Hold;
import dev.ration.quota.exact.lanes.Lanes;
import dev.ration.table.Condition;
import dev.ration.table.Table;
import dev.ration.table.Update;
import dev.ration.terms.Terms;
import dev.ration.value.Amounts;
import io.smallrye.mutiny.Uni;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Places one hold on one account, or finds out why it cannot be placed. */
final class HoldWrites {
    private static final int TRIES = 60;
    private static final int PATIENT_TRIES = 9;
    private static final int RESOLVED_AT_ONCE = 256;
    private static final int YOUNG_HOLDS_READ = 32;
    private static final long YOUNG_MILLIS = Time.SECOND;

    private final Table table;
    private final Accounts accounts;
    private final Reservations reservations;
    private final Lanes lanes;
    private final Generations generations;
    private final Time time;

    /** A failed condition is billed as a write, so an account that has just refused is read first. */
    private final Cache<AccountKey, Boolean> full =
            Caffeine.newBuilder().executor(Runnable::run).maximumSize(10_000).build();

    sealed interface Placement {}

    /** A free may be placed for less than was asked; for nothing, it leaves no hold. */
    record Placed(Hold hold, Account account) implements Placement {}

    record Full(Account account) implements Placement {}

    /** Another attempt at the same id is in the way. */
    record Duplicate(Hold other) implements Placement {}

    /** The subject may have moved since the terms were read. */
    record Stale() implements Placement {}

    HoldWrites(
            Table table,
            Accounts accounts,
            Reservations reservations,
            Lanes lanes,
            Generations generations,
            Time time) {
        this.table = table;
        this.accounts = accounts;
        this.reservations = reservations;
        this.lanes = lanes;
        this.generations = generations;
        this.time = time;
    }

    /**
     * @param bounded whether a quota can refuse the hold; a claim is then for all of its amount or nothing
     * @param sending told of each hold just before it is sent, since a write that times out may still land
     */
    Uni<Placement> place(Terms terms, Hold hold, boolean bounded, Consumer<Hold> sending) {
        return new Placing(terms, hold, bounded, sending).start();
    }

    /** The tries for one hold. */
    private final class Placing {
        private final Terms terms;
        private final Hold hold;
        private final boolean bounded;
        private final Consumer<Hold> sending;

        Placing(Terms terms, Hold hold, boolean bounded, Consumer<Hold> sending) {
            this.terms = terms;
            this.hold = hold;
            this.bounded = bounded;
            this.sending = sending;
        }

        Uni<Placement> start() {
            AccountKey key = hold.account();
            if (accounts.busy().knows(key)) {
                return accounts.glance(key).chain(account -> decide(account, false, 0));
            }
            return full.getIfPresent(key) != null ? look(0) : write(hold, plainly(null), 0);
        }

        private Uni<Placement> look(int tries) {
            return accounts.read(hold.account()).chain(account -> decide(account, true, tries + 1));
        }

        private Uni<Placement> decide(Account account, boolean fresh, int tries) {
            if (tries > TRIES) {
                return Steps.fail(Outage.busy("The account is too busy"));
            }

            boolean moved = Generations.differ(account, terms.profile());
            boolean lacking = hold.isClaim() ? account.freeable() < -hold.amount() : excess(account) > 0;
            if (!moved && !lacking && !account.has(hold.slot())) {
                return route(account, fresh, tries);
            }
            if (!fresh) {
                return look(tries);
            }
            if (moved) {
                return generations
                        .align(account, terms.profile())
                        .chain(current -> current ? look(tries) : Steps.just(new Stale()));
            }
            if (account.has(hold.slot())) {
                return Steps.just(
                        new Duplicate(account.holds(hold.slot()::equals).get(0)));
            }
            return hold.isClaim() ? clamp(account, tries) : makeRoom(account, tries);
        }

        private Uni<Placement> route(Account account, boolean fresh, int tries) {
            full.invalidate(account.key());
            if (lanes.areNeedless(account)) {
                return write(hold, plainly(account), tries);
            }
            Optional<Lanes.Way> way = lanes.wayFor(terms, hold, bounded, account);
            if (way.isPresent()) {
                return write(hold.inLane(way.get().lane()), way.get().condition(), tries);
            }
            if (!fresh) {
                return look(tries);
            }
            return account.isBusy() && hold.isClaim()
                    ? pause(tries).chain(() -> look(tries))
                    : lanes.rebalance(terms, hold, account).chain(rebalanced -> decide(rebalanced, false, tries + 1));
        }

        /** A failed condition is certain not to have landed, so the same token may try again. */
        private Uni<Placement> write(Hold sent, Condition condition, int tries) {
            Update update = sent.placing().when(condition);
            if (sent.lane().isEmpty()) {
                Generations.guarded(update, sent, terms.profile());
            }
            if (sent.lane().isEmpty() && !sent.account().isLevel()) {
                update.setIfAbsent(Account.WINDOW_END, terms.window().endMillis());
            }
            sending.accept(sent);
            return table.update(update).chain(written -> {
                if (written.isPresent()) {
                    return accounts.after(sent.account(), written.get())
                            .call(account -> lanes.spreadIfLoaded(terms, hold, account))
                            .map(account -> new Placed(sent, account));
                }
                return sent.lane().isEmpty()
                        ? look(tries)
                        : table.get(update.key())
                                .chain(lane -> accounts.after(sent.account(), lane))
                                .chain(account -> decide(account, false, tries + 1));
            });
        }

        /** The whole test for a quiet account, as a condition, so that placing a hold needs no read. */
        private Condition plainly(@Nullable Account read) {

            Condition room = hold.isClaim() ? share(read) : hold.growth() == 0 ? Condition.ALWAYS : room();
            return Condition.all(room, lanes.areNeedless());
        }

        /** The part of a window's own share that its counter brought is known only from a read. */
        private Condition share(@Nullable Account read) {
            if (read == null) {
                return Condition.all(
                        Condition.atLeast(Account.OWN, -hold.amount()),
                        hold.account().isLevel() ? Condition.ALWAYS : Figures.neverFlushed());
            }
            return Condition.atLeast(Account.OWN, -hold.amount() - (read.freeable() - read.sum(Account.OWN)));
        }

        private Condition room() {
            long now = time.nowMillis();

            long afterGrace = bounded ? terms.bound(now, now) : Amounts.MAX;
            long duringGrace = bounded ? terms.bound(Time.NEVER, now) : Amounts.MAX;
            Condition within = Figures.totalAtMost(afterGrace - hold.amount());
            if (duringGrace == afterGrace) {
                return within;
            }
            Condition running = Condition.atLeast(Account.GRACE_ENDS_AT, now + 1);
            Condition graced = terms.bound(0, now) == duringGrace
                    ? Condition.any(Condition.absent(Account.GRACE_ENDS_AT), running)
                    : running;
            return Condition.any(within, Condition.all(Figures.totalAtMost(duringGrace - hold.amount()), graced));
        }

        private long excess(Account account) {
            return hold.growth() == 0
                    ? 0
                    : account.total()
                            + hold.amount()
                            - (bounded ? account.bound(terms, time.nowMillis()) : Amounts.MAX);
        }

        /** A free stops at what the subject has. Changes still under way may yet fail, so they are waited for first. */
        private Uni<Placement> clamp(Account account, int tries) {
            List<Hold> pending = account.holds().stream()
                    .filter(other -> other.is(Hold.Trait.OWN) && other.is(Hold.Trait.DECIDED))
                    .toList();
            if (!pending.isEmpty()) {
                return (tries < PATIENT_TRIES ? pause(tries) : reservations.resolve(pending)).chain(() -> look(tries));
            }
            if (bounded) {
                return Steps.just(new Full(account));
            }
            Hold rest = hold.withAmount(-Math.max(0, account.freeable()));
            return rest.amount() == 0
                    ? Steps.just(new Placed(rest, account))
                    : new Placing(terms, rest, bounded, sending).route(account, true, tries);
        }

        /** Neither an overdue hold, nor one that an ancestor is about to refuse, may be the reason for a refusal. */
        private Uni<Placement> makeRoom(Account account, int tries) {
            long now = time.nowMillis();
            List<Hold> overdue = account.overdue(now, RESOLVED_AT_ONCE);
            if (!overdue.isEmpty()) {
                return reservations.resolve(overdue).chain(() -> look(tries));
            }
            long excess = excess(account);
            List<Hold> young = account.holds().stream()
                    .filter(other -> other.growth() > 0 && now - other.placedAtMillis() < YOUNG_MILLIS)
                    .sorted(Comparator.comparingLong(Hold::placedAtMillis).reversed())
                    .limit(YOUNG_HOLDS_READ)
                    .toList();
            Uni<List<Hold>> doubtful = tries < TRIES / 2 && amount(young) >= excess
                    ? reservations.unconfirmed(young)
                    : Steps.just(List.of());
            return doubtful.chain(found -> {
                if (amount(found) >= excess) {
                    return pause(tries).chain(() -> look(tries));
                }
                full.put(account.key(), true);
                return Steps.just(new Full(account));
            });
        }
    }

    private Uni<Void> pause(int tries) {
        return time.pause(Math.min(50, 5L << Math.min(tries, 4)));
    }

    private static long amount(List<Hold> holds) {
        return holds.stream().mapToLong(Hold::amount).sum();
    }
}
