package dev.ration.operation;

import dev.ration.api.Reply;
import dev.ration.api.Request;
import dev.ration.flow.Ids;
import dev.ration.flow.Time;
import dev.ration.problem.Code;
import dev.ration.problem.Problem;
import dev.ration.rate.RateCall;
import dev.ration.rate.RateReservation;
import dev.ration.rate.RateReservations;
import dev.ration.value.Texts;
import dev.ration.wire.Fields;
import dev.ration.wire.JsonText;
import io.smallrye.mutiny.Uni;
import java.util.List;
import java.util.stream.Stream;

/** Reserves a call whose cost is known only afterwards, or that holds a slot, and ends it. */
public record RateReserve(RateReservations reservations, RateLimit rateLimit, Addresses addresses, Time time) {
    private static final List<String> FIELDS = Stream.concat(RateCalls.FIELDS.stream(), Stream.of("ttl", "id", "lease"))
            .toList();

    public Uni<Reply> reserve(Request request) {
        Fields fields = request.fields(FIELDS);
        RateCall call = RateCalls.read(fields, request, addresses);
        request.scope().api(call.api());
        boolean lease = fields.flag("lease");
        if (lease && (call.force() || call.cost() == 0)) {
            throw Problem.invalid("needs a cost of at least 1, and cannot be forced")
                    .at("lease");
        }
        long ttlMillis = fields.optional("ttl", ReservationRoutes::ttlMillis, Time.MINUTE);
        return rateLimit.afterwards(reservations
                .reserve(fields.optional("id", Ids::parse), call, ttlMillis, lease)
                .map(result -> reply(call, result)));
    }

    public Uni<Reply> commit(Request request) {
        Fields fields = request.fields(List.of("cost"));
        String id = request.id();
        return reply(
                id,
                reservations.commit(
                        id, request.scope().apis(), fields.mentions("cost") ? fields.amount("cost") : null));
    }

    public Uni<Reply> release(Request request) {
        request.fields(List.of());
        return reply(
                request.id(), reservations.release(request.id(), request.scope().apis()));
    }

    public Uni<Reply> extend(Request request) {
        String id = request.id();
        long ttlMillis = request.fields(List.of("ttl")).required("ttl", ReservationRoutes::ttlMillis);
        return reply(id, reservations.extend(id, request.scope().apis(), ttlMillis));
    }

    private Reply reply(RateCall call, RateReservations.Result result) {
        if (result instanceof RateReservations.Taken taken) {
            return rateLimit.reply(call, taken.verdict(), 201, out -> {
                write(out.put(','), taken.id(), taken.reservation());
                if (taken.degraded() && !taken.verdict().degraded()) {
                    out.field("degraded").flag(true);
                }
            });
        }
        if (result instanceof RateReservations.Repeated repeat) {
            return Reply.text(
                    200, out -> write(out.first("allowed").flag(true).put(','), repeat.id(), repeat.reservation()));
        }
        return result instanceof RateReservations.Refused refused
                ? rateLimit.reply(call, refused.verdict(), 201, out -> {})
                : Reply.problem(new Problem(Code.NO_LEASE, "No lease is to be had now; ask for each call"));
    }

    private Uni<Reply> reply(String id, Uni<RateReservation> changed) {
        return changed.map(reservation -> Reply.text(200, out -> write(out, id, reservation)));
    }

    private void write(JsonText out, String id, RateReservation reservation) {
        long now = time.nowMillis();
        RateReservation.Status status = reservation.statusAt(now);
        out.first("id").string(id);
        out.field("status").string(Texts.keyword(status));
        out.field("cost").number(reservation.cost());
        out.field("expiresAt").string(Texts.instant(reservation.expiresAtMillis()));
        if (reservation.slot().lease() && status == RateReservation.Status.HELD) {
            out.field("usableMillis").number(Math.max(0, reservation.slot().untilMillis() - now));
        }
    }
}
