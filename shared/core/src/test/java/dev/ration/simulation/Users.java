package dev.ration.simulation;

import dev.ration.flow.Time;
import dev.ration.problem.Code;
import dev.ration.quota.Charge;
import dev.ration.quota.Decision;
import dev.ration.quota.Demand;
import dev.ration.quota.Event;
import dev.ration.quota.exact.Reserving;
import dev.ration.quota.exact.Transfers;
import dev.ration.terms.subject.Subject;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** What applications do: check, consume, reserve and commit, transfer, and report events. Each call is repeated until answered. */
final class Users {
    private final World world;
    private final Requests requests;
    private final SystemAuditor auditor;
    private final Map<String, Integer> underWay = new HashMap<>();
    private final Set<String> paused = new HashSet<>();
    private int started;

    Users(World world, Requests requests, SystemAuditor auditor) {
        this.world = world;
        this.requests = requests;
        this.auditor = auditor;
    }

    void startOne() {
        start(world.pick(Model.USERS));
    }

    /** Stops a user's charges, and goes on once those under way have ended. */
    void pause(String user, Runnable then) {
        paused.add(user);
        if (underWay.getOrDefault(user, 0) == 0) {
            then.run();
        } else {
            world.after(Time.SECOND, () -> pause(user, then));
        }
    }

    void resume(String user) {
        paused.remove(user);
        IntStream.range(0, 4).forEach(i -> world.after(200L * i, () -> start(user)));
    }

    void checkOften(String user) {
        IntStream.range(0, 3).forEach(i -> start(user));
    }

    /** Enough, in the next minute, to use up most allowances and go on into credits. */
    void spendHeavily(String user, String resource) {
        IntStream.range(0, 8)
                .forEach(i -> world.after(
                        world.random.nextLong(world.pick(List.of(300L, Time.MINUTE))),
                        () -> start(Demand.of(new Subject(user), resource, world.random.nextLong(4, 25)))));
    }

    private void start(String user) {
        start(Demand.of(new Subject(user), world.pick(Model.RESOURCES), world.random.nextLong(1, 10)));
    }

    private void start(Demand demand) {
        String user = demand.subject().name();
        String id = "id" + started++;
        switch (paused.contains(user) ? 0 : world.random.nextInt(12)) {
            case 0, 1 ->
                requests.send(
                        "check " + demand,
                        Set.of(),
                        service -> service.quotas.decide(new Charge(Charge.Kind.LOOK, demand, null)),
                        answer -> auditor.decided(demand, answer.last(), answer.value(), false));
            case 2, 3 -> reserve(id, demand, begin(demand));
            case 4 -> report(id, demand, begin(demand));
            case 5, 6 -> transfer(id, demand.subject());
            default -> consume(id, demand, begin(demand));
        }
    }

    private void consume(String key, Demand demand, Charges.Charge charge) {
        requests.send(
                "consume " + key + " " + demand,
                Set.of(),
                service -> service.quotas.decide(new Charge(Charge.Kind.SPEND, demand, key)),
                answer -> {
                    auditor.decided(demand, answer.last(), answer.value(), true);
                    boolean allowed = answer.value() instanceof Decision.Allowed;
                    if (allowed && answer.last().first()) {
                        charge.place(answer.value().standings());
                    }
                    end(charge, fate(allowed, answer.last()));
                });
    }

    private void reserve(String id, Demand demand, Charges.Charge charge) {
        requests.send(
                "reserve " + id + " " + demand,
                Set.of(Code.NOT_EXACT),
                service -> service.node.ledger.reserving().reserve(id, demand, Time.MINUTE),
                answer -> {
                    if (answer.value() instanceof Reserving.Done done) {
                        auditor.decided(demand, answer.last(), done.decision(), true);
                        if (answer.last().first()) {
                            charge.place(done.decision().standings());
                        }
                        world.after(world.random.nextLong(world.pick(List.of(50L, 20_000L))), () -> commit(id, charge));
                        return;
                    }
                    if (answer.value() instanceof Reserving.Refused refused) {
                        auditor.decided(demand, answer.last(), refused.decision(), true);
                    }
                    end(charge, Charges.Fate.FREE);
                });
    }

    private void transfer(String key, Subject from) {
        var to = new Subject(world.pick(
                Model.USERS.stream().filter(user -> !user.equals(from.name())).toList()));
        if (paused.contains(to.name())) {
            return;
        }
        Demand sent = Demand.of(from, Model.FILES, world.random.nextLong(1, 6));
        var received = new Demand(to, sent.lines());
        List<Charges.Charge> sides = List.of(begin(sent.negated()), begin(received));
        sides.forEach(Charges.Charge::transferred);
        requests.send(
                "transfer " + key + " " + sent + " to " + to,
                Set.of(Code.NOT_A_LEVEL, Code.EXCEEDS_USAGE),
                service -> service.node.ledger.transfers().transfer(sent, to, key),
                answer -> {
                    auditor.transferred(received, answer.last(), answer.value());
                    sides.forEach(side -> end(side, fate(answer.value() instanceof Transfers.Done, answer.last())));
                });
    }

    /** A try that failed can still land after its repeat was refused. */
    private static Charges.Fate fate(boolean allowed, Requests.Try last) {
        return allowed ? Charges.Fate.CHARGED : last.first() ? Charges.Fate.FREE : Charges.Fate.OPEN;
    }

    private void commit(String id, Charges.Charge charge) {
        requests.send(
                "commit " + id,
                Set.of(),
                service -> service.node.ledger.reserving().commit(id, Map.of(), false),
                answer -> end(
                        charge, answer.value() instanceof Reserving.Done ? Charges.Fate.CHARGED : Charges.Fate.FREE));
    }

    /** The event is delivered a second time, by when its resource may be counted in another way. */
    private void report(String id, Demand demand, Charges.Charge charge) {
        var event = new Event(id, demand.subject(), charge.resource, charge.amount, world.nowMillis());
        Consumer<Runnable> deliver = then -> requests.send(
                "event " + id + " " + demand,
                Set.of(),
                service -> service.intake.take(List.of(event)),
                answer -> then.run());
        deliver.accept(() -> world.after(
                world.random.nextLong(20_000), () -> deliver.accept(() -> end(charge, Charges.Fate.CHARGED))));
    }

    private Charges.Charge begin(Demand demand) {
        underWay.merge(demand.subject().name(), 1, Integer::sum);
        return auditor.charges.begin(demand, world.nowMillis());
    }

    private void end(Charges.Charge charge, Charges.Fate fate) {
        underWay.merge(charge.user, -1, Integer::sum);
        charge.end(fate, world.nowMillis());
    }
}
