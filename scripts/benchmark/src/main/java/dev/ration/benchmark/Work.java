package dev.ration.benchmark;

import com.fasterxml.jackson.databind.util.RawValue;
import dev.ration.client.Decision;
import dev.ration.client.Hold;
import dev.ration.client.RationClient;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * One operation, as HTTP calls and as the Java client makes it.
 *
 * @param throughClient gives the instant at which the first call was answered
 */
record Work(List<Call> calls, ToLongFunction<RationClient> throughClient) {
    static final long AMOUNT = 7;

    private static final Duration TTL = Duration.ofMinutes(15);

    static Work reserveAndCommit(String subject, List<String> resources, long number) {
        return reserve(subject, resources, number, Hold::commit, "commit", "{}");
    }

    static Work reserveExtendAndRelease(String subject, List<String> resources, long number) {
        return reserve(subject, resources, number, hold -> hold.extend(TTL), "extend", "{'ttl':60}", "release", "{}");
    }

    static Work reserveGrowAndCommit(String subject, String resource, long number) {
        String path = "/quota/reservations/r" + number;
        return of(Call.post(
                        "/quota/reserve", "{'id':'r" + number + "'," + demand(subject, List.of(resource)) + "}", 201))
                .then(of(Call.post(path + "/extend", "{'amount':" + 2 * AMOUNT + "}", 200)))
                .then(of(Call.post(path + "/commit", "{}", 200)));
    }

    static Work check(String subject, String resource) {
        return ask(
                "check",
                subject,
                List.of(resource),
                200,
                client -> must(true, client.check(subject, resource, AMOUNT)));
    }

    static Work consume(String subject, List<String> resources, boolean allowed) {
        return ask(
                "consume",
                subject,
                resources,
                allowed ? 200 : 429,
                client -> must(allowed, client.consume(subject, amounts(resources), null)));
    }

    static Work free(String subject, String resource) {
        return ask("free", subject, List.of(resource), 200, client -> client.free(subject, resource, AMOUNT));
    }

    static Work consumeAndFree(String subject, String resource) {
        return consume(subject, List.of(resource), true).then(free(subject, resource));
    }

    static Work consumeAndTransfer(String from, String to, String resource) {
        String body = "{'from':'%s','to':'%s','resource':'%s','amount':%d}".formatted(from, to, resource, AMOUNT);
        return consume(from, List.of(resource), true).then(of(Call.post("/quota/transfer", body, 200)));
    }

    static Work usage(String subject) {
        return one(Call.get("/quota/usage?subject=" + subject), client -> client.usage(subject));
    }

    static Work rateLimit(String user, String api) {
        return one(
                new Call("GET", "/rateLimit/" + user + "/" + api, "", Call.EITHER),
                client -> client.rateLimit(user, api, 1));
    }

    /** A call for which the client has no method of its own. */
    static Work of(Call call) {
        return one(
                call,
                client -> client.call(
                        call.method(),
                        call.path(),
                        Map.of(),
                        call.body().isEmpty() ? null : new RawValue(call.body())));
    }

    Work then(Work next) {
        return new Work(Stream.concat(calls.stream(), next.calls.stream()).toList(), client -> {
            long answeredAt = throughClient.applyAsLong(client);
            var unused = next.throughClient.applyAsLong(client);
            return answeredAt;
        });
    }

    /** The fields of a body that asks for some of each resource. */
    static String demand(String subject, List<String> resources) {
        Stream<String> items = resources.stream().map(name -> "'resource':'" + name + "','amount':" + AMOUNT);
        return "'subject':'" + subject + "',"
                + (resources.size() == 1
                        ? items.findAny().orElseThrow()
                        : "'items':" + Call.array(items.map(item -> "{" + item + "}")));
    }

    /** {@code actions} are the names of the calls that follow, each with its body. */
    private static Work reserve(
            String subject, List<String> resources, long number, Consumer<Hold> end, String... actions) {
        List<Call> calls = new ArrayList<>();
        calls.add(Call.post("/quota/reserve", "{'id':'r" + number + "'," + demand(subject, resources) + "}", 201));
        for (int i = 0; i < actions.length; i += 2) {
            calls.add(Call.post("/quota/reservations/r" + number + "/" + actions[i], actions[i + 1], 200));
        }
        return new Work(calls, client -> {
            try (Hold hold = client.reserve(subject, amounts(resources), TTL)) {
                long answeredAt = System.nanoTime();
                must(true, hold.decision());
                end.accept(hold);
                return answeredAt;
            }
        });
    }

    private static Work ask(
            String operation, String subject, List<String> resources, int status, Consumer<RationClient> typed) {
        return one(Call.post("/quota/" + operation, "{" + demand(subject, resources) + "}", status), typed);
    }

    private static Work one(Call call, Consumer<RationClient> typed) {
        return new Work(List.of(call), client -> {
            typed.accept(client);
            return System.nanoTime();
        });
    }

    private static Map<String, Long> amounts(List<String> resources) {
        return resources.stream().collect(Collectors.toMap(name -> name, name -> AMOUNT));
    }

    private static void must(boolean allowed, Decision decision) {
        if (!(allowed
                ? decision instanceof Decision.Allowed yes && !yes.degraded()
                : decision instanceof Decision.Refused)) {
            throw new IllegalStateException("The client decided " + decision);
        }
    }
}
