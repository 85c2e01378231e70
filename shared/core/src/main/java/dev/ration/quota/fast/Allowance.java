package dev.ration.quota.fast;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import dev.ration.flow.Caches;
import dev.ration.flow.Lists;
import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.problem.Outage;
import dev.ration.quota.Charge;
import dev.ration.quota.Standing.Balance;
import dev.ration.quota.account.Account;
import dev.ration.quota.account.Accounts;
import dev.ration.quota.account.Figures;
import dev.ration.quota.account.Warnings;
import dev.ration.table.Table;
import dev.ration.table.Update;
import dev.ration.terms.Terms;
import dev.ration.value.Amounts;
import io.smallrye.mutiny.Uni;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * What may be allowed on an account while Redis is down: {@link Terms#allowance} for the whole fleet, and never past the last
 * known remainder. It is drawn from the account by conditional write, amount by amount, so a process that dies holds
 * none of it. The draws that wait for one account share a read and a write.
 */
final class Allowance {

    private static final int MOST_WRITES = 8;

    private final Table table;
    private final Accounts accounts;
    private final Warnings warnings;
    private final Time time;
    private final Map<Counter, List<Draw>> waiting = new HashMap<>();

    /** The last counts that Redis gave, of the few counters whose remainder is smaller than their allowance. */
    private final Cache<Counter, Long> nearlyFull = Caches.ofSize(50_000);

    private record Draw(Terms terms, long amount, boolean counts, CompletableFuture<Balance> answer) {}

    Allowance(Table table, Accounts accounts, Warnings warnings, Time time) {
        this.table = table;
        this.accounts = accounts;
        this.warnings = warnings;
        this.time = time;
    }

    /** Takes note of what Redis answered, in case it is the last that is heard of it. */
    void remember(Charge charge, List<Balance> balances, long nowMillis) {
        for (int i = 0; i < balances.size(); i++) {
            remember(charge.parts().get(i).terms(), balances.get(i), nowMillis);
        }
    }

    void remember(Terms terms, Balance balance, long nowMillis) {
        if (terms.isEnforced()
                && terms.bound(balance.graceEndsAtMillis(), nowMillis) - balance.total() < terms.allowance()) {
            nearlyFull.put(Counter.of(terms), balance.used());
        } else if (nearlyFull.estimatedSize() > 0 && nearlyFull.getIfPresent(Counter.of(terms)) != null) {
            nearlyFull.invalidate(Counter.of(terms));
        }
    }

    /**
     * The balance after the draw, or an {@link Outage} if there is no room. A negative amount gives back.
     *
     * @param counts false to find out only
     */
    Uni<Balance> draw(Terms terms, long amount, boolean counts) {
        return Steps.deferred(() -> {
            var draw = new Draw(terms, amount, counts, new CompletableFuture<>());
            if (enqueue(draw)) {
                serve(Counter.of(terms));
            }
            return Steps.join(draw.answer());
        });
    }

    /** True if nobody is serving the account. */
    private synchronized boolean enqueue(Draw draw) {
        Counter counter = Counter.of(draw.terms());
        boolean idle = !waiting.containsKey(counter);
        waiting.computeIfAbsent(counter, unused -> new ArrayList<>()).add(draw);
        return idle;
    }

    private synchronized List<Draw> next(Counter counter) {
        List<Draw> draws = requireNonNull(waiting.remove(counter));
        if (!draws.isEmpty()) {
            waiting.put(counter, new ArrayList<>());
        }
        return draws;
    }

    private void serve(Counter counter) {
        List<Draw> draws = next(counter);
        if (!draws.isEmpty()) {
            settle(counter, draws, MOST_WRITES).subscribe().with(done -> serve(counter), failure -> {
                draws.forEach(draw -> draw.answer().completeExceptionally(failure));
                serve(counter);
            });
        }
    }

    private Uni<Void> settle(Counter counter, List<Draw> draws, int writes) {
        return accounts.read(counter.account()).chain(account -> {
            var plan = new Plan(account, nearlyFull.getIfPresent(counter));
            List<Runnable> answers = Lists.map(draws, plan::decide);
            Terms terms = draws.get(0).terms();
            Uni<Boolean> landed = plan.drawn == 0
                    ? Steps.just(true)
                    : table.update(plan.update(terms))
                            .chain(written -> written.isEmpty()
                                    ? Steps.just(false)
                                    : Steps.ifPossible(accounts.of(written.get())
                                                    .chain(after -> warnings.review(terms, after)))
                                            .replaceWith(true));
            return landed.chain(done -> {
                if (done) {
                    answers.forEach(Runnable::run);
                    return Steps.done();
                }
                return writes == 1
                        ? Steps.fail(Outage.busy("Redis is down, and too many are drawing on the allowance"))
                        : settle(counter, draws, writes - 1);
            });
        });
    }

    /** Decides draws in order against one reading of the account. */
    private final class Plan {
        private final Account account;
        private final long unabsorbed;
        private final long used;
        private final long reserved;
        private long drawn;

        /** How much others may draw meanwhile without changing any of these decisions. */
        private long slack = Amounts.MAX;

        Plan(Account account, @Nullable Long lastKnown) {
            this.account = account;
            unabsorbed = Figures.unabsorbed(account);
            reserved = account.reservedAt(time.nowMillis());
            used = Math.max(account.used(), lastKnown == null ? 0 : lastKnown + unabsorbed);
        }

        Runnable decide(Draw draw) {
            Terms terms = draw.terms();
            long grace = account.balance().graceEndsAtMillis();
            long remainder = terms.bound(grace, time.nowMillis()) - used - reserved;
            long room = (terms.isEnforced() ? Math.min(remainder, terms.allowance() - unabsorbed) : remainder) - drawn;
            if (draw.amount() > Math.max(0, room)) {
                Outage full = Outage.lasting("Redis is down, and " + terms.subject() + " has had all the "
                        + terms.resource().name() + " that can be allowed without it");
                return () -> draw.answer().completeExceptionally(full);
            }
            if (draw.counts()) {
                drawn += draw.amount();
                slack = draw.amount() > 0 ? Math.min(slack, room - draw.amount()) : slack;
            }
            var balance = new Balance(Math.max(0, used + drawn), reserved, grace);
            return () -> draw.answer().complete(balance);
        }

        /** Sent once: a second copy would draw again. */
        Update update(Terms terms) {
            return Figures.drawing(Account.touch(account.key(), time.nowMillis()), account, drawn, slack)
                    .setIfAbsent(Account.WINDOW_END, terms.window().endMillis());
        }
    }
}
