package dev.ration.client;

import java.time.InstantSource;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Repeats a rate limit's refusal here for as long as the service said that it lasts, and a second at most. */
final class Throttles {
    private static final int MOST = 100_000;
    /** A new plan or rule can lift a refusal at any moment. */
    private static final long LONGEST_MILLIS = 1000;

    private final Map<RateCall, Throttle> throttled = new ConcurrentHashMap<>();
    private final Transport transport;
    private final InstantSource clock;

    private record Throttle(RateDecision decision, long cost, long fromMillis, long forMillis, long changes) {}

    Throttles(Transport transport, InstantSource clock) {
        this.transport = transport;
        this.clock = clock;
    }

    @Nullable
    RateDecision recall(RateCall key, long cost) {
        Throttle known = throttled.isEmpty() ? null : throttled.get(key);
        if (known == null) {
            return null;
        }
        long age = clock.millis() - known.fromMillis;
        if (age < 0 || age >= known.forMillis || known.changes != transport.changes()) {
            throttled.remove(key, known);
            return null;
        }
        return cost >= known.cost ? known.decision.after(age) : null;
    }

    void remember(RateCall call, RateDecision refusal, long askedAtMillis, long forMillis) {
        if (forMillis > 0) {
            // Forgetting costs each caller one more request, and changes no answer.
            if (throttled.size() >= MOST) {
                throttled.clear();
            }
            throttled.put(
                    call.key(),
                    new Throttle(
                            refusal,
                            call.cost(),
                            askedAtMillis,
                            Math.min(forMillis, LONGEST_MILLIS),
                            transport.changes()));
        }
    }
}
