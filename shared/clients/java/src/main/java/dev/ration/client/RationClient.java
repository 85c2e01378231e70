package dev.ration.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import java.net.URI;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Ration for a Java program. Make one for the process, share it between threads, and close it at shutdown.
 *
 * <pre>{@code
 * try (Hold hold = ration.reserve("user:ana", "storage", size)) {
 *     if (hold.allowed()) {
 *         hold.commit(upload());
 *     }
 * }
 * }</pre>
 *
 * A refusal and an outage are {@link Decision}s. A request that the service will never take, such as one for a
 * resource with no policy, throws {@link RationException}.
 *
 * <p>Each {@code Async} form does the same without blocking. Its callbacks run on the client's threads, one after another
 * for the calls that shared a request, so give slow ones an executor of your own.
 */
public final class RationClient implements AutoCloseable {
    private static final Duration USUAL_TTL = Duration.ofMinutes(15);
    private static final Duration USUAL_RATE_TTL = Duration.ofMinutes(1);

    private final Transport transport;
    private final Accounts accounts;
    private final Quotas quotas;
    private final Workers workers;
    private final Reports reports;
    private final Rates rates;
    private final Transfers transfers;
    private final Duration closeTimeout;
    private volatile boolean closed;

    public RationClient(URI url, String key) {
        this(url, Credentials.key(key), ClientOptions.DEFAULT);
    }

    public RationClient(URI url, Credentials credentials, ClientOptions options) {
        if (!String.valueOf(url.getScheme()).matches("(?i)https?")
                || url.getHost() == null
                || url.getRawUserInfo() != null
                || url.getRawQuery() != null
                || url.getRawFragment() != null) {
            throw new IllegalArgumentException("Ration's URL must look like https://host or http://host:8080/path");
        }
        workers = new Workers(options.timeout());
        transport = new Transport(url, credentials, options.timeout());
        accounts = new Accounts(options.gateways(), options.clock());

        reports = new Reports(new BacklogSender(transport, accounts, options.clock()));
        quotas = new Quotas(transport, workers, accounts, reports, options.clock());
        rates = new Rates(transport, workers, reports, options);
        transfers = new Transfers(transport, accounts, reports.backlog);
        closeTimeout = options.closeTimeout();
    }

    /** Sets quota aside for 15 minutes. */
    public Hold reserve(String subject, String resource, long amount) {
        return reserve(subject, Map.of(resource, amount), USUAL_TTL);
    }

    /** Sets aside all of these amounts, by resource, or none. */
    public Hold reserve(String subject, Map<String, Long> amounts, Duration ttl) {
        return quotas().reserve(new Demand(subject, amounts), ttl);
    }

    public CompletableFuture<Hold> reserveAsync(String subject, String resource, long amount) {
        return reserveAsync(subject, Map.of(resource, amount), USUAL_TTL);
    }

    public CompletableFuture<Hold> reserveAsync(String subject, Map<String, Long> amounts, Duration ttl) {
        return quotas().reserveAsync(new Demand(subject, amounts), ttl);
    }

    /** Whether this would pass. Changes no count. */
    public Decision check(String subject, String resource, long amount) {
        return quotas().check(new Demand(subject, Map.of(resource, amount)));
    }

    public CompletableFuture<Decision> checkAsync(String subject, String resource, long amount) {
        return quotas().checkAsync(new Demand(subject, Map.of(resource, amount)));
    }

    /** Decides and counts in one step. */
    public Decision consume(String subject, String resource, long amount) {
        return consume(subject, Map.of(resource, amount), null);
    }

    /** A key of your own, such as a message's id, lets you repeat the call, from any process, and be charged once. */
    public Decision consume(String subject, Map<String, Long> amounts, @Nullable String idempotencyKey) {
        return quotas().consume(new Demand(subject, amounts), idempotencyKey);
    }

    public CompletableFuture<Decision> consumeAsync(String subject, String resource, long amount) {
        return consumeAsync(subject, Map.of(resource, amount), null);
    }

    public CompletableFuture<Decision> consumeAsync(
            String subject, Map<String, Long> amounts, @Nullable String idempotencyKey) {
        return quotas().consumeAsync(new Demand(subject, amounts), idempotencyKey);
    }

    /**
     * Like {@link #consume}, but a busy subject is decided in this process and reported in batches, which may take it
     * up to 1% past its limit. A call waits for the service when the subject is new, idle or near its limit.
     */
    public Decision meter(String subject, String resource, long amount) {
        return quotas().meter(subject, resource, amount);
    }

    public CompletableFuture<Decision> meterAsync(String subject, String resource, long amount) {
        return quotas().meterAsync(subject, resource, amount);
    }

    /** Lowers a level, or refunds a charge in the open window. If the service gives no answer, this returns, and the free is sent when it does. */
    public void free(String subject, String resource, long amount) {
        free(subject, Map.of(resource, amount), null);
    }

    public void free(String subject, Map<String, Long> amounts, @Nullable String idempotencyKey) {
        quotas().free(new Demand(subject, amounts), Demand.keyOrNew(idempotencyKey));
    }

    public CompletableFuture<Void> freeAsync(String subject, String resource, long amount) {
        return freeAsync(subject, Map.of(resource, amount), null);
    }

