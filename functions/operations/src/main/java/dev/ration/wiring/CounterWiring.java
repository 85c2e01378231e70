package dev.ration.wiring;

import dev.ration.operation.Check;
import dev.ration.operation.Consume;
import dev.ration.operation.Usage;
import dev.ration.quota.Quotas;
import dev.ration.wire.Route;

/** Puts together the counters, and the operations that serve both ways of counting. */
public final class CounterWiring {
    private final Quotas quotas;

    public CounterWiring(Base base, LedgerWiring ledger, RateWiring rate) {
        quotas = new Quotas(base.catalog(), ledger.meter(), ledger.meter(), base.audit());
        base.api().add(Route.CHECK, new Check(quotas, base.metrics(), base.time()));
        base.api().add(Route.CONSUME, new Consume(quotas, base.metrics(), base.time()));
        base.api().add(Route.USAGE, new Usage(quotas));
    }

    public Quotas quotas() {
        return quotas;
    }
}
