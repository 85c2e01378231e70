package dev.ration.wire;

import dev.ration.notify.Delivery;
import dev.ration.notify.Notification;
import dev.ration.notify.Wording;
import dev.ration.value.Amounts;
import dev.ration.value.Texts;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Notifications as listings, webhooks and the topic show them. */
public final class NotificationJson {
    private NotificationJson() {}

    public static Map<String, @Nullable Object> write(Notification news) {
        Map<String, @Nullable Object> fields = new LinkedHashMap<>();
        fields.put("id", news.id());
        fields.put("type", Texts.keyword(news.type()));
        fields.put("subject", news.subject().name());
        fields.put("resource", news.resource());
        fields.put("unit", Texts.keyword(news.unit()));
        fields.put("threshold", news.type() == Notification.Type.THRESHOLD ? news.threshold() : null);
        fields.put("used", news.used());
        fields.put("limit", news.limit() == Amounts.UNLIMITED ? null : news.limit());
        fields.put("credit", news.credit());
        fields.put("at", Texts.instant(news.atMillis()));
        fields.put("graceEndsAt", instantIfSet(news.graceEndsAtMillis()));
        fields.put("resetsAt", instantIfSet(news.resetsAtMillis()));
        fields.put("message", Wording.message(news));
        return fields;
    }

    /** The payload that Standard Webhooks recommends. */
    public static byte[] event(Notification news) {
        return Json.write(out -> {
            out.writeStartObject();
            out.writeStringField("type", eventType(news));
            out.writeStringField("timestamp", Texts.instant(news.atMillis()));
            out.writeObjectField("data", write(news));
            out.writeEndObject();
        });
    }

    /** The specification allows no hyphen in a type. */
    public static String eventType(Notification news) {
        return "quota." + news.type().name().toLowerCase(Locale.ROOT);
    }

    public static Map<String, @Nullable Object> givenUp(Delivery delivery) {
        Map<String, @Nullable Object> fields = new LinkedHashMap<>();
        fields.put("channel", delivery.channel());
        fields.put("attempts", delivery.attempts());
        fields.put("error", delivery.error());
        fields.put("givenUpAt", Texts.instant(delivery.dueAtMillis()));
        fields.put("notification", write(delivery.notification()));
        return fields;
    }

    static @Nullable String instantIfSet(long millis) {
        return millis == 0 ? null : Texts.instant(millis);
    }
}
