package dev.ration.operation;

import dev.ration.api.Handler;
import dev.ration.api.Reply;
import dev.ration.api.Request;
import dev.ration.flow.Lists;
import dev.ration.quota.Quotas;
import dev.ration.quota.Standing;
import dev.ration.terms.Policy;
import dev.ration.terms.Terms;
import dev.ration.terms.subject.Subject;
import dev.ration.value.Amounts;
import dev.ration.value.Texts;
import dev.ration.wire.Json;
import dev.ration.wire.StandingJson;
import io.smallrye.mutiny.Uni;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A subject's standing for each resource, and the terms behind it. */
public record Usage(Quotas quotas) implements Handler {
    @Override
    public Uni<Reply> handle(Request request) {
        Subject subject = request.query("subject").required("subject", Subject::parse);
        return quotas.usage(subject)
                .map(all -> Lists.filter(
                        all,
                        standing -> request.scope()
                                .resources()
                                .includes(standing.terms().resource().name())))
                .map(usage -> Reply.text(200, out -> {
                    out.first("subject").string(subject.name());
                    if (usage.stream().anyMatch(Standing::degraded)) {
                        out.field("degraded").flag(true);
                    }
                    StandingJson.array(out.field("usage"), usage);
                    out.field("terms").put(Json.bytes(Lists.map(usage, standing -> json(standing.terms()))));
                }));
    }

    /** What explains a standing. Decisions do without it. */
    private static Map<String, @Nullable Object> json(Terms terms) {
        Policy policy = terms.policy();
        Map<String, @Nullable Object> fields = new LinkedHashMap<>();
        fields.put("resource", terms.resource().name());
        fields.put("counting", Texts.keyword(terms.resource().counting()));
        fields.put("mode", policy == null ? null : Texts.keyword(policy.mode()));
        fields.put("ceiling", terms.ceiling() == Amounts.UNLIMITED ? null : terms.ceiling());
        fields.put("shadow", terms.isShadow());
        fields.put("shadowBound", terms.shadowBound() == Amounts.UNLIMITED ? null : terms.shadowBound());
        return fields;
    }
}
