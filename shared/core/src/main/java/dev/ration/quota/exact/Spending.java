package dev.ration.quota.exact;

import static java.util.Objects.requireNonNull;

import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.problem.Outage;
import dev.ration.quota.account.Account;
import dev.ration.quota.account.CreditBalance;
import dev.ration.quota.account.CreditBalances;
import dev.ration.quota.account.Hold;
import dev.ration.quota.account.Hold.Split;
import dev.ration.quota.account.Payment;
import dev.ration.quota.exact.HoldWrites.Need;
import dev.ration.quota.exact.HoldWrites.Placement;
import dev.ration.quota.exact.HoldWrites.Placement.Full;
import dev.ration.quota.exact.HoldWrites.Placement.Placed;
import dev.ration.terms.Credit;
import dev.ration.terms.Terms;
import io.smallrye.mutiny.Uni;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Places a charge on one account whose subject has credits: on the window's allowance first, then on each credit's own
 * account, and only then past the limit. The hold on the window says how it was split. All are holds of one attempt, so
 * they count or are dropped together.
 *
 * <p>Credits are taken in one order, and never gone back to: two attempts that each held a part of one and waited for more
 * would both be refused. So whoever loses the last of the allowance to another starts again.
 */
final class Spending {
    /** Each further try follows a race that was lost for the last of a credit. */
    private static final int TRIES = 30;
    /** Of one credit in one window. Further breaks go unrecorded, so that its item stays small. */
    private static final int MOST_PAYMENTS = 4;

    private final CreditBalances credits;
    private final AttemptHolds holds;
    private final Terms terms;
    private final Hold whole;
    private final boolean bounded;
    private final Time time;

    private long taken;

    Spending(CreditBalances credits, AttemptHolds holds, Terms terms, Hold whole, boolean bounded, Time time) {
        this.credits = credits;
        this.holds = holds;
        this.terms = terms;
        this.whole = whole;
        this.bounded = bounded;
        this.time = time;
    }

    Uni<Placement> place() {
        return withinLimit()
                .chain(placement -> placement instanceof Full full
                        ? credits.glance(terms, full.account(), List.of())
                                .chain(balances -> pay(full.account(), balances))
                        : Steps.just(placement));
    }

    /** Places the window's hold, if the allowance has room for all that credits have not taken. */
    private Uni<Placement> withinLimit() {
        return holds.place(terms.upTo(terms.limit()), split(0), Need.WHAT_IS_LEFT);
    }

    private Uni<Placement> pay(Account window, List<CreditBalance> balances) {
        long now = time.nowMillis();
        // Work that is reported after its window has ended is not taken from a credit that was given since.
        List<CreditBalance> usable = balances.stream()
                .filter(balance -> balance.unspent(now) > 0 && (balance.remaining(now) > 0 || !isSteady(balance, now)))
                .filter(balance -> bounded
                        || balance.credit().givenAtMillis() < terms.window().endMillis())
                .toList();
        long left = CreditBalance.remaining(usable, now);
        if (bounded
                && whole.amount() - left > Math.max(0, window.bound(terms, now) - window.total())
                && HoldWrites.isSteady(window, now)
                && usable.stream().allMatch(balance -> isSteady(balance, now))) {
            return Steps.just(new Full(window, left));
        }
        long wanted = whole.amount() - Math.max(0, terms.limit() - window.total());
        var payments = new Payments(window, balances);
        var obstacle = new AtomicReference<@Nullable Placement>();
        return Steps.inTurn(
                        usable,
                        balance -> taken >= wanted || obstacle.get() != null
                                ? Steps.done()
                                : take(
                                                balance,
                                                Math.min(wanted - taken, balance.unspent(now)),
                                                payments.next(balance),
                                                1)
                                        .invoke(found -> found.ifPresent(obstacle::set)))
                .chain(() -> obstacle.get() != null
                        ? Steps.just(requireNonNull(obstacle.get()))
                        : taken >= wanted
                                ? withinLimit()
                                        .map(placement -> placement instanceof Full ? new Placement.Raced() : placement)
                                : pastLimit(wanted - taken));
    }

    /** Takes as much of an amount as the credit has. */
    private Uni<Optional<Placement>> take(CreditBalance balance, long amount, Payment payment, int tries) {
        if (tries > TRIES) {
            return Steps.fail(Outage.busy("The credit is too busy"));
        }
        Credit credit = balance.credit();

        Hold hold = whole.onCredit(balance.account().key(), 0, amount, payment);
        return holds.place(terms.upTo(credit.amount()), hold, Need.WHAT_IS_LEFT).chain(placement -> {
            if (placement instanceof Full full) {
                long left = CreditBalance.of(credit, full.account()).remaining(time.nowMillis());
                return left == 0 ? Steps.nothing() : take(balance, left, payment, tries + 1);
            }
            if (!(placement instanceof Placed)) {
                return Steps.just(Optional.of(placement));
            }

            taken += amount;
            return Steps.nothing();
        });
    }

    private Uni<Placement> pastLimit(long rest) {
        return holds.place(terms, split(rest), bounded ? Need.ALL : Need.NO_ROOM)
                .map(placement -> placement instanceof Full full ? new Full(full.account(), taken) : placement);
    }

    private Hold split(long after) {
        return taken == 0 ? whole : whole.withSplit(new Split(taken, after, ""));
    }

    private static boolean isSteady(CreditBalance balance, long nowMillis) {
        return (!balance.held() && !balance.account().isBusy()) || HoldWrites.isSteady(balance.account(), nowMillis);
    }

    /** Says which payment each credit's part belongs to: the last one if it can go on, or else a new one. */
    private final class Payments {
        private final Account window;
        private final Map<Credit, List<Payment>> made = new HashMap<>();
        private long last;

        Payments(Account window, List<CreditBalance> balances) {
            this.window = window;
            for (CreditBalance balance : balances) {
                for (Payment payment : balance.payments(window.key())) {
                    made.computeIfAbsent(balance.credit(), first -> new ArrayList<>())
                            .add(payment);
                    last = Math.max(last, payment.number());
                }
            }
        }

        Payment next(CreditBalance balance) {
            long above = Math.max(terms.limit(), window.total());
            List<Payment> own = made.getOrDefault(balance.credit(), List.of());
            return own.stream()
                    .max(Comparator.comparingLong(Payment::number))
                    .filter(newest ->
                            (newest.number() == last && newest.above() == above) || own.size() >= MOST_PAYMENTS)
                    .orElseGet(() -> new Payment(window.key().windowStartMillis(), ++last, above));
        }
    }
}
