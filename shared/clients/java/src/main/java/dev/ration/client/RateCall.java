package dev.ration.client;

import com.fasterxml.jackson.core.JsonGenerator;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A call to be rate-limited, such as {@code RateCall.ofUser("ana", "chat").withLabel("model", "large").withCost(500)}.
 *
 * @param user stands for the subject {@code user:NAME}
 * @param subject any {@code type:id}, whose plan and ancestors apply
 * @param cost 0 only looks
 * @param force the work is done, so it is counted even past the limit
 */
public record RateCall(
        @Nullable String user,
        @Nullable String subject,
        @Nullable String ip,
        String api,
        Map<String, String> labels,
        long cost,
        boolean force) {
    public RateCall {
        Objects.requireNonNull(api, "A call needs an api");
        if (user == null && subject == null && ip == null) {
            throw new IllegalArgumentException("A call needs a user, a subject or an ip");
        }
        Demand.checkAmount(cost);
        labels = Map.copyOf(labels);
    }

    public static RateCall ofUser(String user, String api) {
        return new RateCall(user, null, null, api, Map.of(), 1, false);
    }

    public static RateCall ofSubject(String subject, String api) {
        return new RateCall(null, subject, null, api, Map.of(), 1, false);
    }

    /** For a caller known only by its IP address. */
    public static RateCall ofAddress(String ip, String api) {
        return new RateCall(null, null, ip, api, Map.of(), 1, false);
    }

    public RateCall withIp(String value) {
        return new RateCall(user, subject, value, api, labels, cost, force);
    }

    public RateCall withLabel(String name, String value) {
        Map<String, String> more = new HashMap<>(labels);
        more.put(name, value);
        return new RateCall(user, subject, ip, api, more, cost, force);
    }

    public RateCall withCost(long value) {
        return value == cost ? this : new RateCall(user, subject, ip, api, labels, value, force);
    }

    public RateCall forced() {
        return new RateCall(user, subject, ip, api, labels, cost, true);
    }

    /** Equal for calls that the same rules bind and the same counts count. */
    RateCall key() {
        return force ? new RateCall(user, subject, ip, api, labels, 1, false) : withCost(1);
    }

    /** A look or a forced call is always for the service to answer. */
    boolean isOrdinary() {
        return cost > 0 && !force;
    }

    int length() {
        int length = length(user) + length(subject) + length(ip) + api.length();
        return labels.isEmpty() ? length : length + labels.toString().length();
    }

    void writeFields(JsonGenerator out) throws IOException {
        write(out, "user", user);
        write(out, "subject", subject);
        write(out, "ip", ip);
        write(out, "api", api);
        if (!labels.isEmpty()) {
            out.writeObjectField("labels", labels);
        }
        if (cost != 1) {
            out.writeNumberField("cost", cost);
        }
        if (force) {
            out.writeBooleanField("force", true);
        }
    }

    private static void write(JsonGenerator out, String name, @Nullable String value) throws IOException {
        if (value != null) {
            out.writeStringField(name, value);
        }
    }

    private static int length(@Nullable String text) {
        return text == null ? 0 : text.length();
    }
}
