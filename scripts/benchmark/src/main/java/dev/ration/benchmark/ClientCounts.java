package dev.ration.benchmark;

import com.fasterxml.jackson.databind.JsonNode;
import dev.ration.benchmark.ClientTrial.Load;
import dev.ration.testkit.RationServer;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Sets up the limits of the clients' benchmark, and proves after each run that exactly its calls were counted. */
final class ClientCounts {
    /** Out of reach of the fastest row, and a power of ten that every peer can hold. */
    static final long LIMIT = 100_000_000_000L;

    private static final int ARRAY = 1000;
    private static final int WARM_UP_SECONDS = 6;
    private static final String DEMAND = "{\"subject\":\"project:%s\",\"resource\":\"calls\"}";

    private final RationServer ration;
    private final Map<String, Long> expected = new HashMap<>();

    ClientCounts(RationServer ration) {
        this.ration = ration;
        ration.admin()
                .put("/rate-rules", "{\"api\":\"search\",\"limits\":[{\"limit\":" + LIMIT + ",\"per\":\"366d\"}]}")
                .expect(200);
        ration.admin()
                .put(
                        "/quota/policies",
                        "{\"resource\":\"calls\",\"subjectType\":\"project\",\"window\":\"3650d\",\"limit\":" + LIMIT
                                + "}")
                .expect(200);
    }

    /** Shared requests are too few to get the code that each request runs compiled soon, as a server in use has it. */
    void warmUpServer() {
        String call = "{\"user\":\"warm%d\",\"api\":\"search\"}";
        new Wrk(
                        IntStream.range(0, ARRAY)
                                .mapToObj(i -> "/rateLimit\t[" + call.formatted(i) + "," + call.formatted(-i) + "]"),
                        "Prefer: shared")
                .run(ration, WARM_UP_SECONDS);
    }

    long requests() {
        return ration.caller(null)
                .get("/q/metrics")
                .text()
                .lines()
                .filter(line -> line.startsWith("ration_requests_total"))
                .mapToLong(line -> (long) Double.parseDouble(line.substring(line.lastIndexOf(' ') + 1)))
                .sum();
    }

    /** A subject's first consume reads the table, which is not what is being timed. */
    void prepare(ClientTrial trial) {
        if (!trial.isPeer() && !trial.operation.equals("rate") && !expected.containsKey(name(trial))) {
            sum("/quota/consume", DEMAND, trial.load, "used");
            expected.put(name(trial), (long) trial.load.keys());
        }
    }

    void prove(ClientTrial trial, Application application, long calls) {
        long wanted = expected.merge(name(trial), trial.operation.equals("check") ? 0 : calls, Long::sum);
        long counted = counted(trial, application);
        // What is left of a lease comes back within a quarter of a second.
        for (int look = 0; look < 10 && counted > wanted; look++) {
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(100));
            counted = counted(trial, application);
        }
        if (counted != wanted) {
            throw new IllegalStateException(
                    trial.name() + ", " + trial.operation + ": " + wanted + " allowed, but " + counted + " counted");
        }
    }

    private long counted(ClientTrial trial, Application application) {
        Load load = trial.load;
        return switch (trial.operation) {
            case "peer" ->
                application.ask("counted " + load.prefix() + " " + load.keys()).get(0);
            case "rate" ->
                load.keys() * LIMIT
                        - sum("/rateLimit", "{\"user\":\"%s\",\"api\":\"search\",\"cost\":0}", load, "remaining");
            default -> sum("/quota/check", DEMAND, load, "used");
        };
    }

    private long sum(String path, String entry, Load load, String field) {
        long sum = 0;
        for (int from = 0; from < load.keys(); from += ARRAY) {
            String array = IntStream.range(from, Math.min(load.keys(), from + ARRAY))
                    .mapToObj(i -> entry.replace("%s", load.prefix() + i))
                    .collect(Collectors.joining(",", "[", "]"));
            for (JsonNode answer :
                    ration.service().post(path, array).expect(200).json()) {
                sum += answer.required(field).asLong();
            }
        }
        return sum;
    }

    private static String name(ClientTrial trial) {
        String counter = trial.isPeer() ? trial.language : trial.operation.equals("rate") ? "rate" : "quota";
        return counter + " " + trial.load.prefix();
    }
}
