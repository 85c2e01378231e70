package dev.ration.api;

import dev.ration.flow.Time;
import dev.ration.table.Item;
import dev.ration.table.TableKeys;
import dev.ration.value.Names;
import dev.ration.value.Texts;
import dev.ration.wire.Role;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** All that is known of a key that was made at run time. */
public record StoredKey(String id, Keys.Holder holder, long createdAtMillis) {
    /** No name holds a control character. */
    private static final String BETWEEN_NAMES = "\n";

    static StoredKey read(Item item) {
        KeyScope scope = item.has("resources")
                ? new KeyScope(true, names(item.text("resources")), names(item.text("apis")))
                : KeyScope.UNLIMITED;
        var holder = new Keys.Holder(
                item.text("name"),
                Texts.keyword(Role.values(), item.text("role")),
                scope,
                item.has("expiresAt") ? Texts.instantMillis(item.text("expiresAt")) : Time.NEVER);
        return new StoredKey(TableKeys.nameOf(item.key()), holder, Texts.instantMillis(item.text("createdAt")));
    }

    /** As it is stored and audited. */
    Map<String, Object> fields() {
        Map<String, Object> fields = new LinkedHashMap<>();
        fields.put("id", id);
        fields.put("name", holder.name());
        fields.put("role", Texts.keyword(holder.role()));
        if (holder.scope().limited()) {
            fields.put(
                    "resources",
                    String.join(BETWEEN_NAMES, holder.scope().resources().patterns()));
            fields.put("apis", String.join(BETWEEN_NAMES, holder.scope().apis().patterns()));
        }
        fields.put("createdAt", Texts.instant(createdAtMillis));
        if (holder.expiresAtMillis() != Time.NEVER) {
            fields.put("expiresAt", Texts.instant(holder.expiresAtMillis()));
        }
        return fields;
    }

    private static Names names(String text) {
        return new Names(text.isEmpty() ? List.of() : List.of(text.split(BETWEEN_NAMES)));
    }
}
