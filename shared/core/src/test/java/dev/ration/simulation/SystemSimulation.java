package dev.ration.simulation;

import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.jobs.Job;
import dev.ration.problem.Code;
import dev.ration.quota.exact.lanes.LaneShape;
import dev.ration.table.Condition;
import dev.ration.table.Item;
import dev.ration.table.Key;
import dev.ration.table.MemoryTable;
import dev.ration.table.Page;
import dev.ration.table.Schema;
import dev.ration.table.Table;
import dev.ration.table.Update;
import dev.ration.terms.Grant;
import dev.ration.terms.subject.Subject;
import io.smallrye.mutiny.Uni;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** One run of the whole system: callers, operators and jobs for five minutes of bad weather, then rest and the audit. */
final class SystemSimulation {
    private static final long RUN_MILLIS = 5 * Time.MINUTE;
    private static final long JOB_MILLIS = 40 * Time.SECOND;
    private static final int CALLS = 90;
    private static final int MOST_GRANTS = 1000;

    private final World world;
    private final MemoryTable memory = new MemoryTable();
    private final MemoryCounters.Stored counters = new MemoryCounters.Stored();
    private final Timeline timeline = new Timeline();
    private final SystemAuditor auditor;
    private final Requests requests;
    private final Table store;
    private final UnaryOperator<Table> slip;
    private final LaneShape shape;
    private final Service[] services = new Service[3];
    private Weather weather = Weather.CALM;

    /** The partitions of the due index that have anything in them, or null after a write. */
    private @Nullable Set<Object> queues;

    SystemSimulation(long seed, UnaryOperator<Table> slip, boolean tracing) {
        this.world = new World(seed, tracing);
        this.slip = slip;
        auditor = new SystemAuditor(world, memory, timeline);
        requests = new Requests(world, this::anyService, auditor.faults);
        auditor.topUps = new TopUps(world, requests, auditor, memory);
        shape = world.chance(0.3) ? Node.TINY_LANES : LaneShape.of(Table.Limits.DYNAMODB);
        store = new Passing(memory) {
            @Override
            public Uni<Optional<Item>> update(Update update) {
                return memory.update(update)
                        .invoke(written -> written.ifPresent(item -> {
                            queues = update.changes().containsKey(Schema.DUE_QUEUE) ? null : queues;
                            world.trace(() -> "  " + item.key().partition() + " "
                                    + item.key().sort() + " " + new TreeMap<>(item.values()));
                        }));
            }

            @Override
            public Uni<Boolean> delete(Key key, Condition condition) {
                return memory.delete(key, condition)
                        .invoke(done ->
                                world.trace(() -> "  " + key.partition() + " " + key.sort() + " deleted: " + done));
            }
        };
    }

    /** Gives how often each of the rarer things happened. */
    Map<String, Integer> run() {
        var users = new Users(world, requests, auditor);
        var admins = new Admins(world, timeline, requests, users, auditor, start(() -> Weather.CALM, table -> table));
        admins.setUp();
        world.after(Time.MINUTE, () -> {});
        world.runUntilStill();

        weather = Weather.draw(world).milder();
        world.trace(weather::toString);
        Arrays.fill(services, null);
        admins.workUntil(world.nowMillis() + RUN_MILLIS);
        for (int i = 0; i < CALLS; i++) {
            world.after(world.random.nextLong(RUN_MILLIS), users::startOne);
        }
        for (long at = 0; at < RUN_MILLIS + 2 * Time.MINUTE; at += JOB_MILLIS) {
            world.after(at + world.random.nextLong(JOB_MILLIS), this::runJobs);
        }
        if (world.chance(0.08)) {
            world.after(world.random.nextLong(RUN_MILLIS), this::rushGrants);
        }
        world.after(RUN_MILLIS, () -> weather = Weather.CALM);
        world.runUntilStill();

        Arrays.fill(services, null);
        for (int i = 0; i < 3; i++) {
            world.after(Time.MINUTE, this::runJobs);
            world.runUntilStill();
        }
        auditor.checkAtRest();
        new ReportAuditor(memory, timeline, auditor, anyService().node.time).check();
        long grants = memory.items().stream()
                .filter(item -> item.key().partition().equals("subject#user:rich") && item.has("validUntil"))
                .count();
        auditor.check(grants <= MOST_GRANTS, () -> "A subject has too many grants: " + grants);
        if (!auditor.faults.isEmpty()) {
            throw new AssertionError(auditor.faults.get(0));
        }
        return auditor.reached;
    }

    /** A subject that is near the most grants is given more from every side at once. */
    private void rushGrants() {
        for (int i = 0; i < MOST_GRANTS + 3; i++) {
            var grant =
                    new Grant("g" + i, new Subject("user:rich"), Model.MAIL, 1, world.nowMillis() + Time.DAY, "test");
            if (i < MOST_GRANTS - 3) {
                memory.apply(new Update(grant.key()).setAll(grant.fields()));
            } else {
                requests.send(
                        "grant " + i,
                        3,
                        Set.of(Code.TOO_MANY_GRANTS),
                        service -> service.grants.give("admin", grant, "1d"),
                        answer -> {});
            }
        }
    }

    private void runJobs() {
        for (String name : Service.JOBS) {
            requests.send(
                    name,
                    1,
                    Set.of(),
                    service -> service.run(name, JOB_MILLIS),
                    answer -> auditor.check(
                            answer.value() == null || answer.value().status() != Job.Status.FAILED,
                            () -> name + " failed: " + answer.value()));
        }
    }

    private Service anyService() {
        int i = world.random.nextInt(services.length);
        if (services[i] == null || services[i].node.isCrashed()) {
            services[i] = start(() -> weather, slip);
        }
        return services[i];
    }

    private Service start(Supplier<Weather> forecast, UnaryOperator<Table> wrap) {
        var node = new Node(world, store, forecast, shape, network -> skippingEmptyQueues(wrap.apply(network)));
        return new Service(node, new MemoryCounters(world, node.time, counters), world.random.split());
    }

    /** A job looks into hundreds of empty shards, which would draw all of a run's faults and most of its time. */
    private Table skippingEmptyQueues(Table network) {
        return new Passing(network) {
            @Override
            public Uni<Page> due(String queue, long untilMillis, @Nullable Item after, int limit) {
                if (queues == null) {
                    queues = memory.items().stream()
                            .map(item -> item.values().get(Schema.DUE_QUEUE))
                            .collect(Collectors.toSet());
                }
                return queues.contains(queue)
                        ? table.due(queue, untilMillis, after, limit)
                        : Steps.just(new Page(List.of(), null));
            }
        };
    }
}
