package dev.ration.operation;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.ration.api.Reply;
import dev.ration.api.Request;
import dev.ration.quota.exact.Ledger;
import dev.ration.quota.exact.Reservation;
import dev.ration.terms.subject.Subject;
import io.smallrye.mutiny.Uni;
import java.io.IOException;

/** Shows reservations. */
public final class ReservationRoutes {
    private static final int LISTED = 100;

    private final Ledger ledger;

    public ReservationRoutes(Ledger ledger) {
        this.ledger = ledger;
    }

    public Uni<Reply> find(Request request) {
        request.query();
        return ledger.reserving()
                .within(request.scope().resources())
                .find(request.id())
                .map(reservation -> Reply.object(200, out -> write(out, reservation)));
    }

    public Uni<Reply> listOpen(Request request) {
        Subject subject = request.query("subject").required("subject", Subject::parse);
        return ledger.openHolds()
                .reservations(subject, request.scope().resources(), LISTED + 1)
                .map(open -> Reply.object(200, out -> {
                    out.writeArrayFieldStart("reservations");
                    for (Reservation reservation : open.subList(0, Math.min(LISTED, open.size()))) {
                        out.writeStartObject();
                        write(out, reservation);
                        out.writeEndObject();
                    }
                    out.writeEndArray();
                    out.writeBooleanField("more", open.size() > LISTED);
                }));
    }

    private static void write(JsonGenerator out, Reservation reservation) throws IOException {
        ReservationReplies.write(out, reservation);
        out.writeStringField("subject", reservation.demand().subject().name());
        out.writeStringField("resource", reservation.lines().get(0).resource());
    }
}
