package dev.ration.quota.exact;

import static java.util.Objects.requireNonNull;

import dev.ration.flow.Lists;
import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.problem.Outage;
import dev.ration.quota.account.Account;
import dev.ration.quota.account.Accounts;
import dev.ration.quota.account.CreditBalance;
import dev.ration.quota.account.CreditBalances;
import dev.ration.quota.account.Hold;
import dev.ration.quota.account.Hold.Split;
import dev.ration.quota.account.Payment;
import dev.ration.quota.exact.HoldWrites.Placement;
import dev.ration.table.Condition;
import dev.ration.table.Table;
import dev.ration.terms.Credit;
import dev.ration.terms.Terms;
import dev.ration.terms.TermsCache;
import io.smallrye.mutiny.Uni;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;

/**
 * Lowers the usage of a window that credits have helped to pay, giving back what was taken last. A credit that has
 * ended takes its part like any other, and stays ended.
 *
 * <p>The parts come from a reading, so refunds on one account take turns: each waits until no other has a hold there or
 * on a credit, and lands only if the account's count of refunds has not moved.
 */
record Refunds(
        Table table,
        TermsCache termsCache,
        Accounts accounts,
        CreditBalances credits,
        Reservations reservations,
        Generations generations,
        Time time,
        RandomGenerator random) {
    private static final int TRIES = 100;

    private record Paid(CreditBalance by, Payment payment) {}

    Uni<Placement> place(AttemptHolds holds, Terms terms, Hold hold) {
        return new Refund(holds, terms, hold).look();
    }

    private final class Refund {
        private final AttemptHolds holds;
        private final Terms terms;
        private final Hold asked;
        private int tries;

        Refund(AttemptHolds holds, Terms terms, Hold asked) {
            this.holds = holds;
            this.terms = terms;
            this.asked = asked;
        }

        /** The window is read first: whatever it shows as paid then has its holds on the credits, or is settled there. */
        Uni<Placement> look() {
            if (++tries > TRIES) {
                return Steps.fail(Outage.busy("The account is too busy"));
            }
            return accounts.read(asked.account()).chain(window -> {
                if (!window.main().exists()) {
                    return Steps.just(new Placement.Stale());
                }
                if (Generations.differ(window, terms.profile())) {
                    return generations
                            .align(window, terms.profile())
                            .chain(current -> current ? look() : Steps.just(new Placement.Stale()));
                }
                if (window.has(asked.slot())) {
                    return Steps.just(new Placement.Duplicate(
                            window.holds(asked.slot()::equals).get(0)));
                }
                List<Hold> others = refunds(window).toList();
                return !others.isEmpty()
                        ? outwait(others)
                        : termsCache
                                .subjectRecord(terms.subject(), 0)
                                .chain(found -> credits.read(
                                        found.credits(terms.resource().name())))
                                .chain(balances -> decide(window, balances));
            });
        }

        private Uni<Placement> decide(Account window, List<CreditBalance> balances) {
            List<Hold> others = balances.stream()
                    .flatMap(balance -> refunds(balance.account()))
                    .toList();
            if (!others.isEmpty()) {
                return outwait(others);
            }
            List<Paid> payments = new ArrayList<>(balances.stream()
                    .flatMap(balance ->
                            balance.payments(window.key()).stream().map(payment -> new Paid(balance, payment)))
                    .toList());
            payments.sort(Comparator.comparingLong(paid -> paid.payment.number()));
            Collections.reverse(payments);
            if (payments.stream().mapToLong(paid -> paid.by.paid(paid.payment)).sum() >= window.fromCredit()) {
                return write(window, payments);
            }
            // A commit has reached the window and not yet its credits.
            return reservations
                    .settleEnded(balances.stream()
                            .flatMap(balance -> balance.account().holds().stream())
                            .toList())
                    .chain(any -> any ? look() : write(window, payments));
        }

        private Uni<Placement> write(Account window, List<Paid> lastFirst) {
            long amount = asked.isClaim() ? Math.min(-asked.amount(), Math.max(0, window.freeable())) : -asked.amount();
            if (amount == 0) {
                return Steps.just(new Placement.Placed(asked.withAmount(0), window));
            }
            Map<Hold, Credit> parts = new LinkedHashMap<>();
            long left = amount;
            long ofWindow = window.used();
            long ofCredits = window.fromCredit();
            for (Paid paid : lastFirst) {
                long later = Math.min(left, Math.max(0, ofWindow - paid.payment.above()));
                long part = Math.min(left - later, Math.min(ofCredits, paid.by.paid(paid.payment)));
                if (part > 0) {
                    parts.put(
                            asked.onCredit(paid.by.account().key(), parts.size(), -part, paid.payment),
                            paid.by.credit());
                }
                left -= later + part;
                ofWindow -= later;
                ofCredits -= part;
            }
            // What is still missing was paid by credits that are no longer on record.
            long toCredits =
                    window.fromCredit() - ofCredits + Math.min(ofCredits, Math.max(0, left - Math.max(0, ofWindow)));
            Hold hold = asked.withAmount(-amount).withSplit(new Split(-toCredits, 0, ""));
            holds.sending(hold);
            return table.update(Generations.guarded(hold.placing(), hold, terms.profile())
                            .when(Condition.exists())
                            .when(Condition.is(Account.REFUNDS, window.main().number(Account.REFUNDS))))
                    .chain(written -> written.isEmpty()
                            ? pause().chain(this::look)
                            : accounts.after(hold.account(), written.get())
                                    .map(account -> holds.note(terms, new Placement.Placed(hold, account)))
                                    .chain(placed -> giveBack(List.copyOf(parts.entrySet()), placed)));
        }

        private Uni<Placement> giveBack(List<Map.Entry<Hold, Credit>> parts, Placement onWindow) {
            var outcome = new AtomicReference<>(onWindow);
            return Steps.inTurn(
                            parts,
                            part -> holds.place(
                                            terms.upTo(part.getValue().amount()),
                                            part.getKey(),
                                            HoldWrites.Need.NO_ROOM)
                                    .invoke(placement -> {
                                        if (placement instanceof Placement.Duplicate) {
                                            outcome.set(placement);
                                        }
                                    }))
                    .map(done -> requireNonNull(outcome.get()));
        }

        /** One that is no longer young has lost its process, or soon will be told so. */
        private Uni<Placement> outwait(List<Hold> others) {
            long now = time.nowMillis();
            List<Hold> old =
                    Lists.filter(others, other -> Math.abs(now - other.placedAtMillis()) >= HoldWrites.YOUNG_MILLIS);
            return (old.isEmpty() ? pause() : reservations.resolve(old)).chain(this::look);
        }

        private Uni<Void> pause() {
            return time.pause(1 + random.nextInt(Math.min(100, 8 * tries)));
        }
    }

    private static Stream<Hold> refunds(Account account) {
        return account.holds().stream().filter(hold -> hold.amount() < 0);
    }
}
