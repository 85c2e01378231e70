package dev.ration.quota.exact;

import dev.ration.flow.Lists;
import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.quota.Demand;
import dev.ration.quota.account.Account;
import dev.ration.quota.account.AccountKey;
import dev.ration.quota.account.Accounts;
import dev.ration.quota.account.CreditBalances;
import dev.ration.quota.account.EarlierUsage;
import dev.ration.quota.account.Hold;
import dev.ration.quota.account.Hold.Trait;
import dev.ration.quota.exact.HoldWrites.Need;
import dev.ration.quota.exact.HoldWrites.Placement;
import dev.ration.quota.exact.HoldWrites.Placement.Placed;
import dev.ration.terms.Chain;
import dev.ration.terms.Terms;
import io.smallrye.mutiny.Uni;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The holds of one attempt. It places them one after another, and knows all that may have landed. */
final class AttemptHolds {
    private final Parts parts;
    private final Kind kind;
    private final Reservation draft;
    private final String slot;
    private final String token;
    private final List<Hold> holds = new ArrayList<>();
    private final List<Account> seen = new ArrayList<>();
    private final List<Uni<Boolean>> confirmations = new ArrayList<>();
    private @Nullable Hold inFlight;
    private boolean pastAllowance;

    /** What all attempts of a process share. */
    record Parts(
            Accounts accounts,
            HoldWrites holdWrites,
            CreditBalances credits,
            Refunds refunds,
            Generations generations,
            Time time) {}

    /** How a draft's holds are placed. All but a reserve and a growth are born committed. */
    enum Kind {
        RESERVE,
        CONSUME,
        CHARGE,
        SILENT_CHARGE,
        CORRECTION,
        SILENT_CORRECTION,
        /** Brings or takes a descendant's level, for a move. */
        CARRY,
        SILENT_CARRY,
        /** Takes a level's usage from one subject and gives it to another. */
        TRANSFER,
        FORCED_COMMIT,
        /** Adds to the holds of a reservation that is alive. */
        GROWTH,
        /** The same past any limit, committing it in the same write. */
        FORCED_GROWTH;

        boolean grows() {
            return this == GROWTH || this == FORCED_GROWTH;
        }

        /** Whether a quota can refuse it. */
        boolean isBounded() {
            return this == RESERVE || this == GROWTH || this == CONSUME || this == TRANSFER;
        }

        boolean carries() {
            return this == CARRY || this == SILENT_CARRY;
        }

        Set<Trait> traits(boolean onSubject) {
            Set<Trait> traits = switch (this) {
                case RESERVE, GROWTH, FORCED_GROWTH -> EnumSet.noneOf(Trait.class);
                case SILENT_CHARGE -> EnumSet.of(Trait.DECIDED, Trait.SILENT);
                case CORRECTION -> EnumSet.of(Trait.DECIDED, Trait.CORRECTION);
                case SILENT_CORRECTION -> EnumSet.of(Trait.DECIDED, Trait.CORRECTION, Trait.SILENT);
                case SILENT_CARRY -> EnumSet.of(Trait.DECIDED, Trait.CARRIED, Trait.SILENT);
                case CARRY -> EnumSet.of(Trait.DECIDED, Trait.CARRIED);
                case CONSUME, CHARGE, TRANSFER, FORCED_COMMIT -> EnumSet.of(Trait.DECIDED);
            };
            if (onSubject && !carries()) {
                traits.add(Trait.OWN);
            }
            return traits;
        }
    }

    AttemptHolds(Parts parts, Reservation draft, Kind kind, String token) {
        this.parts = parts;
        this.draft = draft;
        this.kind = kind;
        this.token = token;
        slot = kind.grows()
                ? Hold.numbered(Hold.GROWTH_MARK + draft.hash(), draft.growths())
                : (kind == Kind.FORCED_COMMIT ? Hold.FORCED_MARK : Hold.MARK) + draft.hash();
    }

    List<Hold> placed() {
        return List.copyOf(holds);
    }

    /** With the one whose write has not been answered. */
    List<Hold> sent() {
        return Stream.concat(holds.stream(), Stream.ofNullable(inFlight)).toList();
    }

    /** The accounts as the holds left them. */
    List<Account> seen() {
        return seen;
    }

    /** Whether it has taken more than a window's allowance, so that credits have a say. */
    boolean isPastAllowance() {
        return pastAllowance;
    }

