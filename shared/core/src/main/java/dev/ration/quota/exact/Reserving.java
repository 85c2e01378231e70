package dev.ration.quota.exact;

import dev.ration.flow.Ids;
import dev.ration.flow.Lists;
import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.problem.Code;
import dev.ration.problem.Problem;
import dev.ration.quota.Decision;
import dev.ration.quota.Demand;
import dev.ration.quota.account.Account;
import dev.ration.quota.account.Accounts;
import dev.ration.quota.exact.AttemptHolds.Kind;
import dev.ration.quota.exact.Reservation.Status;
import dev.ration.table.Item;
import dev.ration.terms.Chain;
import dev.ration.terms.TermsCache;
import dev.ration.terms.cache.Cached;
import dev.ration.value.Names;
import io.smallrye.mutiny.Uni;
import java.util.List;
import java.util.Map;
import java.util.random.RandomGenerator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A reservation's life: reserve, then commit, release or extend. Each call may be repeated. */
public record Reserving(
        TermsCache termsCache,
        Accounts accounts,
        Reservations reservations,
        Protocol protocol,
        Growth growth,
        ExactDecisions decisions,
        Time time,
        RandomGenerator random) {
    public static final long LONGEST_TTL_MILLIS = 7 * Time.DAY;

    /** Each further try follows another change to the same reservation. */
    private static final int TRIES = 20;

    public sealed interface Outcome {}

    /** The reservation is in the state asked for. {@code repeat} marks a reserve that had been made before. */
    public record Done(Reservation reservation, Decision.Allowed decision, boolean repeat) implements Outcome {}

    public record Refused(Decision.Refused decision) implements Outcome {}

    /** It had already ended in another way. */
    public record Ended(Reservation reservation) implements Outcome {}

    /** A commit asked for more of a resource than was reserved. The hold stays. */
    public record Exceeded(Demand.Line reserved) implements Outcome {}

    /** For a caller to whom a reservation with any other resource does not exist. */
    public Reserving within(Names resources) {
        return resources.includesAll()
                ? this
                : new Reserving(
                        termsCache,
                        accounts,
                        reservations.within(resources),
                        protocol,
                        growth,
                        decisions,
                        time,
                        random);
    }

    public Uni<Outcome> reserve(@Nullable String id, Demand demand, long ttlMillis) {
        Reservation draft = Reservation.held(id != null ? id : Ids.draw(random), demand, ttlMillis, time.nowMillis());
        return protocol.exactChains(demand)
                .chain(chains -> protocol.run(draft, Kind.RESERVE, id != null, chains))
                .chain(outcome -> {
                    if (outcome instanceof Protocol.Refused refused) {
                        return decisions.refusal(demand, refused).map(Refused::new);
                    }
                    Protocol.Written written = Protocol.matching(draft, outcome);
                    return (written.repeat() ? current(written.reservation()) : Steps.just(written.reservation()))
                            .chain(reservation ->
                                    reservation.status() == Status.HELD || reservation.status() == Status.COMMITTED
                                            ? decisions
                                                    .granted(written)
                                                    .map(decision -> new Done(reservation, decision, written.repeat()))
                                            : Steps.just(new Ended(reservation)));
                });
    }

    /** {@code amounts} is by resource, with the empty name for a reservation's only one. */
    public Uni<Outcome> commit(String id, Map<String, Long> amounts, boolean force) {
        return commit(id, amounts, force, 1);
    }

    private Uni<Outcome> commit(String id, Map<String, Long> amounts, boolean force, int tries) {
        return reservations
                .commit(Reservation.hash(id), amounts)
                .map(record -> found(id, record))
                .chain(reservation -> {
                    mustName(reservation, amounts);
                    if (reservation.status() == Status.COMMITTED) {
                        return committed(reservation, amounts);
                    }
                    if (force) {
                        return force(reservation, amounts, tries);
                    }
                    return current(reservation).chain(now -> switch (now.status()) {
                        case COMMITTED -> committed(now, amounts);
                        case HELD -> exceeded(now, amounts);
                        default -> reservations.settle(now).replaceWith(new Ended(now));
                    });
                });
    }

    public Uni<Outcome> release(String id) {
        return reservations
                .release(Reservation.hash(id))
                .chain(record -> current(found(id, record)))
                .chain(reservation -> switch (reservation.status()) {
                    case COMMITTED -> reservations.settle(reservation).replaceWith(new Ended(reservation));
                    case HELD -> Steps.fail(changedMeanwhile());
                    default -> reservations.settle(reservation).chain(settled -> done(reservation, settled));
                });
    }

    public Uni<Outcome> extend(String id, long ttlMillis) {
        long deadline = time.nowMillis() + ttlMillis;
        return reservations
                .extend(Reservation.hash(id), deadline)
                .chain(record -> current(found(id, record)))
                .chain(reservation -> {
                    if (reservation.status() != Status.HELD) {
                        return Steps.just(new Ended(reservation));
                    }
                    return Steps.each(reservation.holds(), hold -> accounts.retime(hold, reservation.deadlineMillis()))
                            .chain(() -> done(reservation, List.of()));
                });
    }

    /** Raises the hold to these totals, as {@link #commit} names them, or leaves it as it was. */
    public Uni<Outcome> grow(String id, Map<String, Long> amounts) {
        return grow(id, amounts, 1);
    }

    private Uni<Outcome> grow(String id, Map<String, Long> amounts, int tries) {
        return find(id).chain(held -> {
            mustName(held, amounts);
            if (held.status() != Status.HELD) {
                return Steps.just(new Ended(held));
            }
            var more = new Demand(held.demand().subject(), Growth.added(held, amounts));
            if (more.lines().stream().allMatch(line -> line.amount() == 0)) {
                return done(held, List.of());
            }
            return chains(held)
                    .chain(chains -> growth.extend(held, amounts, chains))
                    .chain(outcome -> {
                        if (outcome instanceof Protocol.Refused refused) {
                            return decisions.refusal(more, refused).map(Refused::new);
                        }
                        if (outcome instanceof Protocol.Written written) {
                            return decisions
                                    .granted(written)
                                    .map(decision -> new Done(written.reservation(), decision, false));
                        }
                        return tries < TRIES ? grow(id, amounts, tries + 1) : Steps.fail(changedMeanwhile());
                    });
        });
    }

    public Uni<Reservation> find(String id) {
        return reservations.get(Reservation.hash(id)).chain(record -> current(found(id, record)));
    }

    /** Expires an overdue reservation before saying so, or a process with a slower clock could still commit it. */
    private Uni<Reservation> current(Reservation reservation) {
        if (reservation.statusAt(time.nowMillis()) == reservation.status()) {
            return Steps.just(reservation);
        }
        return reservations
                .expire(reservation.hash())
                .map(record -> found(reservation.id(), record))
                .call(now -> now.status() == Status.HELD ? Steps.done() : reservations.settle(now));
    }

    private Uni<Outcome> committed(Reservation reservation, Map<String, Long> amounts) {
        return reservations.settle(reservation).chain(settled -> matched(reservation, amounts, settled));
    }

    private Uni<Outcome> matched(Reservation reservation, Map<String, Long> amounts, List<Account> settled) {
        if (!reservation.lines().equals(reservation.linesFor(amounts))) {
            String charged = reservation.lines().stream()
                    .map(line -> line.amount() + " of " + line.resource())
                    .collect(Collectors.joining(", "));
            return Steps.fail(new Problem(
                    Code.ID_REUSED, "The reservation was already committed with another amount: " + charged));
        }
        return done(reservation, settled);
    }

    private static Uni<Outcome> exceeded(Reservation held, Map<String, Long> amounts) {
        List<Demand.Line> asked = held.linesFor(amounts);
        return IntStream.range(0, asked.size())
                .filter(i -> asked.get(i).amount() > held.lines().get(i).amount())
                .mapToObj(i -> Steps.<Outcome>just(new Exceeded(held.lines().get(i))))
                .findFirst()
                .orElseGet(() -> Steps.fail(changedMeanwhile()));
    }

    private Uni<Outcome> force(Reservation reservation, Map<String, Long> amounts, int tries) {
        return chains(reservation)
                .chain(chains -> growth.force(reservation, amounts, chains))
                .chain(outcome -> {
                    if (outcome instanceof Protocol.Overtaken) {
                        return tries < TRIES
                                ? commit(reservation.id(), amounts, true, tries + 1)
                                : Steps.fail(changedMeanwhile());
                    }
                    return matched(Protocol.charged(outcome).reservation(), amounts, List.of());
                });
    }

    private Uni<Outcome> done(Reservation reservation, List<Account> seen) {
        return chains(reservation)
                .chain(chains -> decisions.granted(chains, seen))
                .map(decision -> new Done(reservation, decision, false));
    }

    private Uni<List<Chain>> chains(Reservation reservation) {
        Demand demand = reservation.demand();
        return Steps.all(
                demand.lines(),
                line -> termsCache.chain(
                        demand.subject(), line.resource(), reservation.atMillis(), Cached.TO_ALLOW_MILLIS));
    }

    private static void mustName(Reservation reservation, Map<String, Long> amounts) {
        List<String> resources = Lists.map(reservation.lines(), Demand.Line::resource);
        for (String resource : amounts.keySet()) {
            if (resource.isEmpty() ? resources.size() > 1 : !resources.contains(resource)) {
                String detail =
                        "the reservation is for " + String.join(", ", resources) + "; name its resources in items";
                throw new Problem(Code.NOT_RESERVED, detail).at(resource.isEmpty() ? "amount" : "items");
            }
        }
    }

    private static Reservation found(String id, Item record) {
        return Reservation.read(record)
                .orElseThrow(() -> new Problem(Code.NO_RESERVATION, "There is no reservation " + Problem.quote(id)));
    }

    /** The write failed and the read after it shows no reason: a reserve or an extend landed between the two. */
    private static Problem changedMeanwhile() {
        return new Problem(Code.IN_PROGRESS, "The reservation changed during this request; repeat it");
    }
}
