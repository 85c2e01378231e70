package dev.ration.client;

import java.time.Duration;
import java.util.Map;

/** A hold that the service keeps. */
record Reservation(Reports reports, String subject, String id) implements Hold.Backing {
    /** Forced, because the work is done even if the hold expired meanwhile, or expires before this gets through. */
    @Override
    public void commit(Demand held, Demand actual) {
        reports.sendOrQueue(call("commit", Map.of("items", actual.items(), "force", true)), BacklogSender::isPassing);
    }

    @Override
    public void release(Demand held) {
        reports.sendOrQueue(releaseCall(), anyFailure -> true);
    }

    @Override
    public boolean extend(Duration ttl) {
        return reports.extend(call("extend", Map.of("ttl", ttl.toString())));
    }

    /** If it landed unseen, the commit or the release gives the rest back. */
    @Override
    public Decision grow(Demand held, Demand total) {
        try {
            return reports.send(call("extend", Map.of("items", total.items())));
        } catch (UnavailableException outage) {
            return Decision.Unavailable.of(outage);
        }
    }

    BacklogSender.Call releaseCall() {
        return call("release", Map.of());
    }

    private BacklogSender.Call call(String action, Map<String, Object> body) {
        return new BacklogSender.Call(subject, "/quota/reservations/" + id + "/" + action, body);
    }
}
