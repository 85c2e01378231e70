package dev.ration.quota.exact;

import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.quota.account.Account;
import dev.ration.quota.account.AccountKey;
import dev.ration.quota.account.Accounts;
import dev.ration.quota.account.CreditBalances;
import dev.ration.quota.account.EarlierUsage;
import dev.ration.quota.account.Hold;
import dev.ration.quota.exact.HoldWrites.Need;
import dev.ration.quota.exact.Placement.Placed;
import dev.ration.terms.Chain;
import dev.ration.terms.Terms;
import io.smallrye.mutiny.Uni;
import java.util.ArrayList;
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

    /** Gives what stood in the way, if anything did. */
    Uni<Optional<Placement>> place(List<Leg> legs) {
        if (legs.isEmpty()) {
            return confirm();
        }
        return placeFrom(legs.get(0), 0, legs.get(0).amount())
                .chain(obstacle -> obstacle.isPresent() ? Steps.just(obstacle) : place(legs.subList(1, legs.size())));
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

    /** The subject first; each ancestor then takes the amount that was really placed below it. */
    private Uni<Optional<Placement>> placeFrom(Leg leg, int depth, long asked) {
        if (asked == 0 || depth == leg.length()) {
            return Steps.just(Optional.empty());
        }
        return amountFor(leg.chain(), depth, asked)
                .chain(amount -> amount == 0
                        ? Steps.just(Optional.empty())
                        : placeOn(leg.chain().terms().get(depth), hold(leg, depth, amount))
                                .chain(placement -> placement instanceof Placed placed
                                        ? placeFrom(
                                                leg,
                                                depth + 1,
                                                EarlierUsage.sharedWithParent(placed.hold(), placed.account()))
                                        : Steps.just(Optional.of(placement))));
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

    private Hold hold(Leg leg, int depth, long amount) {
        long now = parts.time.nowMillis();
        Set<Hold.Trait> traits = kind.traits(depth == 0);
        long deadline = traits.contains(Hold.Trait.DECIDED) ? now + Hold.ATTEMPT_MILLIS : draft.deadlineMillis();
        if (leg.isInternal()) {
            traits.add(Hold.Trait.INTERNAL);
        }
        return new Hold(AccountKey.of(leg.chain().terms().get(depth)), "", slot, token, amount, now, deadline, traits);
    }

    private Uni<Optional<Placement>> confirm() {
        return confirmations.isEmpty()
                ? Steps.just(Optional.empty())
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
