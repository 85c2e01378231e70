package dev.ration.simulation;

import dev.ration.quota.Demand;
import dev.ration.quota.exact.Reservation;
import dev.ration.quota.exact.Reservation.Status;
import dev.ration.quota.exact.Reserving;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** One reservation, which may be grown, extended, committed and released in any order. */
final class Upload {
    private final World world;
    private final Scenario scenario;
    private final Auditor auditor;
    private final Calls calls;
    private final String id;
    private final Demand demand;
    private final Map<String, Long> amounts = new HashMap<>();
    private final List<Map<String, Long>> asked = new ArrayList<>();
    private final Map<String, Long> promised = new HashMap<>();
    private final Set<Status> heard = EnumSet.noneOf(Status.class);
    private boolean force;

    Upload(World world, Scenario scenario, Auditor auditor, Calls calls, String id, Demand demand) {
        this.world = world;
        this.scenario = scenario;
        this.auditor = auditor;
        this.calls = calls;
        this.id = id;
        this.demand = demand;
    }

    void start() {
        long ttl = world.pick(List.of(40L, 2000L, 30_000L));
        force = !scenario.strict() && world.chance(0.3);
        demand.lines().stream()
                .filter(line -> world.chance(0.5))
                .forEach(line -> amounts.put(line.resource(), world.random.nextLong(line.amount() + (force ? 9 : 1))));
        calls.call(
                "reserve " + id + " " + demand, node -> node.ledger.reserving().reserve(id, demand, ttl), outcome -> {
                    if (outcome instanceof Reserving.Refused) {
                        return;
                    }
                    hear(outcome);
                    while (asked.size() < 3 && world.chance(0.4)) {
                        asked.add(grow());
                    }
                    calls.sometimes(
                            0.7,
                            () -> calls.call(
                                    "commit " + id,
                                    node -> node.ledger.reserving().commit(id, amounts, force),
                                    this::hear));
                    calls.sometimes(
                            0.25,
                            () -> calls.call(
                                    "release " + id,
                                    node -> node.ledger.reserving().release(id),
                                    this::hear));
                    calls.sometimes(
                            0.2,
                            () -> calls.call(
                                    "extend " + id,
                                    node -> node.ledger.reserving().extend(id, world.pick(List.of(10L, 20_000L))),
                                    this::hear));
                });
    }

    /** For when all is at rest. */
    void deliverVerdict(Node node) {
        node.ledger
                .reserving()
                .find(id)
                .subscribe()
                .with(
                        this::judge,
                        unknown -> auditor.check(heard.isEmpty(), () -> id + " was " + heard + " and is gone"));
    }

    /** Gives the totals that it asks for. Once it is told yes, the reservation holds at least those. */
    private Map<String, Long> grow() {
        Map<String, Long> totals = new HashMap<>();
        demand.lines().forEach(line -> totals.put(line.resource(), line.amount() + world.random.nextLong(9)));
        calls.sometimes(
                1,
                () -> calls.call(
                        "grow " + id + " to " + totals,
                        node -> node.ledger.reserving().grow(id, totals),
                        outcome -> {
                            hear(outcome);
                            if (outcome instanceof Reserving.Done) {
                                totals.forEach((resource, total) -> promised.merge(resource, total, Math::max));
                            }
                        }));
        return totals;
    }

    private void hear(Reserving.Outcome outcome) {
        heard.add(
                outcome instanceof Reserving.Done done
                        ? done.reservation().status()
                        : outcome instanceof Reserving.Ended ended
                                ? ended.reservation().status()
                                : Status.HELD);
    }

    private void judge(Reservation found) {
        boolean overruled = force && found.status() == Status.COMMITTED;
        auditor.check(
                heard.stream().allMatch(status -> status == Status.HELD || status == found.status() || overruled),
                () -> id + " was " + heard + " and ended " + found);
        auditor.check(found.status() != Status.HELD, () -> id + " is held for ever");
        auditor.check(
                found.status() != Status.COMMITTED || heard.contains(Status.COMMITTED) || !force,
                () -> id + " was forced unasked");
        List<Demand.Line> charged = new ArrayList<>();
        for (int i = 0; i < demand.lines().size(); i++) {
            String resource = demand.lines().get(i).resource();
            long first = demand.lines().get(i).amount();
            long held = found.demand().lines().get(i).amount();
            auditor.check(
                    held >= promised.getOrDefault(resource, first)
                            && (held == first
                                    || (force && held == amounts.getOrDefault(resource, 0L))
                                    || asked.stream().anyMatch(totals -> totals.get(resource) == held)),
                    () -> id + " should hold one of " + asked + " and at least " + promised + ": " + found);
            charged.add(new Demand.Line(resource, amounts.getOrDefault(resource, held)));
        }
        if (found.status() == Status.COMMITTED) {
            auditor.charged(demand.subject(), charged);
        }
    }
}
