package dev.ration.client;

import java.time.Duration;
import java.time.InstantSource;
import java.util.List;

/** A hold on the outage allowance. The service hears of it only if it is committed. */
record AllowanceHold(Reports reports, String id, List<Chain> chains, InstantSource clock) implements Hold.Backing {
    @Override
    public void commit(Demand held, Demand actual) {
        Quotas.addUnreported(chains, actual, 1);
        release(held);
        reports.add(new LocalUsage(id, actual, chains, clock.millis(), false));
    }

    @Override
    public void release(Demand held) {
        Quotas.addUnreported(chains, held, -1);
    }

    /** It has no deadline. */
    @Override
    public boolean extend(Duration ttl) {
        return true;
    }

    @Override
    public Decision grow(Demand held, Demand total) {
        return Chain.takeFromAllowances(
                        chains, chain -> total.of(chain.resource()) - held.of(chain.resource()), clock.millis())
                ? Chain.degraded(chains)
                : new Decision.Unavailable("The hold was taken in an outage, and the allowance does not cover more");
    }
}
