package dev.ration.simulation;

import dev.ration.flow.Ids;
import dev.ration.flow.Steps;
import dev.ration.problem.Outage;
import dev.ration.problem.Problem;
import dev.ration.quota.Decision;
import dev.ration.quota.Demand;
import dev.ration.quota.Event;
import dev.ration.quota.PendingDecision;
import dev.ration.quota.account.AccountKey;
import dev.ration.quota.exact.FirstCharges;
import dev.ration.quota.exact.NewMembers;
import dev.ration.quota.exact.Reservation.Status;
import dev.ration.quota.exact.Reserving;
import dev.ration.quota.exact.Transfers;
import dev.ration.table.Key;
import dev.ration.terms.Chain;
import dev.ration.terms.Credit;
import dev.ration.terms.cache.Cached;
import dev.ration.terms.subject.Subject;
import io.smallrye.mutiny.Uni;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** What the product's users do: each call is repeated until it has an answer, and is sometimes sent twice at once. */
final class Callers {
    private static final int MOST_TRIES = 1000;

    private final World world;
    private final Scenario scenario;
    private final Auditor auditor;
    private final Supplier<Node> anyNode;
    private final List<Runnable> verdicts = new ArrayList<>();
    private int started;

    Callers(World world, Scenario scenario, Auditor auditor, Supplier<Node> anyNode) {
        this.world = world;
        this.scenario = scenario;
        this.auditor = auditor;
        this.anyNode = anyNode;
    }

    void startOne() {
        String id = "id" + started++;
        if (!scenario.credits().isEmpty()) {
            spend(id);
            return;
        }
        Subject subject = world.chance(0.85) ? world.pick(Scenario.USERS) : world.pick(Scenario.SUBJECTS);
        List<String> resources = world.chance(0.8)
                ? List.of("bytes")
                : world.pick(List.of(Scenario.RESOURCES, List.of("files", "bytes")));
        var demand = new Demand(
                subject,
                resources.stream()
                        .map(resource -> new Demand.Line(resource, world.random.nextLong(13)))
                        .toList());
        switch (world.random.nextInt(scenario.strict() ? 10 : 15)) {
            case 0, 1, 2, 3, 4 -> upload(id, demand);
            case 5 -> consume(id, demand);
            case 6, 7 -> free(id, demand);
            case 8, 9 -> transfer(Auditor.TRANSFER + id, demand);
            case 10 -> events(id, subject, "bytes");
            case 11 -> correct(subject, "bytes");
            case 12 -> importTwo();
            default -> move();
        }
    }

    private void spend(String id) {
        Subject subject = world.pick(
                List.of(Scenario.USERS.get(0), Scenario.USERS.get(0), Scenario.USERS.get(1), Scenario.NORTH));
        Demand demand = Demand.of(subject, Scenario.TOKENS, world.random.nextLong(13));
        switch (scenario.orderly() ? 4 : world.random.nextInt(scenario.strict() ? 10 : 12)) {
            case 0, 1, 2, 3 -> upload(id, demand);
            case 4, 5 -> consume(id, demand);
            case 6, 7, 8 -> {
                consume("before" + id, demand);
                sometimes(
                        1,
                        () -> List.of(id, "also" + id)
                                .subList(0, world.random.nextInt(1, 3))
                                .forEach(key ->
                                        free(key, Demand.of(subject, Scenario.TOKENS, world.random.nextLong(9)))));
            }
            case 9 -> {
                Credit credit = world.pick(scenario.credits());
                call(
                        "void " + credit.id(),
                        node -> node.ledger.credits().close(AccountKey.of(credit), Map.of()),
                        done -> auditor.credits.voided(credit));
            }
            case 10 -> events(id, subject, Scenario.TOKENS);
            default -> correct(subject, Scenario.TOKENS);
        }
    }

    private void free(String key, Demand demand) {
        call(
                "free " + key,
                node -> demand.chains(node.termsCache, Cached.TO_ALLOW_MILLIS)
                        .chain(chains -> node.ledger.meter().free(demand, chains, key)),
                new Once<>(freed -> auditor.freed(demand)));
    }

    /** Gives the totals that it asks for. Once it is told yes, the reservation holds at least those. */
    private Map<String, Long> grow(
            String id, Demand demand, Map<String, Long> promised, Consumer<Reserving.Outcome> listen) {
        Map<String, Long> totals = new HashMap<>();
        demand.lines().forEach(line -> totals.put(line.resource(), line.amount() + world.random.nextLong(9)));
        sometimes(
                1,
                () -> call(
                        "grow " + id + " to " + totals,
                        node -> node.ledger.reserving().grow(id, totals),
                        outcome -> {
                            listen.accept(outcome);
                            if (outcome instanceof Reserving.Done) {
                                totals.forEach((resource, total) -> promised.merge(resource, total, Math::max));
                            }
                        }));
        return totals;
    }

