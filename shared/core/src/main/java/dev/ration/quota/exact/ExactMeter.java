package dev.ration.quota.exact;

import dev.ration.flow.Ids;
import dev.ration.flow.Lists;
import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.quota.Charge;
import dev.ration.quota.Decision;
import dev.ration.quota.Demand;
import dev.ration.quota.Event;
import dev.ration.quota.LevelMeter;
import dev.ration.quota.Standing;
import dev.ration.quota.account.Account;
import dev.ration.quota.account.AccountKey;
import dev.ration.quota.account.Accounts;
import dev.ration.quota.account.Hold;
import dev.ration.quota.exact.AttemptHolds.Kind;
import dev.ration.terms.Chain;
import dev.ration.terms.Terms;
import dev.ration.terms.cache.Cached;
import dev.ration.terms.subject.Subject;
import io.smallrye.mutiny.Uni;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import java.util.random.RandomGenerator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Counts exact resources on the ledger. */
record ExactMeter(
        Accounts accounts,
        Reservations reservations,
        Protocol protocol,
        ExactDecisions decisions,
        EventBatches events,
        Adjustments adjustments,
        Time time,
        RandomGenerator random)
        implements LevelMeter {
    private static final String CONSUME = "consume";
    private static final int RESOLVED_AT_ONCE = 1000;

    @Override
    public Uni<Void> decide(List<Charge> charges) {
        return charges.get(0).kind() == Charge.Kind.SPEND
                ? consume(charges)
                : Steps.each(
                        charges,
                        charge -> charge.attempt(() -> check(charge.demand(), charge.chains(), List.of())
                                .invoke(charge::answer)));
    }

    @Override
    public Uni<Function<List<Chain>, Uni<Decision>>> beginCheck(Demand demand) {
        return Steps.all(demand.lines(), line -> accounts.glance(AccountKey.level(demand.subject(), line.resource())))
                .map(own -> chains -> check(demand, chains, own));
    }

    /** A yes takes one read for each account. A no is checked against newer terms, with overdue holds out of the way. */
    private Uni<Decision> check(Demand demand, List<Chain> chains, List<Account> read) {
        List<Account> seen = new CopyOnWriteArrayList<>(read);
        return decisions
                .judge(demand, chains, read, key -> accounts.glance(key).invoke(seen::add))
                .chain(decision -> {
                    if (decision instanceof Decision.Allowed) {
                        return Steps.just(decision);
                    }
                    List<Account> certain = Lists.filter(
                            seen,
                            account -> !account.isBusy() && overdue(account).isEmpty());
                    return protocol.reread(chains, Cached.TO_REFUSE_MILLIS)
                            .chain(current -> decisions.judge(demand, current, certain, this::tidied));
                });
    }

    /** Charges under one topmost ancestor go one after another, if order is asked for. No others can bear on each other. */
    private Uni<Void> consume(List<Charge> charges) {
        return Steps.each(
                List.copyOf(charges.stream()
                        .collect(Collectors.groupingBy(charge -> charge.isInOrder() ? topmost(charge) : charge))
                        .values()),
                related -> Steps.inTurn(
                        related,
                        charge ->
                                charge.attempt(() -> consume(charge.demand(), charge.chains(), charge.idempotencyKey())
                                        .invoke(charge::answer))));
    }

    private static Subject topmost(Charge charge) {
        List<Terms> terms = charge.chains().get(0).terms();
        return terms.get(terms.size() - 1).subject();
    }

    private Uni<Decision> consume(Demand demand, List<Chain> chains, @Nullable String idempotencyKey) {
        String id = idempotencyKey != null ? idempotencyKey : Ids.draw(random);
        Reservation draft = Reservation.committed(CONSUME, id, demand);
        return protocol.run(draft, Kind.CONSUME, idempotencyKey != null, chains).chain(outcome -> {
            if (outcome instanceof Protocol.Refused refused) {
                return decisions.refusal(demand, refused);
            }
            Protocol.Written written = Protocol.matching(draft, outcome);
            return decisions.granted(written);
        });
    }

    @Override
    public Uni<Boolean> remembers(Demand demand, String idempotencyKey, long barMillis) {
        String hash = Reservation.hash(CONSUME, demand.subject(), idempotencyKey);
        return (barMillis > 0 ? reservations.bar(hash, barMillis) : reservations.get(hash))
                .map(record -> Reservation.read(record).isPresent());
    }

    @Override
    public Uni<List<Standing>> standings(Chain chain) {
        Demand nothing = Demand.of(chain.subject(), chain.resource().name(), 0);
        return decisions.judge(nothing, List.of(chain), List.of(), this::tidied).map(Decision::standings);
    }

    @Override
    public Uni<List<Event.Outcome>> record(Chain chain, List<Event> batch) {
        return events.record(chain, batch);
    }

    @Override
    public Uni<Void> takeIn(Chain chain, long amount) {
        return Steps.done();
    }

    @Override
    public Uni<List<Standing>> free(Demand demand, List<Chain> chains, @Nullable String idempotencyKey) {
        return adjustments.free(demand, chains, idempotencyKey);
    }

    @Override
    public Uni<Void> correct(Chain chain, long used, boolean silent) {
        return adjustments.correct(chain, used, silent, this::tidied);
    }

    private Uni<Account> tidied(AccountKey key) {
        return accounts.read(key).chain(account -> {
            List<Hold> overdue = overdue(account);
            return overdue.isEmpty()
                    ? Steps.just(account)
                    : reservations.resolve(overdue).chain(() -> accounts.read(key));
        });
    }

    private List<Hold> overdue(Account account) {
        return account.overdue(time.nowMillis(), RESOLVED_AT_ONCE);
    }
}
