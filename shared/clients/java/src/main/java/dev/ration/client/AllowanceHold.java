package dev.ration.client;

import java.time.Duration;
import java.time.InstantSource;
import java.util.List;

/** A hold on the outage allowance. The service hears of it only if it is committed. */
record AllowanceHold(Reports reports, String id, Demand held, List<Chain> chains, InstantSource clock)
        implements Hold.Backing {
    @Override
    public void commit(Demand actual) {
        Quotas.addUnreported(chains, actual, 1);
        release();
        reports.add(new LocalUsage(id, actual, chains, clock.millis(), false));
    }

    @Override
    public void release() {
        Quotas.addUnreported(chains, held, -1);
    }

    /** It has no deadline. */
    @Override
    public boolean extend(Duration ttl) {
        return true;
    }
}
