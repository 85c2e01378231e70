package dev.ration.benchmark;

import dev.ration.testkit.Caller;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.LongFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Every operation, on the inputs that are most likely to slow it. Each is given its serial number. */
final class Workloads {
    static final List<String> ALGORITHMS = List.of("fixed-window", "sliding-log", "sliding-window", "token-bucket");
    static final List<String> EXACT = List.of("exact0");
    static final List<String> FAST = List.of("fast0");
    static final int KEYS = 1_000_000;
    static final int STEP = 7919;

    private static final int FEW = 64;
    private static final int PREPAID = 8;
    private static final int ITEMS = 8;
    private static final int EVENTS = 100;
    private static final int ARRAY = 1000;

    private final int users;
    private final Map<String, LongFunction<Work>> all = new LinkedHashMap<>();

    private Workloads(int users) {
        this.users = users;
    }

    /** By name, on so many subjects. */
    static Map<String, LongFunction<Work>> of(int users) {
        var workloads = new Workloads(users);
        workloads.addReservations();
        workloads.addDecisions("exact");
        workloads.addDecisions("fast");
        workloads.addCredits();
        workloads.addRateLimits();
        workloads.addTheRest();
        return workloads.all;
    }

    static void setUp(Caller admin) {
        List<String> policies = new ArrayList<>();
        for (String kind : List.of("exact", "fast")) {
            String window = kind.equals("fast") ? ",'window':'3650d'" : "";
            items(kind)
                    .forEach(resource -> policies.add(
                            "{'resource':'%s','subjectType':'user','limit':1e15%s}".formatted(resource, window)));
            policies.add("{'resource':'%s0','subjectType':'org','limit':1e15}".formatted(kind));
            policies.add("{'resource':'%s0','subjectType':'full','limit':0}".formatted(kind));
        }
        policies.add("{'resource':'paid','subjectType':'plain','limit':1e15,'window':'3650d','counting':'exact'}");
        policies.add("{'resource':'paid','subjectType':'prepaid','limit':0}");
        admin.put("/quota/policies", Call.array(policies.stream())).expect(200);
        admin.put("/rate-rules", Call.array(ALGORITHMS.stream().map(Workloads::rule)))
                .expect(200);
        Stream<String> branches =
                Stream.of("{'subject':'unit:u','parent':'org:o'}", "{'subject':'team:t','parent':'unit:u'}");
        Stream<String> leaves =
                IntStream.range(0, FEW).mapToObj(user -> "{'subject':'user:deep" + user + "','parent':'team:t'}");
        admin.put("/quota/subjects", Call.array(Stream.concat(branches, leaves)))
                .expect(200);
        for (int credit = 0; credit < 100 * PREPAID; credit++) {
            String body =
                    "{'subject':'prepaid:%d','resource':'paid','amount':1e9,'reason':'r'}".formatted(credit % PREPAID);
            admin.post("/quota/credits", body.replace('\'', '"')).expect(201);
        }
        for (int grant = 0; grant < 100; grant++) {
            admin.post(
                            "/quota/grants",
                            grant("user:granted", grant % 2 == 0 ? "exact0" : "fast0")
                                    .body())
                    .expect(201);
        }
    }

    /** The subjects that the workloads come back to. */
    static List<String> subjects(int users) {
        return Stream.of(
                        IntStream.range(0, users).mapToObj(user -> "user:" + user),
                        IntStream.range(0, FEW).mapToObj(user -> "user:deep" + user),
                        Stream.of("user:granted", "full:f"))
                .flatMap(names -> names)
                .toList();
    }

    /** Gives each of a million callers a tally, under each algorithm. */
    static void fillRateKeys(Driver driver) {
        driver.times(
                ALGORITHMS.size() * KEYS / ARRAY,
                driver.calling(n -> rateArray(n, ALGORITHMS.get((int) (n * ARRAY / KEYS)))));
    }

    /** Steps through all numbers below a count, far apart. The count must not be a multiple of the step. */
    static long scattered(long number, long count) {
        return number % count * STEP % count;
    }

    static Stream<String> events(long number, String subject, List<String> resource) {
        return IntStream.range(0, EVENTS)
                .mapToObj(event -> "{'id':'" + number + "." + event + "'," + Work.demand(subject, resource) + "}");
    }

    private static Stream<String> cloudEvents(long number, String subject) {
        return IntStream.range(0, EVENTS)
                .mapToObj(event -> "{'specversion':'1.0','source':'/app','id':'" + number + "." + event
                        + "','type':'fast0','subject':'" + subject + "','data':{'amount':" + Work.AMOUNT + "}}");
    }

    private void addReservations() {
        all.put("reserve, commit", n -> Work.reserveAndCommit(user(n), EXACT, n));
        all.put("reserve, commit: first seen", n -> Work.reserveAndCommit("user:new" + n, EXACT, n));
        all.put("reserve, commit: skewed", n -> Work.reserveAndCommit(skewed(n), EXACT, n));
        all.put("reserve, commit: four deep", n -> Work.reserveAndCommit("user:deep" + n % FEW, EXACT, n));
        all.put("reserve, commit: eight items", n -> Work.reserveAndCommit(user(n % FEW), items("exact"), n));
        all.put("reserve, extend, release", n -> Work.reserveExtendAndRelease(user(n), EXACT, n));
        all.put("reserve, grow, commit", n -> Work.reserveGrowAndCommit(user(n), "exact0", n));
        all.put("free", n -> Work.free(user(n), "exact0"));
        all.put("exact consume, transfer", n -> Work.consumeAndTransfer(user(n), user(n + users / 2), "exact0"));
    }

