package dev.ration.simulation;

import dev.ration.flow.Time;
import dev.ration.problem.Outage;
import dev.ration.problem.Problem;
import dev.ration.quota.account.AccountKey;
import dev.ration.table.Item;
import dev.ration.table.MemoryTable;
import dev.ration.table.RelayTable;
import dev.ration.table.Schema;
import dev.ration.table.Table;
import dev.ration.table.TableKeys;
import dev.ration.table.Update;
import dev.ration.terms.subject.Profile;
import dev.ration.terms.subject.Subject;
import io.smallrye.mutiny.Uni;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/** One run: callers and sweepers race on a few processes in bad weather, then all is left to settle and is audited. */
final class Simulation {
    private final World world;
    private final Scenario scenario;
    private final MemoryTable memory = new MemoryTable();
    private final Auditor auditor;
    private final Table store;
    private final UnaryOperator<Table> slip;
    private final Node[] nodes = new Node[3];
    private final Map<String, Integer> reached = new HashMap<>();
    private Weather weather;

    Simulation(long seed, UnaryOperator<Table> slip, boolean tracing) {
        this.world = new World(seed, tracing);
        this.scenario = Scenario.draw(world);
        this.weather = scenario.weather();
        this.auditor = new Auditor(memory, scenario);
        this.slip = slip;
        this.store = new RelayTable(memory) {
            @Override
            public Uni<Optional<Item>> update(Update update) {
                return memory.update(update).invoke(written -> written.ifPresent(item -> landed(update, item)));
            }

            @Override
            protected <T> Uni<T> relay(String name, Uni<T> call) {
                return call;
            }
        };
    }

    /** Gives how often each of the rarer things happened, so that a test can tell that runs reach them. */
    Map<String, Integer> run() {
        scenario.store(memory);
        world.trace(scenario::toString);
        var callers = new Callers(world, scenario, auditor, this::anyNode);
        long span = world.pick(List.of(30L, 600L, 12_000L));
        for (int i = 0; i < scenario.callers(); i++) {
            world.after(world.random.nextLong(span), callers::startOne);
        }
        for (int i = 0; i < 4; i++) {
            world.after(world.random.nextLong(15_000), this::sweep);
        }
        world.after(Time.MINUTE, () -> weather = Weather.CALM);
        // Requests clear away dead holds themselves, but they wait for the sweeper to end a move whose process died.
        world.after(2 * Time.MINUTE, () -> sweep(item -> item.has(Profile.MOVING_SINCE)));
        world.runUntilStill();

        Arrays.fill(nodes, null);
        for (int i = 0; i < 3; i++) {
            world.after(Time.MINUTE, this::sweep);
            world.runUntilStill();
        }
        callers.deliverVerdicts();
        world.runUntilStill();
        auditor.checkAtRest();
        return reached;
    }

    private void landed(Update update, Item item) {
        world.trace(() -> "  " + item.key().partition() + " " + item.key().sort() + " " + new TreeMap<>(item.values()));
        Map<String, Update.Change> changes = update.changes();
        if (changes.containsKey("total") && scenario.credits().isEmpty()) {
            auditor.checkLimits();
        }
        auditor.credits.landed(update, item);
        count("hold in a lane", item.key().partition().startsWith("lane#") && changes.containsKey("holds"));
        count("lanes folded", changes.get("lanes.series") instanceof Update.Remove);
        count("usage carried", changes.get("move.carry.bytes") instanceof Update.Assign);
        count(
                "refund of usage from before a move",
                changes.containsKey("earlier.used") && !changes.containsKey("earlier.move"));
        count("credit spent", changes.containsKey("fromCredit"));
        count("credit refunded", changes.get("fromCredit") instanceof Update.Add add && add.amount() < 0);
        count("credit in lanes", item.key().partition().startsWith("credits#") && item.has("lanes.series"));
        count("hold grown", changes.get("replaced") instanceof Update.Assign);
        count(
                "forced growth",
                changes.containsKey("growths")
                        && "committed".equals(item.values().get("status")));
        count("correction", changes.containsKey("corrections"));
        count(
                "siblings charged together",
                item.values().get("holds") instanceof String holds
                        && holds.contains("user:c")
                        && holds.contains("user:d")
                        && holds.contains("odsc"));
        count("token fenced", changes.keySet().stream().anyMatch(name -> name.startsWith("fence.")));
        count("batch closed", changes.containsKey("closed"));
    }

    private void count(String what, boolean happened) {
        reached.merge(what, happened ? 1 : 0, Integer::sum);
    }

    private void sweep() {
        sweep(item -> true);
    }

    /** Only what carries a marker is visited, so work that lost its marker shows up in the audit. */
    private void sweep(Predicate<Item> chosen) {
        Node node = anyNode();
        for (Item item : List.copyOf(memory.items())) {
            if (chosen.test(item)
                    && item.has(Schema.DUE_AT)
                    && item.text(Schema.DUE_QUEUE).startsWith("expire")
                    && item.number(Schema.DUE_AT) <= node.time.nowMillis()) {
                AccountKey account = AccountKey.parse(item.key());
                Uni<?> visit = account != null
                        ? node.ledger.sweeper().visit(account)
                        : node.ledger.moves().recover(new Subject(TableKeys.ownerOf(item.key())));
                visit.subscribe()
                        .with(
                                done -> {},
                                failure -> auditor.check(
                                        failure instanceof Outage || failure instanceof Problem,
                                        () -> "The sweeper failed: " + failure));
            }
        }
    }

    private Node anyNode() {
        int i = world.random.nextInt(nodes.length);
        if (nodes[i] == null || nodes[i].isCrashed()) {
            nodes[i] = new Node(world, store, () -> weather, scenario.shape(), slip);
        }
        return nodes[i];
    }
}
