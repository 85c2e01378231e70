package dev.ration.client;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.time.Duration;
import java.time.InstantSource;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Decides a rate call from a lease or a remembered refusal, or else asks the service. */
final class Rates {
    private final Workers workers;
    private final InstantSource clock;
    private final SharedRequests requests;
    private final RateReservations reservations;
    private final Throttles throttles;
    private final Leases leases;

    Rates(Transport transport, Workers workers, Reports reports, ClientOptions options) {
        this.workers = workers;
        clock = options.clock();
        requests = new SharedRequests(new ArrayRoute(transport, "/rateLimit", false), workers);
        reservations = new RateReservations(transport, reports);
        throttles = new Throttles(transport, clock);
        leases = new Leases(reservations, workers, options.gateways());
    }

    RateDecision decide(RateCall call) {
        RateDecision here = decideHere(call);
        return here != null ? here : requests.await(new Asked(call));
    }

    CompletableFuture<RateDecision> decideAsync(RateCall call) {
        RateDecision here = decideHere(call);
        return here != null ? CompletableFuture.completedFuture(here) : requests.start(new Asked(call));
    }

    RateHold reserve(RateCall call, Duration ttl) {
        String id = Demand.newId();
        try {
            return hold(
                    id,
                    call,
                    RateDecision.read(reservations.reserve(id, call, ttl, false).body()));
        } catch (UnavailableException outage) {
            return hold(id, call, RateDecision.of(outage));
        }
    }

    CompletableFuture<RateHold> reserveAsync(RateCall call, Duration ttl) {
        return workers.call(() -> reserve(call, ttl), outage -> hold(Demand.newId(), call, RateDecision.of(outage)));
    }

    void endLeases() {
        leases.close();
    }

    private RateHold hold(String id, RateCall call, RateDecision decision) {
        return new RateHold(workers, reservations, id, call.cost(), decision);
    }

    private @Nullable RateDecision decideHere(RateCall call) {
        if (!call.isOrdinary()) {
            return null;
        }
        RateCall key = call.key();
        RateDecision leased = leases.take(key, call.cost());
        return leased != null ? leased : throttles.recall(key, call.cost());
    }

    private final class Asked extends SharedCall<RateDecision> {
        private final RateCall call;
        private final long madeAtMillis = clock.millis();

        Asked(RateCall call) {
            this.call = call;
        }

        @Override
        void writeFields(JsonGenerator out) throws IOException {
            call.writeFields(out);
        }

        @Override
        int length() {
            return call.length();
        }

        @Override
        RateDecision answered(JsonNode entry, long askedAtNanos) {
            RateDecision decision = RateDecision.read(entry);
            if (!decision.allowed()) {
                throttles.remember(
                        call,
                        decision,
                        madeAtMillis,
                        entry.path("rememberMillis").asLong());
            } else if (call.isOrdinary()) {
                leases.note(call, decision, askedAtNanos);
            }
            return decision;
        }

        @Override
        RateDecision unanswered(UnavailableException outage) {
            return RateDecision.of(outage);
        }
    }
}
