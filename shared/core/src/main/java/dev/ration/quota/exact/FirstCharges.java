package dev.ration.quota.exact;

import dev.ration.flow.Ids;
import dev.ration.flow.Lists;
import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.quota.Demand;
import dev.ration.quota.account.Account;
import dev.ration.quota.account.AccountKey;
import dev.ration.quota.account.Accounts;
import dev.ration.quota.account.Hold;
import dev.ration.quota.account.Warnings;
import dev.ration.quota.exact.AttemptHolds.Kind;
import dev.ration.quota.exact.HoldWrites.Placement;
import dev.ration.table.Condition;
import dev.ration.table.Table;
import dev.ration.table.Update;
import dev.ration.terms.Chain;
import dev.ration.terms.Terms;
import io.smallrye.mutiny.Uni;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.random.RandomGenerator;

/**
 * Gives siblings their first usage, silently, under one reservation: a hold on each account that does not exist yet, and
 * one for their sum on each ancestor. It makes one attempt, and whatever is left needs a correction.
 */
public record FirstCharges(
        Table table,
        Accounts accounts,
        Reservations reservations,
        HoldWrites holdWrites,
        Generations generations,
        Warnings warnings,
        Time time,
        RandomGenerator random) {
    /** So many holds keep a reservation far within the largest item. */
    public static final int MOST_SIBLINGS = 100;

    /** Its chain is open. */
    public record First(Chain chain, long used) {}

    /** Gives those that it charged. */
    public Uni<List<First>> charge(List<First> siblings) {
        List<First> settled = Lists.filter(
                siblings, first -> isPlain(first.chain()) && place(first).equals(place(siblings.get(0))));
        return settled.isEmpty() ? Steps.just(settled) : Steps.deferred(() -> new Attempt(settled).start());
    }

    /** Decides the corrections that are under way on an account. One that was cut short would otherwise land on top of its repeat. */
    public Uni<Account> finish(Account account) {
        List<Hold> open = Lists.filter(account.holds(), hold -> hold.is(Hold.Trait.CORRECTION));
        return open.isEmpty()
                ? Steps.just(account)
                : reservations.resolve(open).chain(() -> accounts.read(account.key()));
    }

    /** A move has to be waited for, and credits have a say in a charge. */
    private static boolean isPlain(Chain chain) {
        return !chain.isMoving()
                && chain.terms().stream().allMatch(terms -> terms.credits().isEmpty());
    }

    /** Siblings share their ancestors' holds only if they saw those in the same place and windows. */
    private static List<?> place(First first) {
        return first.chain().terms().stream()
                .skip(1)
                .map(terms -> List.of(terms.profile(), terms.window()))
                .toList();
    }

    private final class Attempt {
        private final List<First> siblings;
        private final Chain chain;
        private final String id = Ids.draw(random);
        private final String token = Ids.draw(random, 6);
        private final String slot;

        /** All that may have landed, and those that are known to. */
        private final List<Hold> sent = Collections.synchronizedList(new ArrayList<>());

        private final List<Hold> placed = Collections.synchronizedList(new ArrayList<>());
        private volatile boolean obstructed;

        Attempt(List<First> siblings) {
            this.siblings = siblings;
            this.chain = siblings.get(0).chain();
            this.slot = Hold.MARK + draft(0).hash();
        }

        Uni<List<First>> start() {
            return Steps.found(siblings, MOST_SIBLINGS, this::placeOwn)
                    .call(made -> Steps.inTurn(
                            made.isEmpty() ? List.of() : ancestors(), terms -> placeAbove(terms, sum(made))))
                    .onFailure()
                    .call(() -> Steps.ifPossible(reservations.drop(sent)))
                    .chain(made -> obstructed || made.isEmpty() ? giveUp() : decide(made));
        }

        private Uni<Optional<First>> placeOwn(First first) {
            Terms terms = first.chain().own();
            Hold hold = hold(terms, first.used(), true);
            Update placing =
                    Generations.guarded(hold.placing(), hold, terms.profile()).when(Condition.missing());
            if (!hold.account().isLevel()) {
                placing.set(Account.WINDOW_END, terms.window().endMillis());
            }
            sent.add(hold);
            return table.update(warnings.expecting(placing, terms, first.used()))
                    .call(written -> written.isEmpty()
                            ? Steps.done()
                            : confirm(hold, new Account(hold.account(), written.get(), List.of()), terms))
                    .map(written -> written.map(item -> first));
        }

        private Uni<?> placeAbove(Terms terms, long sum) {
            return holdWrites
                    .place(terms, hold(terms, sum, false), HoldWrites.Need.NO_ROOM, sent::add)
                    .chain(placement -> {
                        if (placement instanceof Placement.Placed done) {
                            return confirm(done.hold(), done.account(), terms);
                        }
                        obstructed = true;
                        return Steps.done();
                    });
        }

        private Uni<Void> confirm(Hold hold, Account account, Terms terms) {
            placed.add(hold);
            return generations.isKnown(account, terms.profile())
                    ? Steps.done()
                    : generations
                            .confirm(account, terms.profile())
                            .invoke(current -> {
                                if (!current) {
                                    obstructed = true;
                                }
                            })
                            .replaceWithVoid();
        }

        /** If this write fails the holds must stay: it may have landed. */
        private Uni<List<First>> decide(List<First> made) {
            Reservation mine = draft(sum(made)).placed(token, chain.instantNear(time.nowMillis()), List.copyOf(placed));
            return reservations
                    .decide(mine, false)
                    .chain(record -> token.equals(record.optionalText(Reservation.TOKEN))
                            ? reservations.settle(mine).call(this::review).replaceWith(made)
                            : giveUp());
        }

        private Uni<Void> review(List<Account> changed) {
            return Steps.ifPossible(Steps.each(
                    ancestors(),
                    terms -> Steps.each(
                            changed,
                            account -> account.key().subject().equals(terms.subject()),
                            account -> warnings.review(terms, account))));
        }

        private Uni<List<First>> giveUp() {
            return reservations.drop(placed).replaceWith(List.<First>of());
        }

        private List<Terms> ancestors() {
            return chain.terms().subList(1, chain.terms().size());
        }

        private Reservation draft(long sum) {
            return Reservation.committed(
                    "import", id, Demand.of(chain.subject(), chain.resource().name(), sum));
        }

        private Hold hold(Terms terms, long amount, boolean own) {
            long now = time.nowMillis();
            return new Hold(
                    AccountKey.of(terms),
                    "",
                    slot,
                    token,
                    amount,
                    now,
                    now + Hold.ATTEMPT_MILLIS,
                    Kind.SILENT_CORRECTION.traits(own),
                    Hold.Split.NONE);
        }

        private static long sum(List<First> made) {
            return made.stream().mapToLong(First::used).sum();
        }
    }
}
