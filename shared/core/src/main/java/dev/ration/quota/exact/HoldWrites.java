package dev.ration.quota.exact;

import com.github.benmanes.caffeine.cache.Cache;
import dev.ration.flow.Caches;
import dev.ration.flow.Lists;
import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.problem.Outage;
import dev.ration.quota.account.Account;
import dev.ration.quota.account.AccountKey;
import dev.ration.quota.account.Accounts;
import dev.ration.quota.account.CreditBalance;
import dev.ration.quota.account.Figures;
import dev.ration.quota.account.Hold;
import dev.ration.quota.exact.HoldWrites.Placement.Duplicate;
import dev.ration.quota.exact.HoldWrites.Placement.Full;
import dev.ration.quota.exact.HoldWrites.Placement.PaidByCredit;
import dev.ration.quota.exact.HoldWrites.Placement.Placed;
import dev.ration.quota.exact.HoldWrites.Placement.Stale;
import dev.ration.quota.exact.lanes.Lanes;
import dev.ration.table.Condition;
import dev.ration.table.Schema;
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
    static final long YOUNG_MILLIS = Time.SECOND;

    private final Table table;
    private final Accounts accounts;
    private final Reservations reservations;
    private final Lanes lanes;
    private final Generations generations;
    private final Time time;
    private final Condition quiet;
    private final int fewHolds;

    /** A failed condition is billed as a write, so an account that has just refused is read first. */
    private final Cache<AccountKey, Boolean> full = Caches.ofSize(10_000);

    /** How much room a hold needs. */
    enum Need {
        /** No quota can refuse it. */
        NO_ROOM,
        /** A claim, too, is then for all of its amount or nothing. */
        ALL,
        /** As {@link #ALL}, but the caller goes on to take what there is, so {@link Full} must show that rightly. */
        WHAT_IS_LEFT
    }

    /** What became of the try to place a hold. */
    sealed interface Placement {
        /** A free may be placed for less than was asked; for nothing, it leaves no hold. */
        record Placed(Hold hold, Account account) implements Placement {}

        /** {@code credit} is what the subject's credits could have paid. */
        record Full(Account account, long credit) implements Placement {
            Full(Account account) {
                this(account, 0);
            }
        }

        /** Another attempt took the allowance that a split was made for. */
        record Raced() implements Placement {}

        /** Credits have paid some of the window, so a refund is for {@link Refunds}. */
        record PaidByCredit() implements Placement {}

        /** Another attempt at the same id is in the way. */
        record Duplicate(Hold other) implements Placement {}

        /** The subject may have moved since the terms were read. */
        record Stale() implements Placement {}
    }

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
        this.quiet = lanes.areNeedless();
        this.fewHolds = lanes.fewHolds();
    }

    /**
     * @param sending told of each hold just before it is sent, since a write that times out may still land
     */
    Uni<Placement> place(Terms terms, Hold hold, Need need, Consumer<Hold> sending) {
        return new Placing(terms, hold, need, sending).start();
    }

    /** Whether no hold on an account that was just read is overdue, or may yet be taken back. */
    static boolean isSteady(Account account, long nowMillis) {
        return !account.isBusy()
                && account.holds().stream().noneMatch(hold -> hold.isOverdue(nowMillis) || isYoung(hold, nowMillis));
    }

    private static boolean isYoung(Hold hold, long nowMillis) {
        return hold.growth() > 0 && nowMillis - hold.placedAtMillis() < YOUNG_MILLIS;
    }

    /** The tries for one hold. */
    private final class Placing {
        private final Terms terms;
        private final Hold hold;
        private final Need need;
        private final boolean bounded;
        private final Consumer<Hold> sending;

        Placing(Terms terms, Hold hold, Need need, Consumer<Hold> sending) {
            this.terms = terms;
            this.hold = hold;
            this.need = need;
            this.bounded = need != Need.NO_ROOM;
            this.sending = sending;
        }

        Uni<Placement> start() {
            AccountKey key = hold.account();
            if (accounts.busy().knows(key)) {
                return hold.isRefund() && !terms.credits().isEmpty()
                        ? look(0)
                        : accounts.glance(key).chain(account -> decide(account, false, 0));
            }
            return hold.split().credit() == 0 && full.getIfPresent(key) != null
                    ? look(0)
                    : write(hold, plainly(null), 0);
        }

        private Uni<Placement> look(int tries) {
            return accounts.read(hold.account()).chain(account -> decide(account, true, tries + 1));
        }

        private Uni<Placement> decide(Account account, boolean fresh, int tries) {
            if (tries > TRIES) {
                return Steps.fail(Outage.busy("The account is too busy"));
            }

            if (hold.account().isCredit() && !account.main().has(creditsMark())) {
                return Steps.just(new Full(account));
            }
            if (hold.isRefund() && account.fromCredit() > 0) {
                return Steps.just(new PaidByCredit());
            }
            boolean moved = Generations.differ(account, terms.profile());
            boolean lacking = hold.isClaim() ? account.freeable() < -hold.amount() : excess(account) > 0;
            if (!moved && !lacking && !account.has(hold.slot())) {
                return route(account, fresh, tries);
            }
            // An allowance that is used up stays so until a refund, and each charge that credits pay would read every
            // lane.
            if (need == Need.WHAT_IS_LEFT
                    && hold.account().isWindow()
                    && !moved
                    && account.used() >= terms.limit()
                    && !fresh
                    && lacking) {
                return Steps.just(new Full(account));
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
            if (hold.split().credit() == 0) {
                full.invalidate(account.key());
            }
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
            if (sent.lane().isEmpty() && sent.account().isCredit()) {
                update.when(Condition.present(creditsMark()));
            } else if (sent.lane().isEmpty()) {
                Generations.guarded(update, sent, terms.profile());
            }
            if (sent.lane().isEmpty() && sent.isRefund()) {
                update.when(Figures.nothingFromCredit());
            }
            if (sent.lane().isEmpty() && sent.account().isWindow()) {
                update.setIfAbsent(Account.WINDOW_END, terms.window().endMillis());
            }
            sending.accept(sent);
            return table.update(update).chain(written -> {
                if (written.isPresent()) {
                    return accounts.after(sent.account(), written.get())
                            .call(account -> account.main().number(Account.HOLDS) < fewHolds
                                    ? Steps.done()
                                    : lanes.spreadIfLoaded(terms, hold, account))
                            .map(account -> new Placed(sent, account));
                }
                return sent.lane().isEmpty()
                        ? look(tries)
                        : table.get(update.key())
                                .chain(lane -> accounts.after(sent.account(), lane))
                                .chain(account -> decide(account, false, tries + 1));
            });
        }

        /** What a credit's account must have. A voided one still takes refunds, and no hold brings a deleted one back. */
        private String creditsMark() {
            return hold.amount() > 0 ? CreditBalance.OPEN : Schema.FORMAT;
        }

        /** The whole test for a quiet account, as a condition, so that placing a hold needs no read. */
        private Condition plainly(@Nullable Account read) {

            Condition room = hold.isClaim() ? share(read) : hold.growth() == 0 ? Condition.ALWAYS : room();
            return Condition.all(room, quiet);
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
            Condition within = Figures.totalAtMost(afterGrace - hold.growth());
            if (duringGrace == afterGrace) {
                return within;
            }
            Condition running = Condition.atLeast(Account.GRACE_ENDS_AT, now + 1);
            Condition graced = terms.bound(0, now) == duringGrace
                    ? Condition.any(Condition.absent(Account.GRACE_ENDS_AT), running)
                    : running;
            return Condition.any(within, Condition.all(Figures.totalAtMost(duringGrace - hold.growth()), graced));
        }

        private long excess(Account account) {
            return hold.growth() == 0
                    ? 0
                    : account.total()
                            + hold.growth()
                            - (bounded ? account.bound(terms, time.nowMillis()) : Amounts.MAX);
        }

        /** A free stops at what the subject has. Changes still under way may yet fail, so they are waited for first. */
        private Uni<Placement> clamp(Account account, int tries) {
            List<Hold> pending =
                    Lists.filter(account.holds(), other -> other.is(Hold.Trait.OWN) && other.is(Hold.Trait.DECIDED));
            if (!pending.isEmpty()) {
                return (tries < PATIENT_TRIES ? pause(tries) : reservations.resolve(pending)).chain(() -> look(tries));
            }
            if (bounded) {
                return Steps.just(new Full(account));
            }
            Hold rest = hold.withAmount(-Math.max(0, account.freeable()));
            return rest.amount() == 0
                    ? Steps.just(new Placed(rest, account))
                    : new Placing(terms, rest, need, sending).route(account, true, tries);
        }

        /** Neither an overdue hold, nor one that an ancestor is about to refuse, may be the reason for a refusal. */
        private Uni<Placement> makeRoom(Account account, int tries) {
            long now = time.nowMillis();
            List<Hold> overdue = account.overdue(now, RESOLVED_AT_ONCE);
            if (!overdue.isEmpty()) {
                return reservations.resolve(overdue).chain(() -> look(tries));
            }
            long excess =
                    need == Need.WHAT_IS_LEFT ? Math.max(1, account.total() - terms.limit() + 1) : excess(account);
            List<Hold> young = account.holds().stream()
                    .filter(other -> isYoung(other, now) && !other.token().equals(hold.token()))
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
        return holds.stream().mapToLong(Hold::growth).sum();
    }
}
