package dev.ration.client;

import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Prepaid credits. In an outage each call throws {@link UnavailableException}. */
public final class Credits {
    private static final String PATH = "/quota/credits";

    private final RationClient ration;
    private final Workers workers;

    Credits(RationClient ration, Workers workers) {
        this.ration = ration;
        this.workers = workers;
    }

    /** Gives a credit that never expires. */
    public Credit give(String subject, String resource, long amount, String reason) {
        return give(subject, resource, amount, reason, null, null);
    }

    /** An id of your own, such as a payment's, lets you repeat the call, from any process, and give the credit once. */
    public Credit give(
            String subject,
            String resource,
            long amount,
            String reason,
            @Nullable Instant validUntil,
            @Nullable String id) {
        Map<String, Object> body = new HashMap<>(Map.of(
                "subject",
                subject,
                "resource",
                resource,
                "amount",
                amount,
                "reason",
                reason,
                "id",
                Demand.keyOrNew(id)));
        if (validUntil != null) {
            body.put("validUntil", validUntil.toString());
        }
        return Credit.read(ration.call("POST", PATH, Map.of(), body));
    }

    public CompletableFuture<Credit> giveAsync(
            String subject,
            String resource,
            long amount,
            String reason,
            @Nullable Instant validUntil,
            @Nullable String id) {
        return workers.call(() -> give(subject, resource, amount, reason, validUntil, id));
    }

    /** In the order in which they are spent. */
    public List<Credit> of(String subject) {
        return ration.call("GET", PATH, Map.of("subject", subject), null)
                .path("credits")
                .valueStream()
                .map(Credit::read)
                .toList();
    }

    public CompletableFuture<List<Credit>> ofAsync(String subject) {
        return workers.call(() -> of(subject));
    }

    /** Voids what is left of a credit. */
    public Credit voidRest(String subject, String id) {
        return Credit.read(ration.call("DELETE", PATH + "/" + Demand.checkKey(id), Map.of("subject", subject), null));
    }

    public CompletableFuture<Credit> voidRestAsync(String subject, String id) {
        return workers.call(() -> voidRest(subject, id));
    }
}
