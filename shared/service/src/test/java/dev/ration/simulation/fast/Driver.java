package dev.ration.simulation.fast;

import com.fasterxml.jackson.databind.JsonNode;
import dev.ration.flow.Time;
import dev.ration.jobs.Job;
import dev.ration.simulation.World;
import dev.ration.table.MemoryTable;
import dev.ration.wire.Operation;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;

/**
 * One run, in rounds. In each, callers and jobs race on a few processes in bad weather while Redis loses keys. Then the
 * weather clears, the jobs run, and the model audits the table.
 */
final class Driver {
    private static final int ROUNDS = 5;

    private final World world;
    private final RealRedis redis;
    private final Seams seams;
    private final MemoryTable table = new MemoryTable();
    private final Node[] nodes = new Node[3];
    private final Map<String, Integer> reached = new TreeMap<>();
    private final Map<String, Long> limits;
    private final boolean busy;
    private final Model model;
    private final Callers callers;
    private Weather weather = Weather.CALM;
    private Weather roundsWeather = Weather.CALM;
    private boolean exact;
    private boolean changing;
    private boolean lost;
    private long roundsWindow;

    Driver(long seed, RealRedis redis, Seams seams, boolean tracing) {
        this.world = new World(seed, tracing);
        this.redis = redis;
        this.seams = seams;
        this.busy = redis.nodes() > 1 && seed % 4 == 3;
        long limit = busy ? 1_000_000 : 1000;
        this.limits = Map.of("user", limit, "org", 2 * limit);
        this.model = new Model(limits);
        this.callers = new Callers(world, model, this);
    }

    /** Gives how often each of the rarer things happened, so that a test can tell that runs reach them. */
    Map<String, Integer> run() {
        for (int node = 0; node < redis.nodes(); node++) {
            redis.empty(node);
        }
        call("PUT", "/quota/policies", policies());
        for (String subject : Model.SUBJECTS.subList(0, Model.PARENTS.size())) {
            call(
                    "PUT",
                    "/quota/subjects",
                    "{'subject':'%s','parent':'%s'}".formatted(subject, Model.PARENTS.get(subject)));
        }
        for (int round = 0; round < ROUNDS; round++) {
            play();
            settle();
            model.audit(counts(), lost, !changing);
            seams.betweenRounds(table);
        }
        // Two runs that drew a different number of times differ here.
        reached.put("last draw", world.random.nextInt(1000));
        return reached;
    }

    Node anyNode() {
        int i = world.random.nextInt(nodes.length);
        if (nodes[i] == null || nodes[i].isCrashed()) {
            nodes[i] = new Node(world, table, redis, () -> weather, seams);
        }
        return nodes[i];
    }

    boolean mayBeExact() {
        return exact || changing;
    }

    /** Whether every process still finds all that the round has counted. */
    boolean keepsItsCounts() {
        return !lost && !changing && roundsWindow == Model.window(world.nowMillis() + Node.MOST_SKEW_MILLIS);
    }

    boolean tableMayFail() {
        return roundsWeather.tableFault() > 0;
    }

    void reach(String what) {
        reached.merge(what, 1, Integer::sum);
    }

    private void play() {
        boolean rollsOver = world.chance(0.2);
        long toNextWindow = Time.HOUR - world.nowMillis() % Time.HOUR;
        pass(
                rollsOver
                        ? toNextWindow + Time.HOUR - 2000
                        : world.pick(List.of(Time.MINUTE, 16 * Time.MINUTE, 20 * Time.HOUR)));
        if (world.chance(0.2)) {
            reach("emptied at rest");
            redis.empty(world.random.nextInt(redis.nodes()));
        }
        for (int i = 0; i < 3 && busy && !exact && world.chance(0.8); i++) {
            callers.flood(Model.USERS.get(i));
        }
        world.runUntilStill();
        weather = Weather.draw(world);
        roundsWeather = weather;
        roundsWindow = Model.window(world.nowMillis() - Node.MOST_SKEW_MILLIS);
        changing = world.chance(exact ? 0.7 : 0.2);
        lost = world.chance(0.25);
        long span = world.pick(List.of(40L, 800L, 4000L));
        world.trace(() -> "ROUND " + weather + " exact " + exact + " changing " + changing + " lost " + lost);

        List<String> users = new ArrayList<>(Model.USERS);
        if (!lost && !changing && !busy && world.chance(0.5) && mayCorrect()) {
            String user = users.remove(world.random.nextInt(users.size()));
            within(span, () -> callers.correct(user));
        }
        for (int i = 0; i < 30; i++) {
            within(span, () -> callers.startOne(world.pick(users)));
        }
        within(span, () -> start(Operation.FLUSH, report -> {}));
        within(span, () -> start(world.pick(List.of(Operation.EXPIRE, Operation.ROLLOVER)), report -> {}));
        if (changing) {
            exact = !exact;
            within(span, () -> anyNode().send("PUT", "/quota/policies", policies(), Map.of(), result -> {}));
        }
        if (lost) {
            within(span, this::lose);
        }
        if (world.chance(0.3)) {
            within(2 * span, () -> evict("*}changed", 1));
        }
        world.runUntilStill();
    }

