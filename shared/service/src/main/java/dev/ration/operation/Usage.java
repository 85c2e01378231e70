package dev.ration.operation;

import dev.ration.api.Handler;
import dev.ration.api.Reply;
import dev.ration.api.Request;
import dev.ration.quota.Quotas;
import dev.ration.quota.Standing;
import dev.ration.terms.subject.Subject;
import dev.ration.wire.StandingJson;
import io.smallrye.mutiny.Uni;

/** A subject's standing for each resource. */
public final class Usage implements Handler {
    private final Quotas quotas;

    public Usage(Quotas quotas) {
        this.quotas = quotas;
    }

    @Override
    public Uni<Reply> handle(Request request) {
        Subject subject = request.query("subject").required("subject", Subject::parse);
        return quotas.usage(subject)
                .map(all -> all.stream()
                        .filter(standing -> request.scope()
                                .resources()
                                .includes(standing.terms().resource().name()))
                        .toList())
                .map(usage -> Reply.object(200, out -> {
                    out.writeStringField("subject", subject.name());
                    if (usage.stream().anyMatch(Standing::degraded)) {
                        out.writeBooleanField("degraded", true);
                    }
                    StandingJson.array(out, "usage", usage);
                }));
    }
}