    /**
     * Reads how each reservation ended, and holds that against what its callers were told. A call that timed out can
     * take effect after its repeat was refused, so only answers that promise something are held to.
     */
    void deliverVerdicts() {
        verdicts.forEach(Runnable::run);
    }

    private void upload(String id, Demand demand) {
        long ttl = world.pick(List.of(40L, 2000L, 30_000L));
        Map<String, Long> amounts = new HashMap<>();
        boolean force = !scenario.strict() && world.chance(0.3);
        demand.lines().stream()
                .filter(line -> world.chance(0.5))
                .forEach(line -> amounts.put(line.resource(), world.random.nextLong(line.amount() + (force ? 9 : 1))));
        List<Map<String, Long>> asked = new ArrayList<>();
        Map<String, Long> promised = new HashMap<>();
        Set<Status> heard = EnumSet.noneOf(Status.class);
        Consumer<Reserving.Outcome> listen = outcome -> heard.add(
                outcome instanceof Reserving.Done done
                        ? done.reservation().status()
                        : outcome instanceof Reserving.Ended ended
                                ? ended.reservation().status()
                                : Status.HELD);
        call("reserve " + id + " " + demand, node -> node.ledger.reserving().reserve(id, demand, ttl), outcome -> {
            if (outcome instanceof Reserving.Refused) {
                return;
            }
            listen.accept(outcome);
            while (asked.size() < 3 && world.chance(0.4)) {
                asked.add(grow(id, demand, promised, listen));
            }
            sometimes(
                    0.7,
                    () -> call("commit " + id, node -> node.ledger.reserving().commit(id, amounts, force), listen));
            sometimes(
                    0.25,
                    () -> call("release " + id, node -> node.ledger.reserving().release(id), listen));
            sometimes(
                    0.2,
                    () -> call(
                            "extend " + id,
                            node -> node.ledger.reserving().extend(id, world.pick(List.of(10L, 20_000L))),
                            listen));
        });
        verdicts.add(() -> anyNode.get()
                .ledger
                .reserving()
                .find(id)
                .subscribe()
                .with(
                        found -> {
                            boolean overruled = force && found.status() == Status.COMMITTED;
                            auditor.check(
                                    heard.stream()
                                            .allMatch(status ->
                                                    status == Status.HELD || status == found.status() || overruled),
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
                                                        || asked.stream()
                                                                .anyMatch(totals -> totals.get(resource) == held)),
                                        () -> id + " should hold one of " + asked + " and at least " + promised + ": "
                                                + found);
                                charged.add(new Demand.Line(resource, amounts.getOrDefault(resource, held)));
                            }
                            if (found.status() == Status.COMMITTED) {
                                auditor.charged(demand.subject(), charged);
                            }
                        },
                        unknown -> auditor.check(heard.isEmpty(), () -> id + " was " + heard + " and is gone")));
    }

    private void consume(String key, Demand demand) {
        var allowed = new AtomicBoolean();
        call(
                "consume " + key + " " + demand,
                node -> demand.chains(node.termsCache, Cached.TO_ALLOW_MILLIS).chain(chains -> {
                    var entry = new PendingDecision(demand, key);
                    entry.govern(chains);
                    return node.ledger.meter().consume(List.of(entry)).chain(entry::outcome);
                }),
                decision -> allowed.compareAndSet(false, decision instanceof Decision.Allowed));
        verdicts.add(() -> anyNode.get()
                .table
                .get(Key.alone(
                        "reservation#" + Ids.hash("consume", demand.subject().name(), key)))
                .subscribe()
                .with(record -> {
                    auditor.check(record.has("status") || !allowed.get(), () -> key + " was allowed and has no record");
                    auditor.charged(demand.subject(), record.has("status") ? demand.lines() : List.of());
                }));
    }

    /** A consume goes first, or most senders would have nothing to give. */
    private void transfer(String key, Demand demand) {
        Subject to = world.pick(Scenario.SUBJECTS.stream()
                .filter(other -> !other.equals(demand.subject()))
                .toList());
        var done = new AtomicBoolean();
        consume("before" + key, demand);
        sometimes(
                1,
                () -> call(
                        "transfer " + key + " " + demand + " to " + to,
                        node -> node.ledger.transfers().transfer(demand, to, key),
                        outcome -> {
                            if (outcome instanceof Transfers.Refused refused) {
                                auditor.refusedTransfer(
                                        demand.subject(),
                                        refused.decision().standing().terms().subject());
                            } else {
                                done.set(true);
                            }
                        }));
        verdicts.add(() -> anyNode.get()
                .table
                .get(Key.alone(
                        "reservation#" + Ids.hash("transfer", demand.subject().name(), key)))
                .subscribe()
                .with(record -> {
                    auditor.check(record.has("status") || !done.get(), () -> key + " was done and has no record");
                    if (record.has("status")) {
                        auditor.charged(demand.subject(), demand.negated().lines());
                        auditor.charged(to, demand.lines());
                    }
                }));
    }

    /** Two deliveries that overlap. */
    private void events(String id, Subject subject, String resource) {
        List<Event> events = IntStream.range(0, 3)
                .mapToObj(i -> new Event(id + "." + i, subject, resource, i + 1, world.nowMillis()))
                .toList();
        auditor.charged(subject, List.of(new Demand.Line(resource, 6)));
        for (List<Event> batch : List.of(events.subList(0, 2), events.subList(1, 3))) {
            call(
                    "events " + id,
                    node -> chain(node, subject, resource)
                            .chain(chain -> node.ledger.meter().record(chain, batch)),
                    outcomes -> {});
        }
    }

    private void correct(Subject subject, String resource) {
        long used = world.random.nextLong(30);
        call(
                "correct " + subject + " to " + used,
                node -> chain(node, subject, resource)
                        .chain(chain -> node.ledger.meter().correct(chain, used, false)),
                done -> {});
    }

    /** Neither has a profile at first, and others may charge or move them at any moment. */
    private void importTwo() {
        List<Subject> both = List.of(Scenario.USERS.get(2), Scenario.NEWCOMER);
        Subject parent = world.pick(List.of(Scenario.TEAM, Scenario.SOUTH));
        List<NewMembers.Member> members = both.stream()
                .map(subject -> new NewMembers.Member(subject, Map.of()))
                .toList();
        call(
                "import under " + parent,
                node -> node.ledger
                        .newMembers()
                        .add(parent, members)
                        .chain(() -> Steps.all(
                                both,
                                subject -> node.termsCache
                                        .governing(subject, "bytes", Cached.TO_ALLOW_MILLIS)
                                        .map(chain -> new FirstCharges.First(chain, 7))))
                        .chain(node.ledger.firstCharges()::charge),
                done -> {});
    }

    private void move() {
        Subject subject = world.pick(List.of(
                Scenario.USERS.get(0), Scenario.USERS.get(1), Scenario.USERS.get(2), Scenario.TEAM, Scenario.NORTH));
        Subject parent = world.chance(0.15) ? null : world.pick(List.of(Scenario.TEAM, Scenario.NORTH, Scenario.SOUTH));
        call("move " + subject + " to " + parent, node -> node.ledger.moves().move(subject, parent), done -> {});
    }

    private static Uni<Chain> chain(Node node, Subject subject, String resource) {
        return node.termsCache.governing(subject, resource, Cached.TO_ALLOW_MILLIS);
    }

    private void sometimes(double probability, Runnable action) {
        if (world.chance(probability)) {
            world.after(world.random.nextLong(world.pick(List.of(20L, 3000L))), action);
        }
    }

    private <T> void call(String name, Function<Node, Uni<T>> request, Consumer<T> onAnswer) {
        var first = new Once<T>(onAnswer);
        send(name, request, first, 1);
        sometimes(0.3, () -> send(name, request, name.startsWith("reserve") ? first : onAnswer, 1));
    }

    private <T> void send(String name, Function<Node, Uni<T>> request, Consumer<T> onAnswer, int tries) {
        auditor.check(tries <= MOST_TRIES, () -> name + " never gets an answer");
        if (tries > MOST_TRIES) {
            return;
        }
        Node node = anyNode.get();
        var end = new Once<Runnable>(Runnable::run);
        Runnable again = () -> world.after(
                world.random.nextLong(world.pick(List.of(30L, 2000L))), () -> send(name, request, onAnswer, tries + 1));
        world.trace(() -> "> " + name);
        node.onCrash(() -> end.accept(again));
        Uni.createFrom()
                .<T>deferred(() -> request.apply(node))
                .subscribe()
                .with(
                        answer -> end.accept(() -> {
                            world.trace(() -> "< " + name + ": "
                                    + (answer == null
                                            ? "done"
                                            : answer.getClass().getSimpleName()));
                            onAnswer.accept(answer);
                        }),
                        failure -> end.accept(() -> {
                            world.trace(() -> "< " + name + ": " + failure);
                            String code = failure instanceof Problem problem
                                    ? problem.code().keyword()
                                    : "";
                            if (failure instanceof Outage || code.equals("in-progress")) {
                                again.run();
                            } else {
                                auditor.check(
                                        Set.of("holds-open", "cycle", "invalid", "below-descendants", "exceeds-usage")
                                                .contains(code),
                                        () -> name + " failed: " + failure + Arrays.toString(failure.getStackTrace()));
                            }
                        }));
    }

    private static final class Once<T> implements Consumer<T> {
        private final Consumer<T> action;
        private boolean done;

        Once(Consumer<T> action) {
            this.action = action;
        }

        @Override
        public void accept(T value) {
            if (!done) {
                done = true;
                action.accept(value);
            }
        }
    }
}
