package dev.ration.benchmark;

import dev.ration.dynamodb.DynamoClients;
import dev.ration.testkit.Dynalite;
import dev.ration.testkit.RationServer;
import dev.ration.testkit.RedisServer;
import io.vertx.core.Future;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.LongFunction;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import software.amazon.awssdk.services.dynamodb.DynamoDbAsyncClient;
import software.amazon.awssdk.services.dynamodb.model.AttributeValue;
import software.amazon.awssdk.services.dynamodb.model.WriteRequest;

/**
 * Reserve plus commit through the server, in turns with the bare SDK making the same writes to the same table. It is
 * done again as the table grows, so the ratio to the SDK shows whether Ration's own cost stays flat.
 */
public final class LedgerBenchmark {
    private static final int BATCH = 25;

    private LedgerBenchmark() {}

    public static void main(String[] arguments) {
        Options options = Options.parse(
                arguments, Map.of("subjects", "10000 1000000", "seconds", "2", "rounds", "3", "warm-up", "20"));
        try (RedisServer redis = RedisServer.start();
                Dynalite table = Dynalite.start();
                RationServer ration = RationServer.start(table, redis.url(), Map.of(), List.of());
                DynamoDbAsyncClient client = DynamoClients.local(table.endpoint());
                Driver driver = new Driver(ration)) {
            Workloads.setUp(ration.admin());
            var bare = new BareWrites(client, driver);
            long stored = 0;
            System.out.println(
                    "| Subjects | Bare SDK | Reserve and commit | Share | Check | Reserve and commit, any subject | Check, any subject |");
            System.out.println("| --: | --: | --: | --: | --: | --: | --: |");
            for (long subjects :
                    options.words("subjects").stream().map(Long::valueOf).toList()) {
                driver.flatOut(
                        batch -> store(client, driver, batch), 3600, stored / BATCH, (subjects - stored) / BATCH);
                driver.flatOut(
                        bare::reserveAndCommit,
                        stored == 0 ? options.number("warm-up") / 2.0 : 1,
                        subjects << 20,
                        Long.MAX_VALUE);
                List<LongFunction<Future<Long>>> contenders = List.of(
                        bare::reserveAndCommit,
                        driver.calling(n -> Workloads.reserveAndCommit("user:" + n % Workloads.USERS, n)),
                        driver.calling(n ->
                                Workloads.post("check", Workloads.demand("user:" + n % Workloads.USERS, "exact"), 200)),
                        driver.calling(n -> Workloads.reserveAndCommit("user:" + n * 7919 % subjects, n)),
                        driver.calling(n -> Workloads.post(
                                "check", Workloads.demand("user:" + n * 7919 % subjects, "exact"), 200)));
                driver.flatOut(contenders.get(1), stored == 0 ? options.number("warm-up") : 1);
                driver.flatOut(contenders.get(4), 3);
                stored = subjects;
                double[] rates = medians(driver, contenders, options);
                System.out.printf(
                        Locale.ROOT,
                        "| %,d | %,.0f | %,.0f | %.0f%% | %,.0f | %,.0f | %,.0f |%n",
                        subjects,
                        rates[0],
                        rates[1],
                        100 * rates[1] / rates[0],
                        rates[2],
                        rates[3],
                        rates[4]);
            }
        }
    }

    private static double[] medians(Driver driver, List<LongFunction<Future<Long>>> contenders, Options options) {
        double[][] rates = new double[contenders.size()][options.number("rounds")];
        for (int round = 0; round < rates[0].length; round++) {
            for (int i = 0; i < rates.length; i++) {
                rates[i][round] = driver.flatOut(contenders.get(i), options.number("seconds"))
                        .perSecond();
            }
        }
        return Stream.of(rates)
                .mapToDouble(runs -> Arrays.stream(runs).sorted().toArray()[runs.length / 2])
                .toArray();
    }

    /** Writes accounts straight into the table, which is many times quicker than through the API. */
    private static Future<Long> store(DynamoDbAsyncClient client, Driver driver, long batch) {
        AttributeValue some = BareWrites.number(1000);
        List<WriteRequest> accounts = LongStream.range(batch * BATCH, (batch + 1) * BATCH)
                .mapToObj(user -> Map.of(
                        "pk",
                        BareWrites.text("account#user:" + user),
                        "sk",
                        BareWrites.text("exact0#"),
                        "format",
                        BareWrites.number(1),
                        "used",
                        some,
                        "total",
                        some,
                        "own",
                        some))
                .map(item ->
                        WriteRequest.builder().putRequest(put -> put.item(item)).build())
                .toList();
        return Future.fromCompletionStage(
                client.batchWriteItem(request -> request.requestItems(Map.of("ration", accounts)))
                        .thenApply(done -> System.nanoTime()),
                driver.loop());
    }
}
