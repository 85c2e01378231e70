package dev.ration.client;

import com.fasterxml.jackson.core.JsonGenerator;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.UUID;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Amounts of resources for one subject. They are checked here because an outage leaves nobody else to do it. */
record Demand(String subject, Map<String, Long> amounts) {
    private static final long LARGEST = (1L << 53) - 1;
    private static final Pattern KEY = Pattern.compile("[A-Za-z0-9._:-]{1,128}");

    Demand {
        Objects.requireNonNull(subject, "Name a subject");
        if (amounts.isEmpty()) {
            throw new IllegalArgumentException("Name at least one resource");
        }
        amounts.values().forEach(Demand::checkAmount);
        // In a fixed order, so that a repeat from another process has the same content.
        amounts = amounts.size() == 1 ? Map.copyOf(amounts) : new TreeMap<>(amounts);
    }

    static void checkAmount(long amount) {
        if (amount < 0 || amount > LARGEST) {
            throw new IllegalArgumentException("An amount must be from 0 to " + LARGEST + ", not " + amount);
        }
    }

    static String keyOrNew(@Nullable String key) {
        return key == null ? newId() : checkKey(key);
    }

    static String checkKey(String key) {
        if (!KEY.matcher(key).matches()) {
            throw new IllegalArgumentException(
                    "An idempotency key or an id must be 1 to 128 letters, digits or . _ : -");
        }
        return key;
    }

    static String newId() {
        return UUID.randomUUID().toString();
    }

    List<Map<String, Object>> items() {
        return amounts.entrySet().stream()
                .map(item -> Map.<String, Object>of("resource", item.getKey(), "amount", item.getValue()))
                .toList();
    }

    Map<String, Object> body(Map<String, Object> more) {
        Map<String, Object> body = new TreeMap<>(more);
        body.put("subject", subject);
        body.put("items", items());
        return body;
    }

    long of(String resource) {
        return amounts.getOrDefault(resource, 0L);
    }

    int length() {
        int length = subject.length();
        for (String resource : amounts.keySet()) {
            length += resource.length();
        }
        return length;
    }

    /** In its shortest form, for a shared request. */
    void writeFields(JsonGenerator out) throws IOException {
        out.writeStringField("subject", subject);
        if (amounts.size() > 1) {
            out.writeObjectField("items", items());
            return;
        }
        for (var only : amounts.entrySet()) {
            out.writeStringField("resource", only.getKey());
            out.writeNumberField("amount", only.getValue());
        }
    }

    Map<String, Object> keyed(String key) {
        return body(Map.of("idempotencyKey", key));
    }
}
