package dev.ration.benchmark;

import dev.ration.benchmark.Driver.Call;
import dev.ration.testkit.Caller;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.LongFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Every operation of the server, on the inputs that are most likely to slow it. Each is given its serial number. */
final class Workloads {
    static final int USERS = 1000;

    private static final List<String> ALGORITHMS =
            List.of("fixed-window", "sliding-log", "sliding-window", "token-bucket");
    private static final int ITEMS = 8;
    private static final int EVENTS = 100;

    private Workloads() {}

    static void setUp(Caller admin) {
        List<String> policies = new ArrayList<>();
        for (String kind : List.of("exact", "fast")) {
            String window = kind.equals("fast") ? ",'window':'3650d'" : "";
            for (int item = 0; item < ITEMS; item++) {
                policies.add("{'resource':'%s%d','subjectType':'user','limit':1e15%s}".formatted(kind, item, window));
            }
            policies.add("{'resource':'%s0','subjectType':'org','limit':1e15}".formatted(kind));
            policies.add("{'resource':'%s0','subjectType':'full','limit':0}".formatted(kind));
        }
        admin.put("/quota/policies", array(policies.stream())).expect(200);
        admin.put(
                        "/rate-rules",
                        array(ALGORITHMS.stream()
                                .map(name -> "{'api':'%s','limits':[{'limit':%s,'per':'%s','algorithm':'%s'}]}"
                                        .formatted(
                                                name,
                                                name.equals("sliding-log") ? 1000 : 1_000_000_000,
                                                name.equals("sliding-log") ? "1s" : "1h",
                                                name))))
                .expect(200);
        admin.put(
                        "/quota/subjects",
                        array(Stream.of(
                                "{'subject':'unit:u','parent':'org:o'}", "{'subject':'team:t','parent':'unit:u'}")))
                .expect(200);
        admin.put(
                        "/quota/subjects",
                        array(IntStream.range(0, 64)
                                .mapToObj(user -> "{'subject':'user:deep" + user + "','parent':'team:t'}")))
                .expect(200);
        for (int grant = 0; grant < 100; grant++) {
            String body = "{'subject':'user:granted','resource':'%s0','amount':1,'validFor':'9d','reason':'r'}"
                    .formatted(grant % 2 == 0 ? "exact" : "fast");
            admin.post("/quota/grants", body.replace('\'', '"')).expect(201);
        }
    }

    static Map<String, LongFunction<List<Call>>> all() {
        Map<String, LongFunction<List<Call>>> all = new LinkedHashMap<>();
        all.put("reserve, commit", n -> reserveAndCommit("user:" + n % USERS, n));
        all.put(
                "reserve, extend, release",
                n -> List.of(
                        reserve(demand("user:" + n % USERS, "exact"), n),
                        act(n, "extend", "{'ttl':60}"),
                        act(n, "release", "{}")));
        all.put("reserve, commit: first seen", n -> reserveAndCommit("user:new" + n, n));
        all.put("reserve, commit: four levels", n -> reserveAndCommit("user:deep" + n % 64, n));
        all.put("reserve, commit: eight items", n -> List.of(reserve(items(n, "exact"), n), act(n, "commit", "{}")));
        all.put("free", n -> post("free", demand("user:" + n % USERS, "exact"), 200));
        for (String kind : List.of("exact", "fast")) {
            all.put(kind + " check", n -> post("check", demand("user:" + n % USERS, kind), 200));
            all.put(kind + " check: 100 grants", n -> post("check", demand("user:granted", kind), 200));
            all.put(kind + " consume", n -> post("consume", demand("user:" + n % USERS, kind), 200));
            all.put(kind + " consume: skewed", n -> post("consume", demand("user:" + skewed(n), kind), 200));
            all.put(kind + " consume: full quota", n -> post("consume", demand("full:f", kind), 429));
            all.put(
                    kind + " events: 100 for one subject",
                    n -> List.of(new Call(
                            "/quota/events",
                            array(IntStream.range(0, EVENTS)
                                    .mapToObj(event -> "{'id':'" + n + "." + event + "',"
                                            + demand("user:" + n % USERS, kind) + "}")),
                            202)));
        }
        all.put("fast consume: first seen", n -> post("consume", demand("user:new" + n, "fast"), 200));
        all.put("fast consume: four levels", n -> post("consume", demand("user:deep" + n % 64, "fast"), 200));
        all.put("fast consume: eight items", n -> post("consume", items(n, "fast"), 200));
        all.put("usage: 16 resources", n -> List.of(Call.get("/quota/usage?subject=user:" + n % 64)));
        for (String algorithm : ALGORITHMS) {
            all.put(algorithm + ": one key", n -> List.of(Call.get("/rateLimit/one/" + algorithm)));
            all.put(
                    algorithm + ": a million keys",
                    n -> List.of(Call.get("/rateLimit/u" + n * 7919 % 1_000_000 + "/" + algorithm)));
        }
        return all;
    }

    static List<Call> reserveAndCommit(String subject, long number) {
        return List.of(reserve(demand(subject, "exact"), number), act(number, "commit", "{}"));
    }

    static List<Call> post(String operation, String fields, int status) {
        return List.of(new Call("/quota/" + operation, "{" + fields + "}", status));
    }

    static String demand(String subject, String kind) {
        return "'subject':'" + subject + "','resource':'" + kind + "0','amount':7";
    }

    /** Log-uniform over the users, which is close to Zipf's law: the busiest one makes a tenth of the calls. */
    private static long skewed(long number) {
        return (long) Math.pow(USERS, new SplittableRandom(number).nextDouble());
    }

    private static String items(long number, String kind) {
        return "'subject':'user:" + number % 64 + "','items':"
                + array(IntStream.range(0, ITEMS).mapToObj(item -> "{'resource':'" + kind + item + "','amount':7}"));
    }

    private static Call reserve(String fields, long number) {
        return new Call("/quota/reserve", "{'id':'r" + number + "'," + fields + "}", 201);
    }

    private static Call act(long number, String action, String body) {
        return new Call("/quota/reservations/r" + number + "/" + action, body, 200);
    }

    private static String array(Stream<String> entries) {
        return entries.collect(Collectors.joining(",", "[", "]")).replace('\'', '"');
    }
}
