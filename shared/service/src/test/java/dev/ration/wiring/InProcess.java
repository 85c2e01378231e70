package dev.ration.wiring;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ration.admin.Policies;
import dev.ration.api.KeyScope;
import dev.ration.api.Reply;
import dev.ration.api.Request;
import dev.ration.flow.ManualTime;
import dev.ration.metrics.Metrics;
import dev.ration.redis.Commands;
import dev.ration.settings.Settings;
import dev.ration.table.Table;
import dev.ration.table.TableKeys;
import dev.ration.table.Update;
import dev.ration.testkit.Answer;
import dev.ration.testkit.Dynalite;
import dev.ration.testkit.RedisServer;
import dev.ration.wire.Operation;
import dev.ration.wire.Route;
import io.smallrye.mutiny.Uni;
import io.vertx.core.Vertx;
import java.net.http.HttpHeaders;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;

/** Ration in the test's own JVM, on a table of its own, with a clock that the test moves. The table is embedded, unless the test or {@code -Dration.store=dynamodb} asks for dynalite. */
public final class InProcess implements AutoCloseable {
    private static final Vertx VERTX = Vertx.vertx();

    private final ManualTime time;
    private final Map<String, String> variables;
    private final List<JobModule> modules;
    private final Ration ration;

    private InProcess(
            ManualTime time,
            Map<String, String> variables,
            UnaryOperator<Table> wrap,
            UnaryOperator<Commands> relay,
            List<JobModule> modules) {
        this.modules = modules;
        this.time = time;
        this.variables = variables;
        var settings = new Settings(variables);
        List<Runnable> closers = new ArrayList<>();
        Tables opened = settings.dynamoEndpoint == null
                ? new Tables(
                        EmbeddedTables.open(settings.table, closers),
                        Tables.replica(settings, Metrics.none()),
                        () -> closers.forEach(Runnable::run))
                : Tables.dynamo(settings, Metrics.none());
        var tables = new Tables(wrap.apply(opened.home()), opened.replica(), opened.closer());
        var parts = new Parts(
                settings,
                EnumSet.allOf(Operation.class),
                tables,
                time,
                new SecureRandom(),
                Metrics.none(),
                VERTX,
                relay);
        ration = new Ration(parts, modules, null, ServerParts.handlers(parts));
    }

    public static InProcess start() {
        return start(Map.of(), table -> table);
    }

    /** The variables for a test of what DynamoDB is asked. */
    public static Map<String, String> onDynamo() {
        return Map.of("RATION_DYNAMODB_ENDPOINT", Dynalite.shared().endpoint().toString());
    }

    /** {@code wrap} stands between Ration and the table, to count calls or to inject faults. */
    public static InProcess start(Map<String, String> more, UnaryOperator<Table> wrap, JobModule... modules) {
        Map<String, String> variables = new HashMap<>();
        if (Dynalite.isChosen()) {
            variables.putAll(onDynamo());
        }
        variables.put("RATION_REDIS_URL", RedisServer.shared().url());
        variables.put("RATION_TABLE", "test-" + UUID.randomUUID());
        variables.putAll(more);
        // No earlier release wrote this table, so the first run of expire has nothing to upgrade.
        UnaryOperator<Table> upgraded = table -> {
            table.update(new Update(TableKeys.UPGRADE_BEGUN)).await().atMost(Duration.ofMinutes(1));
            return wrap.apply(table);
        };
        return new InProcess(
                new ManualTime("2027-03-10T12:00:00Z"), variables, upgraded, redis -> redis, List.of(modules));
    }

    /** A second process, with its own caches, on the same stores and clock. */
    public InProcess another() {
        return another(table -> table);
    }

    public InProcess another(UnaryOperator<Table> wrap) {
        return new InProcess(time, variables, wrap, redis -> redis, modules);
    }

    /** A second process, with {@code relay} between its counters and Redis. */
    public InProcess anotherThrough(UnaryOperator<Commands> relay) {
        return new InProcess(time, variables, table -> table, relay, modules);
    }

    public InProcess anotherWith(JobModule module) {
        return new InProcess(time, variables, table -> table, redis -> redis, List.of(module));
    }

    public ManualTime time() {
        return time;
    }

    public Ration ration() {
        return ration;
    }

    public Policies policies() {
        return Administration.of(ration.parts()).policies();
    }

    public Answer get(String path) {
        return send("GET", path, "", Map.of()).join();
    }

    /** In every body, single quotes stand for double ones. */
    public Answer post(String path, String json) {
        return send("POST", path, json, Map.of()).join();
    }

    public Answer put(String path, String json) {
        return send("PUT", path, json, Map.of()).join();
    }

    public Answer delete(String path) {
        return send("DELETE", path, "", Map.of()).join();
    }

    public CompletableFuture<Answer> send(String method, String uri, String json, Map<String, String> headers) {
        return serve(ration, method, uri, json, headers)
                .subscribeAsCompletionStage()
                .orTimeout(1, TimeUnit.MINUTES);
    }

    public static Uni<Answer> serve(
            Ration ration, String method, String uri, String json, Map<String, String> headers) {
        return serve(ration, method, uri, json, headers, KeyScope.UNLIMITED);
    }

    /** As an admin whose key has that scope. */
    public Answer send(KeyScope scope, String method, String uri, String json) {
        return serve(ration, method, uri, json, Map.of(), scope).await().atMost(Duration.ofMinutes(1));
    }

    private static Uni<Answer> serve(
            Ration ration, String method, String uri, String json, Map<String, String> headers, KeyScope scope) {
        String[] parts = uri.split("\\?", 2);
        Route.Match match = Route.match(method, parts[0]);
        byte[] body = json.replace('\'', '"').getBytes(UTF_8);
        var request = new Request(
                match.route(),
                match.pathValues(),
                parts.length > 1 ? parts[1] : "",
                headers::get,
                () -> body,
                "tester",
                "127.0.0.1",
                scope);
        return ration.api().serve(request).map(InProcess::answer);
    }

    @Override
    public void close() {
        ration.close();
    }

    private static Answer answer(Reply reply) {
        Map<String, List<String>> headers = new HashMap<>();
        headers.put("Content-Type", List.of(reply.contentType()));
        reply.headers().forEach((name, value) -> headers.put(name, List.of(value)));
        return new Answer(
                reply.status(), HttpHeaders.of(headers, (name, value) -> true), new String(reply.body(), UTF_8));
    }
}
