package dev.ration.wiring;

import dev.ration.audit.Audit;
import dev.ration.audit.Changes;
import dev.ration.flow.Time;
import dev.ration.jobs.Workers;
import dev.ration.metrics.Metrics;
import dev.ration.notify.Notifications;
import dev.ration.quota.Intake;
import dev.ration.quota.Quotas;
import dev.ration.quota.exact.Ledger;
import dev.ration.quota.exact.lanes.LaneShape;
import dev.ration.quota.fast.AccountSync;
import dev.ration.quota.fast.Changeover;
import dev.ration.quota.fast.Counters;
import dev.ration.quota.fast.Degraded;
import dev.ration.quota.fast.Flush;
import dev.ration.quota.fast.Frees;
import dev.ration.quota.fast.Repairs;
import dev.ration.quota.history.History;
import dev.ration.rate.RateActivity;
import dev.ration.rate.RateEngine;
import dev.ration.rate.RateLimiter;
import dev.ration.rate.RateReservations;
import dev.ration.rate.RateRules;
import dev.ration.redis.Commands;
import dev.ration.redis.Redis;
import dev.ration.redis.counter.RedisCounters;
import dev.ration.redis.rate.RedisActivity;
import dev.ration.redis.rate.RedisRates;
import dev.ration.redis.rate.RedisReservations;
import dev.ration.settings.Settings;
import dev.ration.table.FallbackTable;
import dev.ration.table.RetryingTable;
import dev.ration.table.Table;
import dev.ration.terms.TermsCache;
import dev.ration.terms.cache.Cached;
import dev.ration.terms.cache.Stamps;
import dev.ration.wire.Access;
import dev.ration.wire.Operation;
import io.vertx.core.Vertx;
import java.security.SecureRandom;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.random.RandomGenerator;

/**
 * Builds the rules and their stores. Each part is built once, when start-up first asks for it, so a process has only
 * what its operations need. A part stands below those that it is made from.
 */
public final class Parts implements AutoCloseable {
    private final Settings settings;
    private final Set<Operation> operations;
    private final Tables tables;
    private final Time time;
    private final RandomGenerator random;
    private final Metrics metrics;
    private final Vertx vertx;
    private final UnaryOperator<Commands> relay;
    private final Table table;
    /** For reading policies and rules. It falls back on the replica, if there is one. */
    private final Table rules;

    private final Map<Class<?>, Object> built = new LinkedHashMap<>();

    public Parts(Settings settings, Set<Operation> operations, Tables tables, Metrics metrics, Vertx vertx) {
        this(settings, operations, tables, Time.system(), new SecureRandom(), metrics, vertx, redis -> redis);
    }

    /** {@code relay} stands between the counters and Redis. */
    public Parts(
            Settings settings,
            Set<Operation> operations,
            Tables tables,
            Time time,
            RandomGenerator random,
            Metrics metrics,
            Vertx vertx,
            UnaryOperator<Commands> relay) {
        this.settings = settings;
        this.operations = operations;
        this.tables = tables;
        this.time = time;
        this.random = random;
        this.metrics = metrics;
        this.vertx = vertx;
        this.relay = relay;
        table = new RetryingTable(tables.home(), time);
        rules = tables.replica() == null ? table : new FallbackTable(table, tables.replica());
    }

    public Settings settings() {
        return settings;
    }

    public Time time() {
        return time;
    }

    public RandomGenerator random() {
        return random;
    }

    public Metrics metrics() {
        return metrics;
    }

    public Vertx vertx() {
        return vertx;
    }

    public Table table() {
        return table;
    }

    boolean serves(Operation operation) {
        return operations.contains(operation);
    }

    Table rules() {
        return rules;
    }

    Stamps stamps() {
        return once(Stamps.class, () -> new Stamps(rules, time));
    }

    public TermsCache termsCache() {
        return once(TermsCache.class, () -> new TermsCache(rules, stamps(), time));
    }

    public Audit audit() {
        return once(Audit.class, () -> new Audit(table, time, random));
    }

    Changes changes() {
        return once(Changes.class, () -> new Changes(table, audit(), stamps(), time, random));
    }

    public Workers workers() {
        return once(Workers.class, () -> new Workers(table, time, random));
    }

