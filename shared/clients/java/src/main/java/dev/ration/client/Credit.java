package dev.ration.client;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A balance that is spent once, after a window's own allowance.
 *
 * @param validUntil null if it never expires
 */
public record Credit(
        String id,
        String subject,
        String resource,
        long amount,
        long remaining,
        @Nullable Instant validUntil,
        String reason) {
    static Credit read(JsonNode json) {
        return new Credit(
                json.path("id").asText(),
                json.path("subject").asText(),
                json.path("resource").asText(),
                json.path("amount").asLong(),
                json.path("remaining").asLong(),
                Standing.instant(json.path("validUntil")),
                json.path("reason").asText());
    }
}
