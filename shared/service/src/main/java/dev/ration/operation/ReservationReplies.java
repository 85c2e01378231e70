package dev.ration.operation;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.ration.api.Reply;
import dev.ration.problem.Code;
import dev.ration.problem.Problem;
import dev.ration.quota.Demand;
import dev.ration.quota.exact.Reservation;
import dev.ration.quota.exact.Reserving;
import dev.ration.value.Durations;
import dev.ration.value.Texts;
import dev.ration.wire.DemandJson;
import dev.ration.wire.Fields;
import dev.ration.wire.StandingJson;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** How reservations, and what can become of them, look to a caller. */
final class ReservationReplies {
    private static final String FORCE = "If the work is already done, commit with force: true";

    private ReservationReplies() {}

    static long ttlMillis(String text) {
        long millis = Durations.parseMillis(text);
        if (millis == 0 || millis > Reserving.LONGEST_TTL_MILLIS) {
            throw Problem.invalid("must be more than 0 and at most 7 days, not " + Problem.quote(text));
        }
        return millis;
    }

    /** By resource, with the empty name for a reservation's only one. */
    static Map<String, Long> amounts(Fields fields) {
        Map<String, Long> amounts = new HashMap<>();
        if (fields.has("items")) {
            DemandJson.items(fields, true).forEach(line -> amounts.put(line.resource(), line.amount()));
        } else if (fields.mentions("amount")) {
            amounts.put("", fields.amount("amount"));
        }
        return amounts;
    }

    /** The reply to a commit, a release or an extend. */
    static Reply of(Reserving.Outcome outcome, boolean committing) {
        if (outcome instanceof Reserving.Done done) {
            return Reply.object(200, out -> write(out, done));
        }
        // No Retry-After: a hold grows in the window of its reserve, so the next one brings it no room.
        if (outcome instanceof Reserving.Refused refused) {
            return Decisions.refusal(refused.decision());
        }
        if (outcome instanceof Reserving.Exceeded exceeded) {
            Demand.Line reserved = exceeded.reserved();
            String detail = "is more than the " + reserved.amount() + " of " + reserved.resource()
                    + " reserved; the hold stays. " + FORCE;
            return Reply.problem(new Problem(Code.EXCEEDS_RESERVATION, detail).at("amount"));
        }
        String status = Texts.keyword(((Reserving.Ended) outcome).reservation().status());
        return Reply.problem(new Problem(
                Texts.keyword(Code.values(), status),
                "The reservation is " + status + (committing ? ". " + FORCE : "")));
    }

    static Reply reserved(Reserving.Done done) {
        return Reply.object(done.repeat() ? 200 : 201, out -> {
            out.writeBooleanField("allowed", true);
            write(out, done);
        });
    }

    private static void write(JsonGenerator out, Reserving.Done done) throws IOException {
        write(out, done.reservation());
        if (done.decision().wouldRefuse()) {
            out.writeBooleanField("wouldRefuse", true);
        }
        StandingJson.standings(out, done.decision().standings());
    }

    /** {@code amount} is that of the first item, whose standing leads the answer. */
    static void write(JsonGenerator out, Reservation reservation) throws IOException {
        List<Demand.Line> lines = reservation.lines();
        out.writeStringField("id", reservation.id());
        out.writeStringField("status", Texts.keyword(reservation.status()));
        out.writeNumberField("amount", lines.get(0).amount());
        out.writeStringField("expiresAt", Texts.instant(reservation.deadlineMillis()));
        out.writeArrayFieldStart("items");
        for (Demand.Line line : lines) {
            out.writeStartObject();
            out.writeStringField("resource", line.resource());
            out.writeNumberField("amount", line.amount());
            out.writeEndObject();
        }
        out.writeEndArray();
    }
}
