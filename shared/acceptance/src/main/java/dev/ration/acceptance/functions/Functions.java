package dev.ration.acceptance.functions;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.ration.acceptance.Target;
import dev.ration.dynamodb.DynamoClients;
import dev.ration.dynamodb.LocalTables;
import dev.ration.testkit.Dynalite;
import dev.ration.testkit.RedisServer;
import dev.ration.value.Texts;
import dev.ration.wire.Access;
import dev.ration.wire.Operation;
import java.net.URI;
import java.time.Duration;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The functions behind their gateway, each given what the stack gives it and no more. */
public final class Functions implements Target {
    private static final Duration TIMEOUT = Duration.ofSeconds(55);
    private static final Pattern SECRET = Pattern.compile("RATION_(REDIS_URL|.*_PASSWORD|WEBHOOK_SECRET(_\\d)?)");

    private final Packaging packaging;
    private final Map<String, String> variables = new HashMap<>();
    private final Map<Operation, Fleet> fleets = new EnumMap<>(Operation.class);
    private final List<CompletableFuture<Outcome>> started = new CopyOnWriteArrayList<>();
    private final Account account;
    private final Loopback gateway;

    public Functions(Packaging packaging, Dynalite dynalite, @Nullable String redisUrl, Map<String, String> more) {
        this.packaging = packaging;
        account = new Account(
                dynalite.endpoint(),
                (job, event) -> started.add(CompletableFuture.supplyAsync(() -> invoke(job, event))));
        variables.put("RATION_TABLE", "ration");
        variables.put("RATION_FUNCTION_PREFIX", Account.FUNCTION_PREFIX);
        if (redisUrl != null) {
            set("RATION_REDIS_URL", redisUrl);
        }
        more.forEach(this::set);
        createTable(dynalite, more.getOrDefault("RATION_TABLE", "ration"));
        for (Operation operation : Operation.values()) {
            fleets.put(operation, new Fleet(() -> coldStart(operation)));
        }
        gateway = new Loopback(0, new Gateway(this));
    }

    /** Functions on a table of their own, which also keeps their keys in Redis apart. */
    static Functions alone(String redisUrl, Map<String, String> more) {
        Map<String, String> variables = new HashMap<>(more);
        variables.put("RATION_TABLE", "test-" + UUID.randomUUID());
        return new Functions(Packaging.chosen().orElseThrow(), Dynalite.shared(), redisUrl, variables);
    }

    static Functions alone() {
        return alone(RedisServer.shared().url(), Map.of());
    }

    @Override
    public URI uri() {
        return gateway.uri();
    }

    @Override
    public JsonNode runJob(String name, String json) {
        Outcome outcome = invoke(Texts.keyword(Operation.values(), name), json);
        if (outcome.failed() && outcome.error().startsWith("The job " + name + " failed")) {
            // The server answers with a run that reports failure. Here it is only on record.
            return viewer().get("/jobs")
                    .expect(200)
                    .json()
                    .path("jobs")
                    .valueStream()
                    .filter(run -> run.path("name").asText().equals(name))
                    .findAny()
                    .orElseThrow();
        }
        return outcome.result();
    }

    @Override
    public String log() {
        return fleets.values().stream().map(Fleet::log).collect(Collectors.joining());
    }

    @Override
    public void close() {
        started.forEach(job -> job.exceptionally(failure -> null).join());
        gateway.close();
        recycle();
        account.close();
    }

    public Outcome invoke(Operation function, Object event) {
        return invoke(function, event, TIMEOUT);
    }

    Outcome invoke(Operation function, Object event, Duration timeout) {
        Outcome outcome = fleet(function).invoke(event.toString(), timeout);
        account.assertNothingDenied();
        return outcome;
    }

    /** Starts a process that belongs to the caller. */
    Sandbox coldStart(Operation function) {
        return coldStart(function, Map.of(), List.of());
    }

    Sandbox coldStart(Operation function, Map<String, String> more, List<String> properties) {
        Map<String, String> own = new HashMap<>(account.variablesFor(function));
        own.putAll(variables);
        own.putAll(more);
        own.put("RATION_FUNCTION", function.keyword());
        own.keySet()
                .removeIf(name ->
                        name.startsWith("RATION_REDIS") && !Access.of(function).redis());
        return Sandbox.start(packaging, function, own, properties);
    }

    /** The processes that are running. */
    public List<Long> pids() {
        return fleets.values().stream().flatMap(fleet -> fleet.pids().stream()).toList();
    }

    /** Gives each later call a new process. */
    public void recycle() {
        fleets.values().forEach(Fleet::recycle);
    }

    Fleet fleet(Operation function) {
        return requireNonNull(fleets.get(function));
    }

    Account account() {
        return account;
    }

    /** The invocations that the admin function has asked Lambda for. */
    List<CompletableFuture<Outcome>> started() {
        return List.copyOf(started);
    }

    private void set(String name, String value) {
        if (SECRET.matcher(name).matches()) {
            variables.put(name + "_SECRET", account.secret(value));
        } else {
            variables.put(name, value);
        }
    }

    private static void createTable(Dynalite dynalite, String name) {
        var client = DynamoClients.local(dynalite.endpoint());
        LocalTables.createIfMissing(client, name);
        // Closing takes two seconds, for which no test need wait.
        var unused = CompletableFuture.runAsync(client::close);
    }
}