    public Notifications notifications() {
        return once(Notifications.class, () -> new Notifications(table, time));
    }

    Redis redis() {
        return once(
                Redis.class,
                () -> new Redis(vertx, settings.redis, settings.table, settings.redisTimeoutMillis, metrics));
    }

    public RateRules rateRules() {
        return once(RateRules.class, () -> new RateRules(table, rules, stamps(), changes(), time, random));
    }

    public RateEngine rateEngine() {
        return once(RateEngine.class, () -> new RateEngine(new RedisRates(redis(), time), time));
    }

    RateLimiter rateLimiter() {
        return once(RateLimiter.class, () -> new RateLimiter(rateRules(), termsCache(), rateEngine(), time));
    }

    RateReservations rateReservations() {
        return once(
                RateReservations.class,
                () -> new RateReservations(rateLimiter(), rateEngine(), new RedisReservations(redis()), time, random));
    }

    public RateActivity rateActivity() {
        return once(RateActivity.class, () -> new RateActivity(new RedisActivity(redis(), time), time));
    }

    private Repairs repairs() {
        return once(Repairs.class, () -> new Repairs());
    }

    private RedisCounters counterStore() {
        return once(
                RedisCounters.class,
                () -> new RedisCounters(relay.apply(redis()), table, repairs(), time, random, settings.idMemoryMillis));
    }

    private Ledger ledgerAlone() {
        return once(
                Ledger.class,
                () -> Ledger.of(
                        table,
                        termsCache(),
                        notifications(),
                        LaneShape.of(table.limits()),
                        settings.historyMillis,
                        time,
                        random));
    }

    private AccountSync accountSync() {
        return once(
                AccountSync.class,
                () -> new AccountSync(
                        counterStore(),
                        table,
                        ledgerAlone().accounts(),
                        ledgerAlone().warnings(),
                        ledgerAlone().reportIndex(),
                        time));
    }

    private Changeover changeover() {
        return once(
                Changeover.class,
                () -> new Changeover(
                        counterStore(), accountSync(), table, ledgerAlone().accounts(), time));
    }

    /** Whatever places a hold first brings in what a counter still has. Operations with no right to Redis place none. */
    public Ledger ledger() {
        if (operations.stream().anyMatch(operation -> Access.of(operation).redis())) {
            ledgerAlone().accounts().join(changeover());
        }
        return ledgerAlone();
    }

    Quotas quotas() {
        return once(Quotas.class, () -> {
            long idMillis = settings.idMemoryMillis;
            var counters = new Counters(
                    termsCache(), counterStore(), accountSync(), changeover(), degraded(), repairs(), time);
            return new Quotas(termsCache(), ledger().meter(), counters, audit(), time, idMillis + Cached.SPREAD_MILLIS);
        });
    }

    Frees frees() {
        return new Frees(
                termsCache(), ledger().meter(), ledger().accounts(), accountSync(), degraded(), repairs(), time);
    }

    private Degraded degraded() {
        return once(
                Degraded.class,
                () -> new Degraded(
                        table,
                        ledger().accounts(),
                        ledger().warnings(),
                        accountSync(),
                        repairs(),
                        time,
                        settings.idMemoryMillis));
    }

    public Intake intake() {
        return once(Intake.class, () -> new Intake(termsCache(), quotas(), time));
    }

    History history() {
        return once(
                History.class,
                () -> new History(
                        table,
                        termsCache(),
                        ledger().accounts(),
                        ledger().dailyPoints(),
                        time,
                        settings.historyMillis));
    }

    Flush flush() {
        return once(
                Flush.class,
                () -> new Flush(counterStore(), accountSync(), repairs(), termsCache(), table, workers(), time));
    }

    /** What is built, in order. */
    Set<Class<?>> built() {
        return built.keySet();
    }

    @Override
    public void close() {
        if (built.get(Redis.class) instanceof Redis redis) {
            redis.close();
        }
        tables.closer().run();
    }

    synchronized <T> T once(Class<T> type, Supplier<T> constructor) {
        // Not computeIfAbsent: a constructor asks for other parts.
        Object part = built.get(type);
        if (part == null) {
            part = constructor.get();
            built.put(type, part);
        }
        return type.cast(part);
    }
}
