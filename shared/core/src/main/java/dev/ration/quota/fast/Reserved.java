package dev.ration.quota.fast;

import dev.ration.quota.Charge;
import dev.ration.quota.Standing.Balance;
import dev.ration.quota.Standing.CreditFigures;
import dev.ration.terms.Terms;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;

/** A charge, and for each of its parts what the account still has from before a {@link Changeover}. */
record Reserved(Charge charge, List<OnLedger> accounts) {
    /** What reservations hold, and what credits have paid. Redis knows of neither. */
    record OnLedger(long reserved, CreditFigures credit) {
        static final OnLedger NOTHING = new OnLedger(0, CreditFigures.NONE);
    }

    static Reserved of(Charge charge, Function<Terms, OnLedger> held) {
        return new Reserved(
                charge,
                charge.parts().stream().map(part -> held.apply(part.terms())).toList());
    }

    /** The charge under the limits that the holds leave. */
    Charge narrowed() {
        if (accounts.stream().allMatch(account -> account.reserved == 0)) {
            return charge;
        }
        List<Charge.Part> parts = IntStream.range(0, accounts.size())
                .mapToObj(i -> new Charge.Part(
                        charge.parts().get(i).terms().less(accounts.get(i).reserved),
                        charge.parts().get(i).amount()))
                .toList();
        return charge.narrowed(parts);
    }

    CounterStore.Outcome shownIn(CounterStore.Outcome outcome) {
        List<Balance> counted = outcome.balances();
        List<Balance> balances = IntStream.range(0, counted.size())
                .mapToObj(i -> new Balance(
                        counted.get(i).used(),
                        accounts.get(i).reserved,
                        counted.get(i).graceEndsAtMillis(),
                        false,
                        accounts.get(i).credit))
                .toList();
        return new CounterStore.Outcome(outcome.status(), balances, outcome.failure());
    }
}