    private void addDecisions(String kind) {
        String name = kind + 0;
        List<String> resource = List.of(name);
        all.put(kind + " check", n -> Work.check(user(n), name));
        all.put(kind + " check: first seen", n -> Work.check("user:new" + n, name));
        all.put(kind + " check: four deep", n -> Work.check("user:deep" + n % FEW, name));
        all.put(kind + " check: 100 grants", n -> Work.check("user:granted", name));
        all.put(kind + " check: array of 100", n -> quotaArray("check", resource, n, ARRAY / 10));
        all.put(kind + " consume", n -> Work.consume(user(n), resource, true));
        all.put(kind + " consume, free", n -> Work.consumeAndFree(user(n), name));
        all.put(kind + " consume: skewed", n -> Work.consume(skewed(n), resource, true));
        all.put(kind + " consume: full quota", n -> Work.consume("full:f", resource, false));
        if (kind.equals("fast")) {
            all.put("fast consume: first seen", n -> Work.consume("user:new" + n, FAST, true));
            all.put("fast consume: four deep", n -> Work.consume("user:deep" + n % FEW, FAST, true));
            all.put("fast consume: eight items", n -> Work.consume(user(n % FEW), items("fast"), true));
            all.put("fast consume: array of 1,000", n -> quotaArray("consume", FAST, n, ARRAY));
        }
        all.put(
                kind + " events: 100",
                n -> Work.of(Call.post("/quota/events", Call.array(events(n, user(n), resource)), 202)));
        if (kind.equals("fast")) {
            all.put(
                    "fast events: 100 CloudEvents",
                    n -> Work.of(Call.post("/quota/events", Call.array(cloudEvents(n, user(n))), 202)));
            all.put(
                    "fast events: 100 without ids",
                    n -> Work.of(Call.post(
                            "/quota/events",
                            Call.array(IntStream.range(0, EVENTS)
                                    .mapToObj(event -> "{" + Work.demand(user(n), FAST) + "}")),
                            202)));
        }
    }

    /** A prepaid subject has no allowance, so that its credits pay for every charge. */
    private void addCredits() {
        List<String> paid = List.of("paid");
        for (String type : List.of("plain", "prepaid")) {
            String has = type.equals("plain") ? ": no credits" : ": 100 credits";
            LongFunction<String> subject = n -> type + ":" + n % PREPAID;
            all.put("reserve, commit" + has, n -> Work.reserveAndCommit(subject.apply(n), paid, n));
            all.put("exact consume" + has, n -> Work.consume(subject.apply(n), paid, true));
            all.put("exact check" + has, n -> Work.check(subject.apply(n), "paid"));
        }
    }

    private void addRateLimits() {
        for (String algorithm : ALGORITHMS) {
            all.put(algorithm + ": one key", n -> Work.rateLimit("one", algorithm));
            all.put(algorithm + ": a million keys", n -> Work.rateLimit("u" + scattered(n, KEYS), algorithm));
        }
        all.put("sliding-window: array of 1,000", n -> rateArray(n, "sliding-window"));
    }

    private void addTheRest() {
        all.put("usage: 16 resources", n -> Work.usage(user(n % FEW)));
        all.put("history", n -> Work.of(Call.get("/quota/history?resource=exact0&subject=" + user(n % FEW))));
        all.put(
                "admin: save a subject",
                n -> Work.of(new Call(
                        "PUT",
                        "/quota/subjects",
                        "{'subject':'user:saved" + n + "','parent':'org:p" + n % FEW + "'}",
                        200)));
        all.put("admin: grant", n -> Work.of(grant("user:given" + n, "exact0")));
        all.put(
                "admin: correct",
                n -> Work.of(Call.post(
                        "/quota/corrections",
                        "{'subject':'user:fixed" + n + "','resource':'exact0','used':9,'reason':'r'}",
                        200)));
    }

    private String user(long number) {
        return "user:" + number % users;
    }

    /** Log-uniform over the users, which is close to Zipf's law: of 1,000, the busiest makes a tenth of the calls. */
    private String skewed(long number) {
        return user((long) Math.pow(users, new SplittableRandom(number).nextDouble()));
    }

    private Work quotaArray(String operation, List<String> resource, long number, int size) {
        Stream<String> entries =
                IntStream.range(0, size).mapToObj(i -> "{" + Work.demand(user(number * 131 + i), resource) + "}");
        return Work.of(Call.post("/quota/" + operation, Call.array(entries), 200));
    }

    private static Work rateArray(long number, String api) {
        Stream<String> entries = IntStream.range(0, ARRAY)
                .mapToObj(i -> "{'user':'u" + (number * ARRAY + i) % KEYS + "','api':'" + api + "'}");
        return Work.of(Call.post("/rateLimit", Call.array(entries), 200));
    }

    private static String rule(String algorithm) {
        return "{'api':'%1$s','limits':[{'limit':%2$d,'per':'1h','algorithm':'%1$s'}]}"
                .formatted(algorithm, algorithm.equals("sliding-log") ? 1000 : 1_000_000_000);
    }

    private static Call grant(String subject, String resource) {
        return Call.post(
                "/quota/grants",
                "{'subject':'%s','resource':'%s','amount':1,'validFor':'9d','reason':'r'}".formatted(subject, resource),
                201);
    }

    private static List<String> items(String kind) {
        return IntStream.range(0, ITEMS).mapToObj(item -> kind + item).toList();
    }
}
