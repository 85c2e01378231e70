package dev.ration.benchmark;

import dev.ration.testkit.Dynalite;
import dev.ration.testkit.LocalServer;
import dev.ration.testkit.RationServer;
import dev.ration.testkit.RedisServer;
import io.vertx.core.Future;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.LongFunction;
import java.util.stream.Stream;

/** A server with stores of its own and the workloads' limits, and the driver that loads it. */
final class Bench implements AutoCloseable {
    final RedisServer redis = RedisServer.start("--auto-aof-rewrite-percentage", "0");
    final RationServer ration;
    final Driver driver;

    /** A run at full speed. CPU time and spending are for one operation. */
    record Peak(double perSecond, double serverMicros, Spend spend) {}

    private Bench(Function<String, RationServer> onRedis) {
        ration = onRedis.apply(redis.url());
        driver = new Driver(ration);
        Workloads.setUp(ration.admin());
    }

    /** On an embedded table in which so many users have an account. */
    static Bench embedded(long users, List<String> jvmFlags) {
        return new Bench(
                redis -> RationServer.embedded(redis, Map.of(), jvmFlags, table -> StoredUsers.fill(table, users)));
    }

    static Bench on(Dynalite table) {
        return new Bench(redis -> RationServer.start(table, redis, Map.of()));
    }

    Peak peak(LongFunction<Future<Long>> operation, double seconds) {
        Spend before = Spend.of(ration, redis);
        awaitQuiet();
        long serverBefore = Processes.cpuNanos(ration.pid());

        Driver.Result run = driver.flatOut(operation, seconds);
        return new Peak(
                run.perSecond(),
                (Processes.cpuNanos(ration.pid()) - serverBefore) / 1e3 / run.operations(),
                Spend.of(ration, redis).each(before, (double) run.operations()));
    }

    Driver.Result atRate(LongFunction<Future<Long>> operation, double seconds, double perSecond) {
        awaitQuiet();
        return driver.atRate(operation, seconds, perSecond);
    }

    void awaitQuiet() {
        Processes.awaitQuiet(List.of(ration));
    }

    @Override
    public void close() {
        driver.close();
        Stream.of(ration, redis).forEach(LocalServer::close);
    }
}
