package dev.ration.client;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Asks the service, and falls back on the outage allowance when it gives no answer. */
final class Quotas {
    private final Transport transport;
    private final Workers workers;
    private final Accounts accounts;
    private final Reports reports;
    private final InstantSource clock;
    private final SharedRequests checks;
    private final SharedRequests consumes;

    Quotas(Transport transport, Workers workers, Accounts accounts, Reports reports, InstantSource clock) {
        this.transport = transport;
        this.workers = workers;
        this.accounts = accounts;
        this.reports = reports;
        this.clock = clock;
        checks = new SharedRequests(new ArrayRoute(transport, "/quota/check", true), workers);
        consumes = new SharedRequests(new ArrayRoute(transport, "/quota/consume", true), workers);
    }

    Decision check(Demand demand) {
        return checks.await(new Check(demand));
    }

    CompletableFuture<Decision> checkAsync(Demand demand) {
        return checks.start(new Check(demand));
    }

    /** Without a key of the caller's, the client makes one. */
    Decision consume(Demand demand, @Nullable String callersKey) {
        LocalUsage waiting = callersKey == null ? null : reports.backlog.find(demand, callersKey);
        return waiting != null ? waiting.repeat(demand) : consumes.await(new Consume(demand, callersKey));
    }

    CompletableFuture<Decision> consumeAsync(Demand demand, @Nullable String callersKey) {
        LocalUsage waiting = callersKey == null ? null : reports.backlog.find(demand, callersKey);
        return waiting != null
                ? CompletableFuture.completedFuture(demand).thenApply(waiting::repeat)
                : consumes.start(new Consume(demand, callersKey));
    }

    Decision meter(String subject, String resource, long amount) {
        Decision here = meterHere(subject, resource, amount);
        return here != null
                ? here
                : remember(consume(new Demand(subject, Map.of(resource, amount)), null), subject, resource, amount);
    }

    CompletableFuture<Decision> meterAsync(String subject, String resource, long amount) {
        Decision here = meterHere(subject, resource, amount);
        return here != null
                ? CompletableFuture.completedFuture(here)
                : consumeAsync(new Demand(subject, Map.of(resource, amount)), null)
                        .thenApply(decision -> remember(decision, subject, resource, amount));
    }

    Hold reserve(Demand demand, Duration ttl) {
        String id = Demand.newId();
        var reservation = new Reservation(reports, demand.subject(), id);
        try {
            Transport.Answer answer =
                    transport.post("/quota/reserve", demand.body(Map.of("id", id, "ttl", ttl.toString())));
            return new Hold(workers, id, demand, decision(answer.body(), answer.askedAtNanos()), reservation);
        } catch (UnavailableException outage) {
            reports.releaseUnseen(outage, reservation.releaseCall());
            return holdOffline(id, demand, outage);
        }
    }

    CompletableFuture<Hold> reserveAsync(Demand demand, Duration ttl) {
        return workers.call(() -> reserve(demand, ttl), outage -> holdOffline(Demand.newId(), demand, outage));
    }

    void free(Demand demand, String key) {
        closeTabs(demand);
        reports.free(demand, key);
    }

    /** One that gets no turn in time waits in the backlog, as one that gets no answer does. */
    CompletableFuture<Void> freeAsync(Demand demand, String key) {
        closeTabs(demand);
        return workers.call(
                        () -> {
                            reports.free(demand, key);
                            return true;
                        },
                        unsent -> {
                            reports.freeLater(demand, key);
                            return true;
                        })
                .thenAccept(done -> {});
    }

    static void addUnreported(List<Chain> chains, Demand demand, int sign) {
        chains.forEach(chain -> chain.addUnreported(sign * demand.of(chain.resource())));
    }

    /** A refund must not overtake what was metered before it. */
    private void closeTabs(Demand demand) {
        for (String resource : demand.amounts().keySet()) {
            Chain chain = accounts.chain(demand.subject(), resource);
            if (chain != null) {
                reports.backlog.closeTab(chain);
            }
        }
    }

    private @Nullable Decision meterHere(String subject, String resource, long amount) {
        Demand.checkAmount(amount);
        long now = clock.millis();
        Chain chain = accounts.chain(subject, resource);
        if (chain != null && chain.takeFromShare(amount, now)) {
            reports.addToTab(chain, amount, now);
            if (chain.isShareHalfSpent()) {
                reports.hurry();
            }
            return chain.allowed();
        }
        return chain == null ? null : chain.refusalOf(amount, now, transport.changes());
    }

    private Decision remember(Decision decision, String subject, String resource, long amount) {
        Chain chain = accounts.chain(subject, resource);
        if (chain != null && decision instanceof Decision.Refused refused) {
            chain.remember(refused, amount, clock.millis(), transport.changes());
        }
        return decision;
    }

    private Hold holdOffline(String id, Demand demand, UnavailableException outage) {
        List<Chain> chains = allow(demand);
        return new Hold(workers, id, demand, offline(chains, outage), new AllowanceHold(reports, id, chains, clock));
    }

    private Decision decision(JsonNode answer, long askedAtNanos) {
        if (!answer.has("standings")) {
            throw Transport.notRation("a demand for quota");
        }
        return accounts.see(answer, askedAtNanos);
    }

    private List<Chain> allow(Demand demand) {
        return reports.backlog.isFull() ? List.of() : accounts.takeFromAllowance(demand);
    }

    private static Decision offline(List<Chain> chains, UnavailableException outage) {
        return chains.isEmpty() ? Decision.Unavailable.of(outage) : Chain.degraded(chains);
    }

    private class Check extends SharedCall<Decision> {
        final Demand demand;

        Check(Demand demand) {
            this.demand = demand;
        }

        @Override
        void writeFields(JsonGenerator out) throws IOException {
            demand.writeFields(out);
        }

        @Override
        int length() {
            return demand.length();
        }

        @Override
        Decision answered(JsonNode entry, long askedAtNanos) {
            return decision(entry, askedAtNanos);
        }

        @Override
        Decision unanswered(UnavailableException outage) {
            List<Chain> chains = allow(demand);
            addUnreported(chains, demand, -1);
            return offline(chains, outage);
        }
    }

    private final class Consume extends Check {
        private final String key;
        private final boolean keyIsCallers;

        Consume(Demand demand, @Nullable String callersKey) {
            super(demand);
            key = Demand.keyOrNew(callersKey);
            keyIsCallers = callersKey != null;
        }

        @Override
        void writeFields(JsonGenerator out) throws IOException {
            super.writeFields(out);
            out.writeStringField("idempotencyKey", key);
        }

        @Override
        Decision unanswered(UnavailableException outage) {
            List<Chain> chains = allow(demand);
            boolean keyMayBeUsed = keyIsCallers || outage.mayHaveLanded();
            if (chains.size() == 1 && chains.get(0).hasWindow() && !keyMayBeUsed) {
                reports.addToTab(
                        chains.get(0), demand.amounts().values().iterator().next(), clock.millis());
            } else if (!chains.isEmpty()) {
                reports.add(new LocalUsage(key, demand, chains, clock.millis(), keyMayBeUsed));
            }
            return offline(chains, outage);
        }
    }
}
