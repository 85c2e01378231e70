package dev.ration.quota.fast;

import dev.ration.jobs.Shards;
import dev.ration.quota.Charge;
import dev.ration.quota.Standing.Balance;
import dev.ration.terms.Chain;
import dev.ration.terms.Terms;
import dev.ration.terms.subject.Subject;
import io.smallrye.mutiny.Uni;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Where counters live. It may lose any of them, or go back in time; calls fail with {@link Outage} when it is down. */
public interface CounterStore {
    /** Gives a counter that the store lacks its figures, by {@link #adopt}. */
    interface Seeder {
        Uni<?> seed(Terms terms);
    }

    enum Status {
        GRANTED,
        /** The claim was granted before. Nothing more was counted. */
        REPEATED,
        /**
         * Nothing was counted. Unless {@link Charge#isGraceKnown}, a counter that is over its limit with no grace clock
         * refuses too: its account may have a clock that has already run out.
         */
        REFUSED,
        /** Nothing was counted: a subject was deleted within the last minute, and the terms have not been reread. */
        ERASED,
        /** The claim was granted before for something else. */
        REUSED,
        /** A store is down. Whatever was counted is taken back when it returns. */
        FAILED
    }

    /** There is one balance for each part, which includes the charge if it was granted; none after a failure. */
    record Outcome(
            Status status, List<Balance> balances, @Nullable Throwable failure) {
        /** The balances, one list for each line. A grace clock is void if usage was within the limit. */
        List<List<Balance>> byLine(Charge charge) {
            List<Balance> shown = balances;
            boolean counted = charge.kind() != Charge.Kind.LOOK && status == Status.GRANTED;
            for (int i = 0; i < shown.size(); i++) {
                Charge.Part part = charge.parts().get(i);
                Balance balance = shown.get(i);
                long before = balance.used() - (counted ? part.amount() : 0);
                if (balance.graceEndsAtMillis() != 0 && before <= part.terms().limit()) {
                    shown = new ArrayList<>(shown);
                    shown.set(i, new Balance(balance.used(), balance.reserved(), 0).with(balance.credit()));
                }
            }
            if (charge.chains().size() == 1) {
                return List.of(shown);
            }
            List<List<Balance>> lines = new ArrayList<>();
            int from = 0;
            for (Chain chain : charge.chains()) {
                lines.add(shown.subList(from, from + chain.terms().size()));
                from += chain.terms().size();
            }
            return lines;
        }
    }

    /** Decides the charges in order, each counted at most once. Never fails: each outcome holds its own failure. */
    Uni<List<Outcome>> charge(List<Charge> charges, Seeder seeder);

    /**
     * The content that the subject's claim of this id has, if any. With {@code millis} above 0, an id that is free is
     * first given to this claim for so long.
     */
    Uni<Optional<String>> claimed(Subject subject, Charge.Claim claim, long millis);

    /** Sets the first counter of the chain, and moves the others by the difference, which it gives. */
    Uni<Long> correct(Chain chain, long used, Seeder seeder);

    /** The true sum, if the store has the counter. */
    Uni<Optional<CounterState>> read(Counter counter);

    /**
     * Takes in what the account knows and the counter does not. A missing counter is created from it, or empty if the
     * subject has been erased since {@code readAtMillis}, when the account was asked for.
     */
    Uni<CounterState> adopt(Counter counter, CounterState booked, long readAtMillis);

    /** Adopts, and takes the counter off the changed ones unless it is ahead again. False if it has gone. */
    Uni<Boolean> flushed(Counter counter, CounterState booked);

    /** The counters that changed since they were last flushed. Going through them also undoes half-counted charges. */
    Uni<Shards<Counter>> changed();

    Uni<Long> changedCount();

    /** Takes back what was counted for calls whose replies any process lost. */
    Uni<Void> takeBack(long deadlineMillis);

    /** Deletes these counters of the subject, and all of its changed ones. */
    Uni<Void> erase(Subject subject, List<Counter> known);

    /** Whether the subject was erased within the last minute. */
    Uni<Boolean> wasErased(Subject subject);
}
