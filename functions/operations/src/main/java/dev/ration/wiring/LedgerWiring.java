package dev.ration.wiring;

import dev.ration.policy.Chain;
import dev.ration.quota.Decision;
import dev.ration.quota.Demand;
import dev.ration.quota.Event;
import dev.ration.quota.Meter;
import dev.ration.quota.Standing;
import io.smallrye.mutiny.Uni;
import java.util.List;

/** Puts together the exact path. */
public final class LedgerWiring {
    public LedgerWiring(Base base) {}

    public Meter meter() {
        return new Meter() {
            public Uni<Decision> check(Demand demand, List<Chain> chains) {
                throw new UnsupportedOperationException();
            }

            public Uni<Decision> consume(Demand demand, List<Chain> chains, String idempotencyKey) {
                throw new UnsupportedOperationException();
            }

            public Uni<List<Standing>> standings(Chain chain) {
                throw new UnsupportedOperationException();
            }

            public Uni<List<Event.Outcome>> record(Chain chain, List<Event> events) {
                throw new UnsupportedOperationException();
            }

            public Uni<Void> correct(Chain chain, long used, boolean silent) {
                throw new UnsupportedOperationException();
            }
        };
    }
}
