package dev.ration.envoy;

import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.metrics.Metrics;
import dev.ration.rate.Outcome;
import dev.ration.rate.RateEngine;
import io.smallrye.mutiny.Uni;
import java.util.Collections;
import java.util.List;
import java.util.Map;

/** Decides Envoy's calls. */
public final class DomainLimiter {
    private final Domains domains;
    private final RateEngine engine;
    private final EnvoyMetrics metrics;
    private final Time time;

    public DomainLimiter(Domains domains, RateEngine engine, Metrics metrics, Time time) {
        this.time = time;
        this.domains = domains;
        this.engine = engine;
        this.metrics = new EnvoyMetrics(metrics);
    }

    public Uni<EnvoyAnswer> decide(EnvoyCall call) {
        Map<String, Domain> current = domains.peek();
        return current != null ? decide(call, current) : domains.inForce().chain(read -> decide(call, read));
    }

    private Uni<EnvoyAnswer> decide(EnvoyCall call, Map<String, Domain> inForce) {
        Domain domain = inForce.get(call.domain());
        String known = domain == null ? "" : call.domain();
        long now = time.nowMillis();
        var counting = new Counting(
                call,
                domain == null
                        ? Collections.nCopies(call.descriptors().size(), null)
                        : domain.match(call.descriptors()));
        return (counting.entries().isEmpty() ? Steps.just(List.<Outcome>of()) : engine.decide(counting.entries()))
                .chain(outcomes -> {
                    List<Counting.Line> owed = counting.settle(outcomes);
                    return owed.isEmpty()
                            ? Steps.just(counting.answer(metrics, known, now))
                            : Steps.each(owed, line -> line.giveBack(engine))
                                    .map(done -> counting.answer(metrics, known, now));
                });
    }
}