    public CompletableFuture<Void> freeAsync(
            String subject, Map<String, Long> amounts, @Nullable String idempotencyKey) {
        return quotas().freeAsync(new Demand(subject, amounts), Demand.keyOrNew(idempotencyKey));
    }

    /** Moves a level's usage, all or nothing, unless the receiver has no room. The standings are the receiver's. */
    public Decision transfer(String from, String to, String resource, long amount) {
        return transfer(from, to, Map.of(resource, amount), null);
    }

    /** One that is unavailable may have been made: repeat it with a key of your own. */
    public Decision transfer(String from, String to, Map<String, Long> amounts, @Nullable String idempotencyKey) {
        mustBeOpen();
        return transfers.transfer(new Demand(from, amounts), to, Demand.keyOrNew(idempotencyKey));
    }

    public CompletableFuture<Decision> transferAsync(
            String from, String to, Map<String, Long> amounts, @Nullable String idempotencyKey) {
        mustBeOpen();
        var sent = new Demand(from, amounts);
        String key = Demand.keyOrNew(idempotencyKey);
        return workers.call(() -> transfers.transfer(sent, to, key), Decision.Unavailable::of);
    }

    public Credits credits() {
        return new Credits(this, workers);
    }

    /** The subject's standing for each resource. Throws {@link UnavailableException} in an outage. */
    public List<Standing> usage(String subject) {
        Transport.Answer answer = transport.send("GET", path("/quota/usage", Map.of("subject", subject)), null);
        List<Standing> usage = Standing.readAll(answer.body().path("usage"));
        accounts.keep(usage, Account.Source.USAGE, answer.askedAtNanos());
        return usage;
    }

    public CompletableFuture<List<Standing>> usageAsync(String subject) {
        return workers.call(() -> usage(subject));
    }

    /** Decides and counts a call. An outage is a decision that is {@link RateDecision#unavailable}. */
    public RateDecision rateLimit(RateCall call) {
        return rates.decide(call);
    }

    /** The same for a user, except that an outage throws {@link UnavailableException}. */
    public RateDecision rateLimit(String user, String api, long cost) {
        return orThrow(rateLimit(RateCall.ofUser(user, api).withCost(cost)));
    }

    /** For a caller known only by its IP address. An outage throws {@link UnavailableException}. */
    public RateDecision rateLimitAddress(String ip, String api, long cost) {
        return orThrow(rateLimit(RateCall.ofAddress(ip, api).withCost(cost)));
    }

    public CompletableFuture<RateDecision> rateLimitAsync(RateCall call) {
        return rates.decideAsync(call);
    }

    /** An outage is a decision that is {@link RateDecision#unavailable}. */
    public CompletableFuture<RateDecision> rateLimitAsync(String user, String api, long cost) {
        return rateLimitAsync(RateCall.ofUser(user, api).withCost(cost));
    }

    /** Counts the call's cost as an estimate, and holds a slot of any limit on concurrency, for a minute. */
    public RateHold reserveRate(RateCall call) {
        return reserveRate(call, USUAL_RATE_TTL);
    }

    public RateHold reserveRate(RateCall call, Duration ttl) {
        mustBeOpen();
        return rates.reserve(call, ttl);
    }

    public CompletableFuture<RateHold> reserveRateAsync(RateCall call) {
        return reserveRateAsync(call, USUAL_RATE_TTL);
    }

    public CompletableFuture<RateHold> reserveRateAsync(RateCall call, Duration ttl) {
        mustBeOpen();
        return rates.reserveAsync(call, ttl);
    }

    /**
     * Any other request of the API. It is retried, so give it an id if it takes one.
     *
     * @param body maps, lists and plain values, or a {@code JsonNode}
     */
    public JsonNode call(String method, String path, Map<String, String> query, @Nullable Object body) {
        JsonNode answer = transport.send(method, path(path, query), body).body();
        if (!method.equals("GET")) {
            transport.noteChange();
        }
        return answer;
    }

    public CompletableFuture<JsonNode> callAsync(
            String method, String path, Map<String, String> query, @Nullable Object body) {
        return workers.call(() -> call(method, path, query, body));
    }

    /** How many reports wait to be sent. */
    public int unsent() {
        return reports.backlog.size();
    }

    /** Lets calls finish, gives leases back, and sends all that is unsent. Throws {@link UnavailableException}, and logs each report, if it cannot in time. */
    @Override
    public void close() {
        closed = true;
        rates.endLeases();
        reports.finish(workers.awaitIdle(closeTimeout));
    }

    static String path(String path, Map<String, String> query) {
        var joined = new StringJoiner("&", path + "?", "").setEmptyValue(path);
        // A signature takes a plus for itself and not for a space.
        query.forEach((name, value) ->
                joined.add(name + "=" + URLEncoder.encode(value, UTF_8).replace("+", "%20")));
        return joined.toString();
    }

    private static RateDecision orThrow(RateDecision decision) {
        if (decision.outage() != null) {
            throw decision.outage();
        }
        return decision;
    }

    private Quotas quotas() {
        mustBeOpen();
        return quotas;
    }

    private void mustBeOpen() {
        if (closed) {
            throw new IllegalStateException("The client is closed");
        }
    }
}