    /** A count that a loss has left below its children's would stop at 0, and a new window has another count. */
    private boolean mayCorrect() {
        long now = world.nowMillis();
        return Model.window(now - Time.SECOND) == Model.window(now + 2 * Time.MINUTE)
                && Model.PARENTS.entrySet().stream()
                        .allMatch(link -> model.count(link.getKey(), now) <= model.count(link.getValue(), now));
    }

    private void lose() {
        if (world.chance(0.5)) {
            reach("emptied");
            world.trace(() -> "a node is emptied");
            redis.empty(world.random.nextInt(redis.nodes()));
        } else {
            evict("*", 0.3);
        }
    }

    private void evict(String pattern, double share) {
        reach("evicted " + pattern);
        world.trace(() -> "evicting " + pattern);
        redis.keys(pattern).stream().filter(key -> world.chance(share)).forEach(redis::evict);
    }

    /** Leases, holds and caches run out, and each process either dies or gets the requests on which it does its repairs. */
    private void settle() {
        weather = Weather.CALM;
        pass(2 * Time.MINUTE);
        for (Node node : nodes) {
            if (node != null && world.chance(0.5)) {
                node.crash();
            } else if (node != null && !node.isCrashed()) {
                for (int i = 0; i < 3; i++) {
                    world.after(
                            i * Time.SECOND,
                            () -> node.send("GET", "/quota/usage?subject=user:ana", "", Map.of(), result -> {}));
                }
            }
        }
        world.runUntilStill();
        if (changing) {
            call("PUT", "/quota/policies", policies());
        }
        callers.finish();
        pass(mayBeExact() ? 2 * Time.HOUR : Time.MINUTE);
        finish(Operation.EXPIRE);
        finish(Operation.FLUSH);
        if (busy) {
            // A spread key's note can take back from a counter whose shard the same flush has passed.
            reach(redis.keys("*}s1:*").isEmpty() ? "busy" : "spread");
            finish(Operation.FLUSH);
        }
    }

    /** What the table holds, which must also be what callers are told. */
    private Map<Model.Account, Long> counts() {
        Map<Model.Account, Long> found = new HashMap<>();
        for (String subject : Model.SUBJECTS) {
            String query = "?subject=" + subject + "&resource=calls";
            for (JsonNode point : call("GET", "/quota/history" + query, "").get("history")) {
                long start = Instant.parse(point.get("windowStart").asText()).toEpochMilli();
                found.put(new Model.Account(subject, start), point.get("used").asLong());
            }
            JsonNode usage = call("GET", "/quota/usage?subject=" + subject, "")
                    .get("usage")
                    .get(0);
            long start = Instant.parse(usage.get("resetsAt").asText()).toEpochMilli() - Time.HOUR;
            if (usage.get("used").asLong() != found.getOrDefault(new Model.Account(subject, start), 0L)) {
                throw new AssertionError("A flush left the table behind: " + usage + " against " + found);
            }
        }
        world.trace(found::toString);
        return found;
    }

    private void finish(Operation job) {
        List<Job.Report> reports = new ArrayList<>();
        start(job, reports::add);
        world.runUntilStill();
        if (reports.size() != 1 || reports.get(0).status() != Job.Status.DONE) {
            throw new AssertionError(job + " did not finish in calm weather: " + reports);
        }
    }

    private void start(Operation job, Consumer<Job.Report> then) {
        Node node = anyNode();
        node.ration
                .jobs()
                .run(job, Job.Run.scheduled(node.time.nowMillis() + Time.MINUTE))
                .subscribe()
                .with(run -> then.accept(run.report()), failure -> world.trace(() -> job + " failed: " + failure));
    }

    private JsonNode call(String method, String uri, String body) {
        List<Result> results = new ArrayList<>();
        anyNode().send(method, uri, body, Map.of(), results::add);
        world.runUntilStill();
        if (!results.get(0).isOk()) {
            throw new AssertionError(uri + " failed in calm weather: " + results);
        }
        return results.get(0).json();
    }

    private String policies() {
        return "[" + policy("user") + "," + policy("org") + "]";
    }

    private String policy(String type) {
        return "{'resource':'calls','subjectType':'%s','limit':%d,'window':'hour','counting':'%s'}"
                .formatted(type, limits.get(type), exact ? "exact" : "fast");
    }

    private void within(long spanMillis, Runnable action) {
        world.after(world.random.nextLong(spanMillis), action);
    }

    private void pass(long millis) {
        world.after(millis, () -> {});
        world.runUntilStill();
    }
}
