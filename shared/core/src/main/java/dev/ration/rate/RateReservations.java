package dev.ration.rate;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.ration.flow.Ids;
import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.problem.Code;
import dev.ration.problem.Outage;
import dev.ration.problem.Problem;
import dev.ration.rate.RateReservation.Status;
import dev.ration.terms.cache.Cached;
import dev.ration.value.Names;
import dev.ration.value.Texts;
import io.smallrye.mutiny.Uni;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Counts an estimate now, and the real cost later. The estimate is counted first and recorded afterwards, so a crash
 * between the two leaves it counted, as an expiry would. An end is decided by one write to the record, and then applied
 * to each counter under a marker, so any repeat finishes it and none applies it twice.
 */
public final class RateReservations {
    /** A commit is still taken so long after the deadline. */
    private static final long LATE_MILLIS = Time.HOUR;

    /** Less than the markers last, so that no repeat outlives them. */
    private static final long ENDED_MILLIS = RateChange.ONCE_FOR_MILLIS - Time.MINUTE;

    private static final int MOST_TRIES = 8;

    private final RateLimiter limiter;
    private final RateEngine engine;
    private final ReservationStore shared;
    private final LocalReservations alone;
    private final Time time;
    private final RandomGenerator random;

    public sealed interface Result {}

    /** It is {@code degraded} if only this process knows of it. */
    public record Taken(String id, RateReservation reservation, Verdict.Decided verdict, boolean degraded)
            implements Result {}

    public record Repeated(String id, RateReservation reservation) implements Result {}

    public record Refused(Verdict verdict) implements Result {}

    public record NotLeased() implements Result {}

    public RateReservations(
            RateLimiter limiter, RateEngine engine, ReservationStore shared, Time time, RandomGenerator random) {
        this.limiter = limiter;
        this.engine = engine;
        this.shared = shared;
        this.alone = new LocalReservations(time);
        this.time = time;
        this.random = random;
    }

    public Uni<Result> reserve(@Nullable String id, RateCall call, long ttlMillis, boolean lease) {
        String holder = Ids.draw(random);
        String content = Ids.hash(
                call.subject() != null ? call.subject().name() : "",
                String.valueOf(call.ip()),
                call.api(),
                call.cost() + " " + call.force() + " " + lease,
                RuleScope.joined(Labels.flat(call.labels())));
        if (id == null) {
            return take(holder, content, call, holder, ttlMillis, lease);
        }
        // A refusal may be for the room that a twin of this request has just taken.
        return repeat(
                id,
                content,
                () -> take(id, content, call, holder, ttlMillis, lease)
                        .chain(result -> result instanceof Refused
                                ? repeat(id, content, () -> Steps.just(result))
                                : Steps.just(result)));
    }

    /** With no cost, the estimate stands. */
    public Uni<RateReservation> commit(String id, Names apis, @Nullable Long cost) {
        return update(id, apis, known -> {
                    long real = requireNonNullElse(cost, known.cost());
                    if (known.status() == Status.COMMITTED && real != known.cost()) {
                        throw new Problem(
                                Code.ID_REUSED, "The reservation was committed with a cost of " + known.cost());
                    }
                    return Steps.just(unless(Status.RELEASED, known).ended(Status.COMMITTED, real));
                })
                .call(ended -> apply(ended, ended.cost(), 0));
    }

    /** One that has expired keeps its estimate. */
    public Uni<RateReservation> release(String id, Names apis) {
        return update(
                        id,
                        apis,
                        known -> Steps.just(
                                known.statusAt(time.nowMillis()) == Status.EXPIRED
                                        ? known
                                        : unless(Status.COMMITTED, known).ended(Status.RELEASED, known.cost())))
                .call(ended -> ended.status() == Status.RELEASED ? apply(ended, RateChange.NOTHING, 0) : Steps.done());
    }

    /** The slots go first: a reservation that outlasted them would let one call too many run. */
    public Uni<RateReservation> extend(String id, Names apis, long ttlMillis) {
        return update(id, apis, known -> {
            long now = time.nowMillis();
            if (known.statusAt(now) != Status.HELD) {
                throw conflict(known.statusAt(now));
            }
            return (known.slot().lease() ? Steps.done() : apply(known, RateChange.SAME, now + ttlMillis))
                    .replaceWith(known.until(now + ttlMillis));
        });
    }

    private Uni<Result> repeat(String id, String content, Supplier<Uni<Result>> otherwise) {
        String key = Ids.hash(id);
        return store(key)
                .get(key)
                .onFailure(Outage.class)
                .recoverWithItem("")
                .chain(text -> text.isEmpty() ? otherwise.get() : Steps.just(repeated(id, content, text)));
    }

