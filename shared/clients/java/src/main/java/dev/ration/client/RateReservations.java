package dev.ration.client;

import java.time.Duration;
import java.util.Map;

/** The service's routes for rate reservations, which holds and leases both use. A hold's end that gets no answer is sent later. */
record RateReservations(Transport transport, Reports reports) {
    private static final String RESERVE = "/rateLimit/reserve";

    /** Throws in an outage, after seeing to it that a hold which landed unseen is released. */
    Transport.Answer reserve(String id, RateCall call, Duration ttl, boolean lease) {
        Json.Content body = out -> {
            out.writeStartObject();
            call.writeFields(out);
            out.writeStringField("id", id);
            out.writeStringField("ttl", ttl.toString());
            out.writeBooleanField("lease", lease);
            out.writeEndObject();
        };
        try {
            Transport.Answer answer = transport.post(RESERVE, body);
            if (!answer.body().has("allowed") && !answer.body().has("code")) {
                throw Transport.notRation(RESERVE);
            }
            return answer;
        } catch (UnavailableException outage) {
            if (!lease) {
                reports.releaseUnseen(outage, call(id, "release", Map.of()));
            }
            throw outage;
        }
    }

    void commit(String id, long estimate, long cost) {
        reports.sendOrQueue(call(id, "commit", Map.of("cost", cost)), BacklogSender::isPassing);
        if (cost < estimate) {
            transport.noteChange();
        }
    }

    /** Not sent later: that would keep the client from closing, only to give back what is left of one lease. */
    void commitLease(String id, long used) {
        reports.send(call(id, "commit", Map.of("cost", used)));
    }

    void release(String id) {
        reports.sendOrQueue(call(id, "release", Map.of()), anyFailure -> true);
        transport.noteChange();
    }

    boolean extend(String id, Duration ttl) {
        return reports.extend(call(id, "extend", Map.of("ttl", ttl.toString())));
    }

    /** The id stands in for a subject, since no other report has to wait for this one. */
    private static BacklogSender.Call call(String id, String action, Map<String, Object> body) {
        return new BacklogSender.Call(id, "/rateLimit/reservations/" + id + "/" + action, body);
    }
}
