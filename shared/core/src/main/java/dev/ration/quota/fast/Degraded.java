package dev.ration.quota.fast;

import static java.util.Objects.requireNonNull;

import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.problem.Outage;
import dev.ration.quota.Charge;
import dev.ration.quota.Decision;
import dev.ration.quota.Standing.Balance;
import dev.ration.quota.account.Accounts;
import dev.ration.quota.account.Warnings;
import dev.ration.table.Table;
import dev.ration.terms.Terms;
import io.smallrye.mutiny.Uni;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** Decides without Redis. It allows from each account's {@link Allowance}, and what it cannot allow is an outage. */
public final class Degraded {
    final Allowance allowance;
    private final OutageClaims claims;
    private final AccountSync sync;
    private final Repairs repairs;
    private final Time time;
    private final long claimMillis;
    private volatile long claimsMatterUntilMillis;

    /** @param claimMillis how long an idempotency key is remembered */
    public Degraded(
            Table table,
            Accounts accounts,
            Warnings warnings,
            AccountSync sync,
            Repairs repairs,
            Time time,
            long claimMillis) {
        this.allowance = new Allowance(table, accounts, warnings, time);
        this.claims = new OutageClaims(table, time, claimMillis);
        this.sync = sync;
        this.repairs = repairs;
        this.time = time;
        this.claimMillis = claimMillis;
    }

    /** Whether keys may have been used in a recent outage, which Redis would not know of. */
    boolean mayKnowKeys() {
        return time.nowMillis() < claimsMatterUntilMillis;
    }

    /** With the table down as well, Redis is left to decide. */
    Uni<Void> answerIfRepeat(Charge charge) {

        Charge.Claim claim = charge.claim();
        return claim == null || !mayKnowKeys()
                ? Steps.done()
                : claims.isGranted(claim, requireNonNull(charge.idempotencyKey()))
                        .onFailure(Outage.class)
                        .recoverWithItem(false)
                        .chain(repeat -> repeat ? answerRepeat(charge) : Steps.done());
    }

    Uni<Void> decide(Charge charge) {
        claimsMatterUntilMillis = time.nowMillis() + claimMillis;
        Charge.Claim claim = charge.claim();
        if (charge.kind() == Charge.Kind.LOOK) {
            return look(charge).chain(balances -> answer(charge, balances));
        }
        if (claim == null) {
            return draw(charge).chain(balances -> answer(charge, balances));
        }
        return claims.take(claim, requireNonNull(charge.idempotencyKey()))
                .chain(taken -> taken
                        ? draw(charge)
                                .onItemOrFailure()
                                .call((balances, failure) -> Steps.ifPossible(claims.end(claim, failure == null)))
                                .chain(balances -> answer(charge, balances))
                        : answerRepeat(charge));
    }

    private Uni<Void> answerRepeat(Charge charge) {
        return Steps.all(charge.parts(), part -> sync.balance(part.terms()))
                .chain(balances -> answer(charge, balances));
    }

    private Uni<List<Balance>> look(Charge charge) {
        return Steps.all(charge.parts(), part -> allowance.draw(part.terms(), part.amount(), false));
    }

    /** A look first spares the writes when an ancestor's allowance is already gone. */
    private Uni<List<Balance>> draw(Charge charge) {
        List<Charge.Part> drawn = new CopyOnWriteArrayList<>();
        return (charge.parts().size() == 1 ? Steps.done() : look(charge))
                .chain(() -> Steps.all(
                        charge.parts(),
                        1,
                        part -> draw(part.terms(), part.amount()).invoke(() -> drawn.add(part))))
                .onFailure()
                .call(() -> Steps.each(drawn, part -> Steps.ifPossible(draw(part.terms(), -part.amount()))));
    }

    private Uni<Balance> draw(Terms terms, long amount) {
        return allowance
                .draw(terms, amount, true)
                .invoke(() -> repairs.add(Counter.of(terms), () -> sync.absorb(terms)));
    }

    private Uni<Void> answer(Charge charge, List<Balance> balances) {
        var lines = new CounterStore.Outcome(CounterStore.Status.GRANTED, balances, null).byLine(charge);
        Decision decision = charge.kind() == Charge.Kind.LOOK
                ? Decision.judge(charge.demand(), charge.chains(), lines, time.nowMillis())
                : Decision.granted(charge.chains(), lines, time.nowMillis());
        charge.answer(
                decision instanceof Decision.Allowed yes
                        ? new Decision.Allowed(yes.standings(), yes.wouldRefuse(), true)
                        : decision);
        return Steps.done();
    }
}
