package dev.ration.operation;

import dev.ration.api.KeyScope;
import dev.ration.api.Keys;
import dev.ration.api.Reply;
import dev.ration.api.Request;
import dev.ration.api.StoredKey;
import dev.ration.api.StoredKeys;
import dev.ration.flow.Time;
import dev.ration.problem.Problem;
import dev.ration.rate.RuleScope;
import dev.ration.terms.Resource;
import dev.ration.value.Durations;
import dev.ration.value.Names;
import dev.ration.value.Texts;
import dev.ration.wire.Fields;
import dev.ration.wire.Role;
import io.smallrye.mutiny.Uni;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Makes, lists and revokes keys. */
public record KeyRoutes(StoredKeys keys, Time time) {
    private static final List<String> FIELDS = List.of("name", "role", "validFor", "resources", "apis");
    private static final int MOST_NAMES = 32;
    private static final int LONGEST_NAME_BYTES = 128;

    public Uni<Reply> make(Request request) {
        Fields fields = request.fields(FIELDS);
        var holder = new Keys.Holder(
                fields.required("name", text -> Texts.plain(text.strip(), LONGEST_NAME_BYTES)),
                fields.required("role", text -> Texts.keyword(Role.values(), text)),
                scope(fields),
                fields.mentions("validFor")
                        ? time.nowMillis() + fields.required("validFor", KeyRoutes::lifeMillis)
                        : Time.NEVER);
        return keys.make(request.actor(), holder).map(made -> {
            Map<String, @Nullable Object> answer = json(made.stored());
            answer.put("key", made.key());
            return Reply.json(201, answer);
        });
    }

    public Uni<Reply> list(Request request) {
        request.query();
        return keys.list().map(all -> Reply.listing("keys", all, KeyRoutes::json));
    }

    public Uni<Reply> revoke(Request request) {
        request.query();
        return keys.revoke(request.actor(), request.id()).map(revoked -> Reply.json(200, json(revoked)));
    }

    /** A null is refused, here and for validFor: a template's blank must not make a key that may do more. */
    private static KeyScope scope(Fields fields) {
        if (!fields.mentions("resources") && !fields.mentions("apis")) {
            return KeyScope.UNLIMITED;
        }
        Names resources = names(fields, "resources", Resource::parseName);
        Names apis = names(fields, "apis", RuleScope::parseName);
        if (resources.patterns().isEmpty() && apis.patterns().isEmpty()) {
            throw Problem.invalid("name at least one resource or API, or leave both lists out for a key with no limits")
                    .at(fields.mentions("resources") ? "resources" : "apis");
        }
        return new KeyScope(true, resources, apis);
    }

    private static Names names(Fields fields, String list, UnaryOperator<String> parseName) {
        return new Names(
                !fields.mentions(list)
                        ? List.of()
                        : fields
                                .list(
                                        list,
                                        MOST_NAMES,
                                        (node, path) ->
                                                Fields.scalar(node, path, text -> Names.parsePattern(text, parseName)))
                                .stream()
                                .distinct()
                                .toList());
    }

    private static long lifeMillis(String text) {
        long millis = Durations.parseMillis(text);
        if (millis == 0) {
            throw Problem.invalid("must be more than 0; leave it out for a key that does not expire");
        }
        return millis;
    }

    private static Map<String, @Nullable Object> json(StoredKey key) {
        Map<String, @Nullable Object> fields = new LinkedHashMap<>();
        fields.put("id", key.id());
        fields.putAll(key.holder().fields());
        fields.put("createdAt", Texts.instant(key.createdAtMillis()));
        return fields;
    }
}
