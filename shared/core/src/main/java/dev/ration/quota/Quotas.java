package dev.ration.quota;

import dev.ration.audit.Audit;
import dev.ration.cache.Cached;
import dev.ration.flow.Steps;
import dev.ration.policy.Catalog;
import dev.ration.policy.Chain;
import dev.ration.subject.Subject;
import io.smallrye.mutiny.Uni;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Finds the terms of a demand and hands it to the meter that counts its resources. */
public final class Quotas {
    private final Catalog catalog;
    private final Meter exact;
    private final Meter fast;
    private final Audit audit;

    public Quotas(Catalog catalog, Meter exact, Meter fast, Audit audit) {
        this.catalog = catalog;
        this.exact = exact;
        this.fast = fast;
        this.audit = audit;
    }

    public Uni<Decision> check(Demand demand) {
        return demand.chains(catalog, Cached.TO_ALLOW_MILLIS)
                .chain(chains -> meter(chains.get(0)).check(demand, chains));
    }

    public Uni<Decision> consume(Demand demand, @Nullable String idempotencyKey) {
        return demand.chains(catalog, Cached.TO_ALLOW_MILLIS)
                .chain(chains -> meter(chains.get(0)).consume(demand, chains, idempotencyKey));
    }

    /** The subject's standing for each resource that limits it or an ancestor, or of which it has used some. */
    public Uni<List<Standing>> usage(Subject subject) {
        return catalog.chains(subject, Cached.TO_REFUSE_MILLIS)
                .chain(chains -> Steps.all(
                        chains,
                        chain -> meter(chain)
                                .standings(chain)
                                .map(all -> all.get(0))
                                .map(own -> Optional.of(own)
                                        .filter(found -> chain.hasPolicy() || found.used() + found.reserved() > 0))))
                .map(standings -> standings.stream().flatMap(Optional::stream).toList());
    }

    /** Sets usage, on the record, and gives the standings after it. */
    public Uni<List<Standing>> correct(String actor, Correction correction) {
        return catalog.governing(correction.subject(), correction.resource(), Cached.TO_REFUSE_MILLIS)
                .chain(chain -> {
                    Meter meter = meter(chain);
                    return meter.standings(chain)
                            .chain(before -> audit.record(
                                    actor,
                                    correction.change(before.get(0).used()),
                                    () -> meter.correct(chain, correction.used(), correction.silent())))
                            .chain(() -> meter.standings(chain));
                });
    }

    private Meter meter(Chain chain) {
        return chain.resource().isFast() ? fast : exact;
    }
}
