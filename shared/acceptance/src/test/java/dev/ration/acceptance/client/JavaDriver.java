package dev.ration.acceptance.client;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.ration.client.ClientOptions;
import dev.ration.client.Credentials;
import dev.ration.client.Credit;
import dev.ration.client.Decision;
import dev.ration.client.Hold;
import dev.ration.client.RateCall;
import dev.ration.client.RateDecision;
import dev.ration.client.RateHold;
import dev.ration.client.RationClient;
import dev.ration.client.RationException;
import dev.ration.client.Standing;
import dev.ration.client.UnavailableException;
import java.net.URI;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/** The Java client, in its asynchronous forms, which are built on the blocking ones. Each call has a thread of its own. */
final class JavaDriver implements Driver {
    private static final ObjectMapper JSON = new ObjectMapper();

    private RationClient ration;
    private volatile Hold hold;
    private volatile RateHold rateHold;

    @Override
    public void open(URI url, String key, Duration timeout) {
        ration = new RationClient(url, Credentials.key(key), ClientOptions.DEFAULT.withTimeout(timeout));
    }

    @Override
    public List<JsonNode> run(List<JsonNode> calls) {
        List<CompletableFuture<JsonNode>> results = calls.stream()
                .map(call ->
                        CompletableFuture.<JsonNode>supplyAsync(() -> result(call), work -> new Thread(work).start()))
                .toList();
        return results.stream().map(CompletableFuture::join).toList();
    }

    private ObjectNode result(JsonNode call) {
        try {
            return shown(make(call.get("call").asText(), call.get("with")));
        } catch (UnavailableException e) {
            return outcome("unavailable");
        } catch (RationException e) {
            return outcome("error").put("code", e.code());
        } catch (IllegalArgumentException | IllegalStateException e) {
            return outcome("error").put("detail", e.getMessage());
        }
    }

    private Object make(String name, JsonNode with) {
        String subject = with.path("subject").asText();
        String resource = with.path("resource").asText();
        long amount = with.path("amount").asLong(1);
        Map<String, Long> amounts = amounts(with);
        String key = with.path("idempotencyKey").textValue();
        String id = with.path("id").textValue();
        String ttlText = with.path("ttl").asText("15m");
        Duration ttl = Duration.parse("PT" + ttlText + (with.path("ttl").isNumber() ? "s" : ""));
        String from = with.path("from").asText();
        String to = with.path("to").asText();
        String reason = with.path("reason").asText();
        return switch (name) {
            case "rateLimit" -> ask(ration.rateLimitAsync(rateCall(with)));
            case "check" -> ask(ration.checkAsync(subject, resource, amount));
            case "consume" -> ask(ration.consumeAsync(subject, amounts, key));
            case "free" -> tell(ration.freeAsync(subject, amounts, key));
            case "usage" -> Map.of("usage", ask(ration.usageAsync(subject)));
            case "transfer" -> ask(ration.transferAsync(from, to, amounts, key));
            case "credit" -> ask(ration.credits().giveAsync(subject, resource, amount, reason, null, id));
            case "credits" -> Map.of("credits", ask(ration.credits().ofAsync(subject)));
            case "voidCredit" -> ask(ration.credits().voidRestAsync(subject, id));
            case "reserve" -> {
                rateHold = null;
                hold = ask(ration.reserveAsync(subject, amounts, ttl));
                yield hold.decision();
            }
            case "reserveRate" -> {
                rateHold = ask(ration.reserveRateAsync(rateCall(with), ttl));
                yield rateHold.decision();
            }
            default -> rateHold != null ? onRateHold(name, with.path("cost"), ttl) : onHold(name, with, ttl);
        };
    }

    private Object onHold(String name, JsonNode with, Duration ttl) {
        long amount = with.path("amount").asLong();
        Map<String, Long> items = with.has("items") ? amounts(with) : Map.of();
        return switch (name + (with.has("amount") ? " amount" : with.has("items") ? " items" : "")) {
            case "commit" -> tell(hold.commitAsync());
            case "commit amount" -> tell(hold.commitAsync(amount));
            case "commit items" -> tell(hold.commitAsync(items));
            case "extend" -> ask(hold.extendAsync(ttl));
            case "extend amount" -> ask(hold.growAsync(amount));
            case "extend items" -> ask(hold.growAsync(items));
            case "leave" -> tell(hold.closeAsync());
            default -> throw new AssertionError(name);
        };
    }

    private Object onRateHold(String name, JsonNode cost, Duration ttl) {
        return switch (name + (cost.isNumber() ? " cost" : "")) {
            case "commit" -> tell(rateHold.commitAsync());
            case "commit cost" -> tell(rateHold.commitAsync(cost.asLong()));
            case "extend" -> ask(rateHold.extendAsync(ttl));
            case "leave" -> tell(rateHold.closeAsync());
            default -> throw new AssertionError(name);
        };
    }

    private static <T> T ask(CompletableFuture<T> answer) {
        try {
            return answer.join();
        } catch (CompletionException e) {
            throw (RuntimeException) e.getCause();
        }
    }

    private static boolean tell(CompletableFuture<Void> done) {
        return ask(done.thenApply(nothing -> true));
    }

    private static ObjectNode shown(Object value) {
        if (value instanceof RateDecision rate) {
            return outcome(rate.unavailable() ? "unavailable" : rate.allowed() ? "allowed" : "refused")
                    .put("limit", rate.limit())
                    .put("remaining", rate.remaining())
                    .put("retryAfter", rate.retryAfter().toSeconds())
                    .put("limitedBy", rate.limitedBy())
                    .set("headers", JSON.valueToTree(rate.headers()));
        }
        if (value instanceof Decision.Allowed allowed) {
            return shown(allowed.standing());
        }
        if (value instanceof Decision.Refused refused) {
            return shown(refused.standing()).put("outcome", "refused").put("shortfall", refused.shortfall());
        }
        if (value instanceof Standing standing) {
            return outcome("allowed")
                    .put("resource", standing.resource())
                    .put("used", standing.used())
                    .put("reserved", standing.reserved())
                    .put("available", standing.available())
                    .put("credit", standing.credit())
                    .put("fromCredit", standing.fromCredit());
        }
        if (value instanceof Credit credit) {
            return outcome("allowed")
                    .put("id", credit.id())
                    .put("amount", credit.amount())
                    .put("remaining", credit.remaining());
        }
        ObjectNode shown = outcome(
                value instanceof Decision.Unavailable ? "unavailable" : value.equals(false) ? "refused" : "allowed");
        if (value instanceof Map<?, ?> lists) {
            lists.forEach((name, list) -> ((List<?>) list)
                    .forEach(each -> shown.withArrayProperty(name.toString()).add(shown(each))));
        }
        return shown;
    }

    private static ObjectNode outcome(String name) {
        return JSON.createObjectNode().put("outcome", name);
    }

    private static Map<String, Long> amounts(JsonNode with) {
        Map<String, Long> amounts = new HashMap<>();
        for (JsonNode item : with.has("items") ? with.get("items") : List.of(with)) {
            amounts.put(item.path("resource").asText(), item.path("amount").asLong(1));
        }
        return amounts;
    }

    private static RateCall rateCall(JsonNode with) {
        Map<String, String> labels = new HashMap<>();
        with.path("labels").forEachEntry((name, value) -> labels.put(name, value.asText()));
        return new RateCall(
                with.path("user").textValue(),
                with.path("subject").textValue(),
                with.path("ip").textValue(),
                with.path("api").asText("*"),
                labels,
                with.path("cost").asLong(1),
                with.path("force").asBoolean());
    }
}