    /**
     * Gives what stood in the way, if anything did. Everyone takes resources in the order of their names, so that two attempts
     * never each hold what the other waits for.
     */
    Uni<Optional<Placement>> place(List<Demand.Line> lines, List<Chain> chains) {
        List<Integer> reach = kind == Kind.TRANSFER
                ? Transfers.reach(chains)
                : Lists.map(chains, chain -> chain.terms().size());
        List<Integer> order = new ArrayList<>(Lists.upTo(chains.size()));
        order.sort(Comparator.comparing(i -> chains.get(i).resource().name()));
        Uni<Optional<Placement>> placed = Steps.nothing();
        for (int i : order) {
            // A transfer's receiver gains what its sender loses.
            long amount = lines.get(i % lines.size()).amount() * (i < lines.size() ? 1 : -1);
            placed = placed.chain(obstacle ->
                    obstacle.isPresent() ? Steps.just(obstacle) : placeFrom(chains.get(i), reach.get(i), 0, amount));
        }
        return placed.chain(obstacle -> obstacle.isPresent() ? Steps.just(obstacle) : confirm());
    }

    Uni<Placement> place(Terms terms, Hold hold, Need need) {
        return parts.holdWrites.place(terms, hold, need, this::sending).map(placement -> note(terms, placement));
    }

    void sending(Hold hold) {
        inFlight = hold;
    }

    Placement note(Terms terms, Placement placement) {
        inFlight = null;
        if (placement instanceof Placed placed) {
            Hold hold = placed.hold();
            Account account = placed.account();
            seen.add(account);
            if (hold.amount() != 0) {
                holds.add(hold);
                if (!account.key().isCredit() && !parts.generations.isKnown(account, terms.profile())) {
                    confirmations.add(parts.generations.confirm(account, terms.profile()));
                }
            }
            pastAllowance |= hold.amount() > 0
                    && account.key().isWindow()
                    && terms.isEnforced()
                    && !terms.resource().isFast()
                    && (hold.split().credit() > 0 || account.total() > terms.limit());
        }
        return placement;
    }

    /**
     * The subject first; each ancestor then takes the amount that was really placed below it.
     *
     * @param reach how many accounts have their usage changed. With none, the subject's own share changes alone
     */
    private Uni<Optional<Placement>> placeFrom(Chain chain, int reach, int depth, long asked) {
        if (asked == 0 || depth == Math.max(1, reach)) {
            return Steps.nothing();
        }
        Terms terms = chain.terms().get(depth);
        return amountFor(chain, depth, asked)
                .chain(amount -> amount == 0
                        ? Steps.nothing()
                        : placeOn(terms, hold(terms, depth == 0, reach == 0, amount))
                                .chain(placement -> placement instanceof Placed placed
                                        ? placeFrom(chain, reach, depth + 1, sharedWithParent(placed))
                                        : Steps.just(Optional.of(placement))));
    }

    private static long sharedWithParent(Placed placed) {
        Hold hold = placed.hold();
        return hold.isRefund() ? EarlierUsage.sharedWithParent(hold, placed.account()) : hold.amount();
    }

    private Uni<Placement> placeOn(Terms terms, Hold hold) {
        if (hold.amount() > 0 && !terms.credits().isEmpty() && terms.isEnforced()) {
            return new Spending(parts.credits, this, terms, hold, kind.isBounded(), parts.time).place();
        }
        Uni<Placement> plainly = place(terms, hold, kind.isBounded() ? Need.ALL : Need.NO_ROOM);
        return !hold.isRefund()
                ? plainly
                : plainly.chain(placement -> placement instanceof Placement.PaidByCredit
                        ? parts.refunds.place(this, terms, hold)
                        : Steps.just(placement));
    }

    private Hold hold(Terms terms, boolean own, boolean internal, long amount) {
        long now = parts.time.nowMillis();
        Set<Hold.Trait> traits = kind.traits(own);
        long deadline = traits.contains(Hold.Trait.DECIDED) ? now + Hold.ATTEMPT_MILLIS : draft.deadlineMillis();
        if (internal) {
            traits.add(Hold.Trait.INTERNAL);
        }
        return new Hold(AccountKey.of(terms), "", slot, token, amount, now, deadline, traits, Hold.Split.NONE);
    }

    private Uni<Optional<Placement>> confirm() {
        return confirmations.isEmpty()
                ? Steps.nothing()
                : Steps.all(confirmations, read -> read)
                        .map(current ->
                                current.contains(false) ? Optional.of(new Placement.Stale()) : Optional.empty());
    }

    /**
     * An ancestor may have less to give back than its descendant: a move carries no windowed usage, and a free on a
     * fast ancestor takes its descendants' too.
     */
    private Uni<Long> amountFor(Chain chain, int depth, long asked) {
        Terms terms = chain.terms().get(depth);
        boolean mayLack = asked < 0
                && depth > 0
                && terms.window().ends()
                && (terms.resource().isFast()
                        || Generations.movedAtMillis(
                                        chain.terms().get(depth - 1).profile())
                                >= chain.own().window().startMillis());
        return mayLack
                ? parts.accounts
                        .read(AccountKey.of(terms))
                        .map(account -> Math.max(
                                asked, Math.min(0, Math.max(0, account.ownOnLedger()) - account.totalWithCredit())))
                : Steps.just(asked);
    }
}
