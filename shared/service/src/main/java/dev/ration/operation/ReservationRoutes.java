package dev.ration.operation;

import static java.util.Objects.requireNonNull;

import dev.ration.api.Reply;
import dev.ration.api.Request;
import dev.ration.flow.Ids;
import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.metrics.Metrics;
import dev.ration.problem.Code;
import dev.ration.problem.Problem;
import dev.ration.quota.Demand;
import dev.ration.quota.exact.Ledger;
import dev.ration.quota.exact.OpenHolds;
import dev.ration.quota.exact.Reservation;
import dev.ration.quota.exact.Reserving;
import dev.ration.terms.subject.Subject;
import dev.ration.value.Durations;
import dev.ration.value.Texts;
import dev.ration.wire.DemandJson;
import dev.ration.wire.Fields;
import dev.ration.wire.JsonText;
import dev.ration.wire.Operation;
import dev.ration.wire.StandingJson;
import io.smallrye.mutiny.Uni;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Holds an amount until it is committed, released or overdue, and shows what is held. */
public final class ReservationRoutes {
    private static final List<String> FIELDS = DemandJson.fields("ttl", "id");
    private static final String FORCE = "If the work is already done, commit with force: true";
    private static final int LISTED = 100;

    private final Reserving reserving;
    private final OpenHolds openHolds;
    private final Decisions decisions;

    public ReservationRoutes(Ledger ledger, Metrics metrics, Time time) {
        this.reserving = ledger.reserving();
        this.openHolds = ledger.openHolds();
        this.decisions = new Decisions(Operation.RESERVE, metrics, time);
    }

    public Uni<Reply> reserve(Request request) {
        Fields fields = request.fields(FIELDS);
        Demand demand = request.scope().demand(DemandJson.read(fields, true));
        long ttlMillis = fields.optional("ttl", ReservationRoutes::ttlMillis, 15 * Time.MINUTE);
        return reserving
                .reserve(fields.optional("id", Ids::parse), demand, ttlMillis)
                .map(outcome -> {
                    if (outcome instanceof Reserving.Done done) {
                        decisions.count(done.decision());
                        return Reply.text(
                                done.repeat() ? 200 : 201,
                                out -> write(out.first("allowed").flag(true).put(','), done));
                    }
                    return outcome instanceof Reserving.Refused refused
                            ? decisions.refusal(demand, refused.decision())
                            : reply(outcome, false);
                });
    }

    public Uni<Reply> commit(Request request) {
        Fields fields = request.fields(List.of("amount", "items", "force"));
        return own(request)
                .commit(request.id(), amounts(fields), fields.flag("force"))
                .map(outcome -> reply(outcome, true));
    }

    public Uni<Reply> release(Request request) {
        request.fields(List.of());
        return own(request).release(request.id()).map(outcome -> reply(outcome, false));
    }

    /** Raises a hold, sets its deadline anew, or both. If it cannot be raised, its deadline stays too. */
    public Uni<Reply> extend(Request request) {
        Fields fields = request.fields(List.of("ttl", "amount", "items"));
        Long ttlMillis = fields.optional("ttl", ReservationRoutes::ttlMillis);
        Map<String, Long> amounts = amounts(fields);
        if (ttlMillis == null && amounts.isEmpty()) {
            throw Problem.invalid("is required, unless amount or items is given")
                    .at("ttl");
        }
        Reserving own = own(request);
        Uni<Reserving.Outcome> extended = amounts.isEmpty()
                ? own.extend(request.id(), requireNonNull(ttlMillis))
                : own.grow(request.id(), amounts)
                        .chain(grown -> ttlMillis != null && grown instanceof Reserving.Done
                                ? own.extend(request.id(), ttlMillis)
                                : Steps.just(grown));
        return extended.map(outcome -> reply(outcome, false));
    }

    public Uni<Reply> find(Request request) {
        request.query();
        return own(request).find(request.id()).map(reservation -> Reply.text(200, out -> show(out, reservation)));
    }

    public Uni<Reply> listOpen(Request request) {
        Subject subject = request.query("subject").required("subject", Subject::parse);
        return openHolds
                .reservations(subject, request.scope().resources(), LISTED + 1)
                .map(open -> Reply.text(200, out -> {
                    out.first("reservations")
                            .objects(open.subList(0, Math.min(LISTED, open.size())), each -> show(out, each));
                    out.field("more").flag(open.size() > LISTED);
                }));
    }

    static long ttlMillis(String text) {
        long millis = Durations.parseMillis(text);
        if (millis == 0 || millis > Reserving.LONGEST_TTL_MILLIS) {
            throw Problem.invalid("must be more than 0 and at most 7 days, not " + Problem.quote(text));
        }
        return millis;
    }

    /** By resource, with the empty name for a reservation's only one. */
    private static Map<String, Long> amounts(Fields fields) {
        Map<String, Long> amounts = new HashMap<>();
        if (fields.has("items")) {
            DemandJson.items(fields, true).forEach(line -> amounts.put(line.resource(), line.amount()));
        } else if (fields.mentions("amount")) {
            amounts.put("", fields.amount("amount"));
        }
        return amounts;
    }

    private Reserving own(Request request) {
        return reserving.within(request.scope().resources());
    }

    private static Reply reply(Reserving.Outcome outcome, boolean committing) {
        if (outcome instanceof Reserving.Done done) {
            return Reply.text(200, out -> write(out, done));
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

    private static void write(JsonText out, Reserving.Done done) {
        write(out, done.reservation());
        if (done.decision().wouldRefuse()) {
            out.field("wouldRefuse").flag(true);
        }
        StandingJson.standings(out.put(','), done.decision().standings());
    }

    private static void show(JsonText out, Reservation reservation) {
        write(out, reservation);
        out.field("subject").string(reservation.demand().subject().name());
        out.field("resource").string(reservation.lines().get(0).resource());
    }

    /** {@code amount} is that of the first item, whose standing leads the answer. */
    private static void write(JsonText out, Reservation reservation) {
        List<Demand.Line> lines = reservation.lines();
        out.first("id").string(reservation.id());
        out.field("status").string(Texts.keyword(reservation.status()));
        out.field("amount").number(lines.get(0).amount());
        out.field("expiresAt").string(Texts.instant(reservation.deadlineMillis()));
        out.field("items")
                .objects(
                        lines,
                        line -> out.first("resource")
                                .string(line.resource())
                                .field("amount")
                                .number(line.amount()));
    }
}
