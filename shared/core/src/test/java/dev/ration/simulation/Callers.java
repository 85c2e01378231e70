package dev.ration.simulation;

import dev.ration.flow.Ids;
import dev.ration.flow.Steps;
import dev.ration.quota.Charge;
import dev.ration.quota.Decision;
import dev.ration.quota.Demand;
import dev.ration.quota.Event;
import dev.ration.quota.account.AccountKey;
import dev.ration.quota.exact.FirstCharges;
import dev.ration.quota.exact.NewMembers;
import dev.ration.quota.exact.Transfers;
import dev.ration.table.Key;
import dev.ration.terms.Chain;
import dev.ration.terms.Credit;
import dev.ration.terms.cache.Cached;
import dev.ration.terms.subject.Subject;
import io.smallrye.mutiny.Uni;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** What the product's users do on the ledger. */
final class Callers {
    private final World world;
    private final Scenario scenario;
    private final Auditor auditor;
    private final Supplier<Node> anyNode;
    private final Calls calls;
    private final List<Runnable> verdicts = new ArrayList<>();
    private int started;

    Callers(World world, Scenario scenario, Auditor auditor, Supplier<Node> anyNode) {
        this.world = world;
        this.scenario = scenario;
        this.auditor = auditor;
        this.anyNode = anyNode;
        this.calls = new Calls(world, auditor, anyNode);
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
        switch (scenario.orderly() ? 4 : world.random.nextInt(scenario.strict() ? 10 : 14)) {
            case 0, 1, 2, 3 -> upload(id, demand);
            case 4, 5 -> consume(id, demand);
            case 6, 7, 8 -> {
                consume("before" + id, demand);
                calls.sometimes(
                        1,
                        () -> List.of(id, "also" + id)
                                .subList(0, world.random.nextInt(1, 3))
                                .forEach(key ->
                                        free(key, Demand.of(subject, Scenario.TOKENS, world.random.nextLong(9)))));
            }
            case 9 -> {
                Credit credit = world.pick(scenario.credits());
                calls.call(
                        "void " + credit.id(),
                        node -> node.ledger.credits().close(AccountKey.of(credit), Map.of()),
                        done -> auditor.credits.voided(credit));
            }
            case 10 -> events(id, subject, Scenario.TOKENS);
            case 11 -> correct(subject, Scenario.TOKENS);
            default -> moveAndRefund(id);
        }
    }

    private void moveAndRefund(String id) {
        consume("before" + id, Demand.of(Scenario.MOVER, Scenario.TOKENS, world.random.nextLong(9)));
        calls.sometimes(1, () -> move(Scenario.MOVER, world.pick(List.of(Scenario.NORTH, Scenario.SOUTH))));
        calls.sometimes(1, () -> free(id, Demand.of(Scenario.MOVER, Scenario.TOKENS, world.random.nextLong(9))));
    }

    private void free(String key, Demand demand) {
        calls.call(
                "free " + key,
                node -> demand.chains(node.termsCache, Cached.TO_ALLOW_MILLIS)
                        .chain(chains -> node.ledger.meter().free(demand, chains, key)),
                new Calls.Once<>(freed -> auditor.freed(demand)));
    }

    /**
     * Reads how each reservation ended, and holds that against what its callers were told. A call that timed out can
     * take effect after its repeat was refused, so only answers that promise something are held to.
     */
    void deliverVerdicts() {
        verdicts.forEach(Runnable::run);
    }

    private void upload(String id, Demand demand) {
        var upload = new Upload(world, scenario, auditor, calls, id, demand);
        upload.start();
        verdicts.add(() -> upload.deliverVerdict(anyNode.get()));
    }

    private void consume(String key, Demand demand) {
        var allowed = new AtomicBoolean();
        calls.call(
                "consume " + key + " " + demand,
                node -> demand.chains(node.termsCache, Cached.TO_ALLOW_MILLIS).chain(chains -> {
                    var entry = new Charge(Charge.Kind.SPEND, demand, key);
                    entry.govern(chains);
                    return node.ledger.meter().decide(List.of(entry)).chain(entry::outcome);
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
        calls.sometimes(
                1,
                () -> calls.call(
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
            calls.call(
                    "events " + id,
                    node -> chain(node, subject, resource)
                            .chain(chain -> node.ledger.meter().record(chain, batch)),
                    outcomes -> {});
        }
    }

    private void correct(Subject subject, String resource) {
        long used = world.random.nextLong(30);
        calls.call(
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
        calls.call(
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
        move(subject, world.chance(0.15) ? null : world.pick(List.of(Scenario.TEAM, Scenario.NORTH, Scenario.SOUTH)));
    }

    private void move(Subject subject, Subject parent) {
        calls.call(
                "move " + subject + " to " + parent, node -> node.ledger.moves().move(subject, parent), done -> {});
    }

    private static Uni<Chain> chain(Node node, Subject subject, String resource) {
        return node.termsCache.governing(subject, resource, Cached.TO_ALLOW_MILLIS);
    }
}
