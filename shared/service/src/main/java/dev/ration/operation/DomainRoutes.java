package dev.ration.operation;

import dev.ration.api.Reply;
import dev.ration.api.Request;
import dev.ration.envoy.Domain;
import dev.ration.envoy.DomainLimiter;
import dev.ration.envoy.Domains;
import dev.ration.envoy.EnvoyCall;
import dev.ration.flow.Lists;
import dev.ration.wire.DomainJson;
import dev.ration.wire.EnvoyJson;
import io.smallrye.mutiny.Uni;

/** Lists, writes and deletes Envoy's domains, and answers its call in JSON. */
public record DomainRoutes(Domains domains, DomainLimiter limiter) {
    public Uni<Reply> list(Request request) {
        request.query();
        return domains.list()
                .map(all -> Reply.listing(
                        "domains",
                        Lists.filter(all, domain -> request.scope().apis().includes(domain.name())),
                        DomainJson::write));
    }

    public Uni<Reply> put(Request request) {
        Domain domain = DomainJson.read(request.json(), "");
        request.scope().domain(domain.name());
        return domains.put(request.actor(), domain).map(nothing -> Reply.json(200, DomainJson.write(domain)));
    }

    public Uni<Reply> delete(Request request) {
        String name = request.query(DomainJson.DOMAIN).required(DomainJson.DOMAIN, Domain::parseName);
        return domains.delete(request.actor(), request.scope().domain(name))
                .map(deleted -> Reply.json(200, DomainJson.write(deleted)));
    }

    public Uni<Reply> decide(Request request) {
        EnvoyCall call = EnvoyJson.read(request.json());
        request.scope().domain(call.domain());
        return limiter.decide(call).map(answer -> Reply.json(answer.over() ? 429 : 200, EnvoyJson.write(answer)));
    }
}
