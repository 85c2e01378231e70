package dev.ration.quota.exact;

import dev.ration.flow.Lists;
import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.problem.Code;
import dev.ration.problem.Problem;
import dev.ration.quota.Demand;
import dev.ration.quota.account.AccountKey;
import dev.ration.quota.account.Hold;
import dev.ration.quota.exact.AttemptHolds.Kind;
import dev.ration.quota.exact.Protocol.Basis;
import dev.ration.quota.exact.Protocol.Outcome;
import dev.ration.quota.exact.Reservation.Status;
import dev.ration.terms.Chain;
import io.smallrye.mutiny.Uni;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Takes a reservation past what it holds: for an extend, or for a forced commit.
 *
 * <p>A growth is one more attempt. It holds the difference, and one write to the reservation makes that count. The same
 * write names the holds that are to become one, so that however often a reservation grows, it has one on each account.
 */
record Growth(Protocol protocol, Reservations reservations, Time time) {
    /** What an extend to these amounts would add, for each line. */
    static List<Demand.Line> added(Reservation held, Map<String, Long> amounts) {
        return added(held, draft(held, amounts, Status.HELD));
    }

    static List<Demand.Line> added(Reservation held, Reservation draft) {
        List<Demand.Line> before = held.demand().lines();
        return IntStream.range(0, before.size())
                .mapToObj(i -> new Demand.Line(
                        before.get(i).resource(),
                        draft.demand().lines().get(i).amount() - before.get(i).amount()))
                .toList();
    }

    Uni<Outcome> extend(Reservation held, Map<String, Long> amounts, List<Chain> chains) {
        chains.forEach(chain -> Protocol.mustBeExact(chain.resource()));
        // The reserve may have been made by a process that knew of a move which this one's cache does not show.
        return (isOn(held, chains) ? Steps.just(chains) : protocol.reread(chains, 0))
                .chain(current -> isOn(held, current)
                        ? grow(held, draft(held, amounts, Status.HELD), Kind.GROWTH, current)
                        : conflictUnlessEnded(held));
    }

    /** The terms may have changed only after the reservation ended, which is then the answer. */
    private Uni<Outcome> conflictUnlessEnded(Reservation held) {
        return reservations.get(held.hash()).map(record -> {
            if (Reservation.read(record)
                    .filter(now -> now.statusAt(time.nowMillis()) == Status.HELD)
                    .isEmpty()) {
                return new Protocol.Overtaken();
            }
            throw new Problem(
                    Code.RESOURCE_CONFLICT,
                    "The resource's window or the subject's parent has changed since the reserve, so the hold cannot grow: make another reservation");
        });
    }

    /**
     * With no credits, new holds for the full amount take over in one write. With credits the first holds would be in
     * their way, so a reservation that is alive grows by what is missing, and any other is settled first.
     */
    Uni<Outcome> force(Reservation reservation, Map<String, Long> amounts, List<Chain> chains) {
        Predicate<List<Chain>> noCredits = each -> each.stream().noneMatch(Chain::hasCredits);
        if (noCredits.test(chains)
                && reservation.holds().stream().noneMatch(hold -> hold.account().isCredit())) {
            return reservations
                    .finishGrowth(reservation)
                    .chain(() -> takeOver(new Basis(reservation, noCredits), amounts, chains));
        }
        if (reservation.status() != Status.HELD) {
            return reservations
                    .settle(reservation)
                    .chain(() -> takeOver(new Basis(reservation, each -> true), amounts, chains));
        }
        if (reservation.statusAt(time.nowMillis()) == Status.EXPIRED) {
            return reservations.expire(reservation.hash()).replaceWith(new Protocol.Overtaken());
        }
        return isOn(reservation, chains)
                ? grow(reservation, draft(reservation, amounts, Status.COMMITTED), Kind.FORCED_GROWTH, chains)
                : reservations.release(reservation.hash()).replaceWith(new Protocol.Overtaken());
    }

    /** The reservation once the holds of a growth count. */
    static Reservation joined(Reservation held, Reservation draft, List<Hold> added) {
        List<Hold> holds = new ArrayList<>(held.holds());
        List<Hold> replaced = new ArrayList<>();
        for (Hold more : added) {
            int place = IntStream.range(0, held.holds().size())
                    .filter(i -> holds.get(i).account().equals(more.account()))
                    .findFirst()
                    .orElse(-1);
            if (place < 0) {
                holds.add(more);
                continue;
            }
            replaced.addAll(List.of(holds.get(place), more));
            holds.set(place, holds.get(place).plus(more));
        }
        return draft.with(draft.demand(), draft.status(), draft.charges(), holds, draft.growths(), replaced);
    }

    private Uni<Outcome> grow(Reservation held, Reservation draft, Kind kind, List<Chain> chains) {
        return reservations
                .finishGrowth(held)
                .chain(() -> protocol.run(draft, kind, new Basis(held, each -> isOn(held, each)), chains));
    }

    /** The first holds then belong to a token that lost. */
    private Uni<Outcome> takeOver(Basis basis, Map<String, Long> amounts, List<Chain> chains) {
        Reservation first = basis.reservation();
        Reservation draft = first.with(
                first.demand(), Status.COMMITTED, charges(first, amounts), List.of(), first.growths(), List.of());
        return protocol.run(draft, Kind.FORCED_COMMIT, basis, chains)
                .call(outcome -> outcome instanceof Protocol.Written written
                                && !written.reservation().token().equals(first.token())
                        ? reservations.drop(first.holds())
                        : Steps.done());
    }

    /** No line is ever lowered, so a repeat that comes late changes nothing. */
    private static Reservation draft(Reservation held, Map<String, Long> amounts, Status status) {
        Map<String, Long> asked = charges(held, amounts);
        List<Demand.Line> totals = Lists.map(
                held.demand().lines(),
                line -> new Demand.Line(
                        line.resource(), Math.max(line.amount(), asked.getOrDefault(line.resource(), 0L))));
        return held.with(
                new Demand(held.demand().subject(), totals),
                status,
                status == Status.COMMITTED ? asked : Map.of(),
                List.of(),
                held.growths() + 1,
                List.of());
    }

    private static Map<String, Long> charges(Reservation reservation, Map<String, Long> amounts) {
        return reservation.linesFor(amounts).stream()
                .collect(Collectors.toMap(Demand.Line::resource, Demand.Line::amount));
    }

    /** Whether the chains lead to the accounts that the reservation holds. A line of 0 holds none. */
    private static boolean isOn(Reservation held, List<Chain> chains) {
        return chains.stream().allMatch(chain -> {
            Set<AccountKey> accounts = held.holds().stream()
                    .map(Hold::account)
                    .filter(account -> !account.isCredit()
                            && account.resource().equals(chain.resource().name()))
                    .collect(Collectors.toSet());
            return accounts.isEmpty()
                    || accounts.equals(
                            chain.terms().stream().map(AccountKey::of).collect(Collectors.toSet()));
        });
    }
}