    private Uni<Result> take(String id, String content, RateCall call, String holder, long ttlMillis, boolean lease) {
        long deadline = time.nowMillis() + ttlMillis;
        if (lease) {
            return limiter.rules(call, Cached.TO_ALLOW_MILLIS)
                    .chain(found -> Leases.take(engine, call, found, holder, time.nowMillis(), ttlMillis))
                    .chain(leased -> leased.isEmpty()
                            ? Steps.just(new NotLeased())
                            : write(id, content, call.api(), leased.get(), deadline));
        }
        return limiter.decide(List.of(call.holding(new RateEntry.Slot(holder, deadline, false))))
                .chain(verdicts -> verdicts.get(0) instanceof Verdict.Decided decided && decided.allowed()
                        ? write(id, content, call.api(), decided, deadline)
                        : Steps.just(new Refused(verdicts.get(0))));
    }

    private Uni<Result> write(String id, String content, String api, Verdict.Decided verdict, long deadlineMillis) {
        List<RateReservation.Counted> counted = IntStream.range(
                        0, verdict.outcomes().size())
                .filter(verdict::counted)
                .mapToObj(i -> new RateReservation.Counted(
                        verdict.entries().get(i),
                        verdict.outcomes().get(i).atMillis(),
                        verdict.outcomes().get(i).degraded()))
                .toList();
        RateEntry first = verdict.entries().get(0);
        var taken = new RateReservation(
                content, api, Status.HELD, first.cost(), deadlineMillis, requireNonNull(first.slot()), counted);
        String key = Ids.hash(id);
        String text = taken.text();
        return shared.replace(key, "", text, lifeMillis(taken))
                .onFailure(Outage.class)
                .recoverWithUni(() -> alone.replace(key, "", text, lifeMillis(taken)))
                .chain(stored -> RateReservation.parse(stored).slot().equals(taken.slot())
                        ? Steps.just(new Taken(id, taken, verdict, alone.has(key)))
                        : Steps.ifPossible(apply(taken, RateChange.NOTHING, 0))
                                .map(nothing -> repeated(id, content, stored)));
    }

    /** A reservation for another API than these counts as missing. */
    private Uni<RateReservation> update(String id, Names apis, Function<RateReservation, Uni<RateReservation>> change) {
        String key = Ids.hash(id);
        return store(key)
                .get(key)
                .chain(text -> update(
                        key,
                        text,
                        known -> apis.includes(known.api()) ? change.apply(known) : Steps.fail(missing()),
                        MOST_TRIES));
    }

    private Uni<RateReservation> update(
            String key, String text, Function<RateReservation, Uni<RateReservation>> change, int tries) {
        if (text.isEmpty()) {
            throw missing();
        }
        if (tries == 0) {
            throw new Problem(Code.IN_PROGRESS, "Other requests keep changing this reservation; repeat this one");
        }
        return change.apply(RateReservation.parse(text)).chain(next -> {
            String wanted = next.text();
            return wanted.equals(text)
                    ? Steps.just(next)
                    : store(key)
                            .replace(key, text, wanted, lifeMillis(next))
                            .chain(stored ->
                                    stored.equals(wanted) ? Steps.just(next) : update(key, stored, change, tries - 1));
        });
    }

    private Uni<Void> apply(RateReservation reservation, long cost, long slotUntilMillis) {
        String once = cost == RateChange.SAME ? null : reservation.slot().holder();
        return Steps.each(
                reservation.counted(),
                counted -> engine.change(
                        new RateChange(counted.entry(), counted.atMillis(), cost, slotUntilMillis, once),
                        counted.alone()));
    }

    private ReservationStore store(String key) {
        return alone.has(key) ? alone : shared;
    }

    private long lifeMillis(RateReservation reservation) {
        return reservation.status() == Status.HELD
                ? Math.max(0, reservation.expiresAtMillis() - time.nowMillis()) + LATE_MILLIS
                : ENDED_MILLIS;
    }

    private static Result repeated(String id, String content, String text) {
        RateReservation known = RateReservation.parse(text);
        if (!known.content().equals(content)) {
            throw new Problem(Code.ID_REUSED, "was used for another call").at("id");
        }
        return new Repeated(id, known);
    }

    private static RateReservation unless(Status ended, RateReservation known) {
        if (known.status() == ended) {
            throw conflict(ended);
        }
        return known;
    }

    private static Problem missing() {
        return new Problem(Code.NO_RESERVATION, "There is no such reservation, or it ended long ago");
    }

    private static Problem conflict(Status status) {
        return new Problem(Code.valueOf(status.name()), "The reservation is " + Texts.keyword(status));
    }
}
