package dev.ration.client;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/** Delivers what the backlog holds. What the service turns down for good is logged whole, since no caller waits. */
final class BacklogSender {
    static final System.Logger LOG = System.getLogger("dev.ration.client");

    static final String FREE = "/quota/free";

    private final Transport transport;
    private final Accounts accounts;
    private final InstantSource clock;

    /** A commit, a release or a free. */
    record Call(String subject, String path, Map<String, Object> body) {
        boolean isRelease() {
            return path.endsWith("/release");
        }

        @Override
        public String toString() {
            return subject + ": POST " + path + " " + body;
        }
    }

    BacklogSender(Transport transport, Accounts accounts, InstantSource clock) {
        this.transport = transport;
        this.accounts = accounts;
        this.clock = clock;
    }

    Decision send(Call call) {
        Transport.Answer answer = transport.post(call.path(), call.body());
        if (call.path().equals(FREE)) {
            transport.noteChange();
        }
        return accounts.see(answer.body(), answer.askedAtNanos());
    }

    /** Throws if the call is worth another try. */
    void deliver(Call call) {
        try {
            send(call);
        } catch (RationException e) {
            if (isPassing(e)) {
                throw e;
            }
            if (!call.isRelease()) {
                turnedDown(call, e.code());
            }
        }
    }

    /** Hands each report that needs no other try to {@code done}. */
    void deliver(List<LocalUsage> batch, Consumer<LocalUsage> done) {
        long now = clock.millis();
        consume(batch.stream().filter(served -> !served.goesAsEvents(now)).toList(), done);
        sendEvents(batch.stream().filter(served -> served.goesAsEvents(now)).toList(), done);
    }

    /** An outage ends, and credentials get renewed. An answer without Ration's code is a proxy's. */
    static boolean isPassing(RationException e) {
        return e instanceof UnavailableException || e.isDenied() || e.code().matches("http-.*|not-ration");
    }

    private void consume(List<LocalUsage> batch, Consumer<LocalUsage> done) {
        if (batch.isEmpty()) {
            return;
        }
        Transport.Answer answer;
        try {
            answer = transport.postArray(
                    "/quota/consume",
                    batch.stream()
                            .map(served -> served.demand().keyed(served.key()))
                            .toList());
        } catch (RationException e) {
            if (!(e instanceof UnavailableException outage) || outage.mayHaveLanded()) {
                batch.forEach(LocalUsage::consumeMayHaveLanded);
            }
            throw e;
        }
        for (int i = 0; i < batch.size(); i++) {
            LocalUsage served = batch.get(i);
            JsonNode entry = answer.body().path(i);
            String code = entry.path("code").asText();
            served.consumeMayHaveLanded();
            if (!entry.has("standings")) {
                if (!isPassing(code)) {
                    turnedDown(served, code);
                    done.accept(served);
                }
            } else if (accounts.see(entry, answer.askedAtNanos()).allowed()) {
                done.accept(served);
            } else {
                served.consumeWasRefused();
            }
        }
    }

    private void sendEvents(List<LocalUsage> batch, Consumer<LocalUsage> done) {
        if (batch.isEmpty()) {
            return;
        }
        List<Map<String, Object>> events = new ArrayList<>();
        List<LocalUsage> owners = new ArrayList<>();
        batch.forEach(served -> served.events().forEach(event -> {
            events.add(event);
            owners.add(served);
        }));
        Map<LocalUsage, String> rejected = new HashMap<>();
        for (JsonNode entry :
                transport.postArray("/quota/events", events).body().path("rejected")) {
            rejected.merge(
                    owners.get(entry.path("index").asInt()),
                    entry.path("code").asText(),
                    (one, other) -> isPassing(one) ? one : other);
        }
        for (LocalUsage served : batch) {
            String code = rejected.get(served);
            if (code == null) {
                done.accept(served);
            } else if (!isPassing(code) && !served.dropTime()) {
                turnedDown(served, code);
                done.accept(served);
            }
        }
    }

    private static boolean isPassing(String code) {
        return Set.of("", "unavailable", "in-progress", "internal").contains(code);
    }

    private static void turnedDown(Object report, String code) {
        LOG.log(System.Logger.Level.ERROR, "Ration will not count this (" + code + "): " + report);
    }
}
