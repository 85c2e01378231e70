package dev.ration.quota.exact;

import static java.util.Objects.requireNonNull;

import dev.ration.flow.Ids;
import dev.ration.flow.Lists;
import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.problem.Outage;
import dev.ration.quota.Demand;
import dev.ration.quota.Event;
import dev.ration.quota.account.Hold;
import dev.ration.quota.exact.AttemptHolds.Kind;
import dev.ration.table.Condition;
import dev.ration.table.Item;
import dev.ration.table.Key;
import dev.ration.table.Table;
import dev.ration.table.TableKeys;
import dev.ration.table.Update;
import dev.ration.terms.Chain;
import dev.ration.value.Amounts;
import io.smallrye.mutiny.Uni;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.random.RandomGenerator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Counts many events with one charge. Each event's id is claimed for a batch, and the event is counted exactly when
 * that batch's reservation is written. A claim may be taken over only from a batch that has been closed for good.
 */
record EventBatches(
        Table table,
        Protocol protocol,
        Reservations reservations,
        ExactDecisions decisions,
        Time time,
        RandomGenerator random) {
    private static final String OPERATION = "events";
    private static final String BATCH = "batch";
    private static final String CONTENT = "content";
    private static final String CLAIMED_AT = "claimedAt";

    /** A claim is trusted only while its batch's reservation is certain to be there. */
    private static final long REMEMBERED_MILLIS = Reservations.KEPT_MILLIS - Time.HOUR;

    private static final int ROUNDS = 12;
    private static final int PATIENT_ROUNDS = 6;

    private enum Fate {
        COUNTED,
        CLOSED,
        OPEN
    }

    Uni<List<Event.Outcome>> record(Chain chain, List<Event> events) {
        if (events.get(0).id() == null) {
            return recordUnnamed(chain, events);
        }
        Map<Event, Event.Outcome> outcomes = new HashMap<>();
        return new Round(chain, events, outcomes, 1)
                .run(Map.of())
                .map(done -> Lists.map(events, event -> requireNonNull(outcomes.get(event))));
    }

    /** With no claim to name the batch, nobody can close it. */
    private Uni<List<Event.Outcome>> recordUnnamed(Chain chain, List<Event> events) {
        return charge(chain, Ids.draw(random), events)
                .map(Optional::orElseThrow)
                .chain(outcome -> isTooLargeTogether(outcome, events)
                        ? Steps.all(
                                events,
                                1,
                                event -> recordUnnamed(chain, List.of(event)).map(one -> one.get(0)))
                        : Steps.just(Collections.nCopies(events.size(), outcome)));
    }

    /** Then they go one at a time, so that only those which do not fit are rejected. */
    private static boolean isTooLargeTogether(Event.Outcome outcome, List<Event> events) {
        return outcome == Event.Outcome.TOO_LARGE && events.size() > 1;
    }

    /** Charges what it could claim before waiting for anyone, so two copies of one delivery never block each other. */
    private final class Round {
        private final Chain chain;
        private final List<Event> events;
        private final Map<Event, Event.Outcome> outcomes;
        private final int number;
        private final String id = Ids.draw(random);
        private final String batch;

        Round(Chain chain, List<Event> events, Map<Event, Event.Outcome> outcomes, int number) {
            this.chain = chain;
            this.events = events;
            this.outcomes = outcomes;
            this.number = number;
            this.batch = Reservation.hash(OPERATION, chain.subject(), id);
        }

        /** {@code abandoned} names the closed batch that holds an event's claim. */
        Uni<Void> run(Map<Event, String> abandoned) {
            if (number > ROUNDS) {
                return Steps.fail(Outage.busy("The same events are being counted by another request"));
            }
            return Steps.all(events, event -> claim(event, batch, abandoned.get(event)))
                    .call(this::chargeOwn)
                    .chain(claims -> fates(claims).chain(fates -> goOn(conclude(claims, fates))));
        }

        private Uni<?> chargeOwn(List<Item> claims) {
            List<Event> own = IntStream.range(0, events.size())
                    .filter(i -> claims.get(i).text(BATCH).equals(batch))
                    .mapToObj(events::get)
                    .toList();
            return charge(chain, id, own).call(outcome -> {
                if (outcome.isPresent() && isTooLargeTogether(outcome.get(), own)) {
                    return Steps.inTurn(
                            own, event -> new Round(chain, List.of(event), outcomes, number).run(Map.of(event, batch)));
                }
                outcome.ifPresent(found -> own.forEach(event -> outcomes.put(event, found)));
                return Steps.done();
            });
        }

        /** What became of each other batch that holds a claim. */
        private Uni<Map<String, Fate>> fates(List<Item> claims) {
            List<String> others = claims.stream()
                    .map(claim -> claim.text(BATCH))
                    .filter(other -> !other.equals(batch))
                    .distinct()
                    .toList();
            return Steps.all(
                            others,
                            other -> fate(other, number > PATIENT_ROUNDS || isStale(other, claims))
                                    .map(fate -> Map.entry(other, fate)))
                    .map(found -> found.stream().collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue)));
        }

        /** Notes the events that another batch has counted, and gives the claims that may be taken over. */
        private Map<Event, String> conclude(List<Item> claims, Map<String, Fate> fates) {
            Map<Event, String> abandoned = new HashMap<>();
            for (int i = 0; i < events.size(); i++) {
                Event event = events.get(i);
                String owner = claims.get(i).text(BATCH);
                // If an event of this round's own batch still has no outcome, somebody closed the batch.
                Fate fate = fates.getOrDefault(owner, Fate.CLOSED);
                if (fate == Fate.COUNTED) {
                    boolean same = event.content().equals(claims.get(i).text(CONTENT));
                    outcomes.put(event, same ? Event.Outcome.DUPLICATE : Event.Outcome.ID_REUSED);
                } else if (fate == Fate.CLOSED) {
                    abandoned.put(event, owner);
                }
            }
            return abandoned;
        }

        private Uni<Void> goOn(Map<Event, String> abandoned) {
            List<Event> left = Lists.filter(events, event -> !outcomes.containsKey(event));
            return left.isEmpty()
                    ? Steps.done()
                    : time.pause(20L * number).chain(() -> new Round(chain, left, outcomes, number + 1).run(abandoned));
        }
    }

    /** The claim as it stands after trying to make it this batch's. */
    private Uni<Item> claim(Event event, String batch, @Nullable String abandonedBy) {
        Key key = TableKeys.event(event.subject().name(), requireNonNull(event.id()));

        Update claim = new Update(key)
                .set(BATCH, batch)
                .set(CONTENT, event.content())
                .set(CLAIMED_AT, time.nowMillis())
                .lapseAfter(time.nowMillis() + Reservations.KEPT_MILLIS)
                .when(
                        abandonedBy == null
                                ? Condition.atMost(CLAIMED_AT, time.nowMillis() - REMEMBERED_MILLIS)
                                : Condition.is(BATCH, abandonedBy))
                .repeatable();
        return table.updateOrGet(claim);
    }

    /** Empty if somebody closed the batch first. */
    private Uni<Optional<Event.Outcome>> charge(Chain chain, String id, List<Event> events) {
        long sum = events.stream().mapToLong(Event::amount).reduce(0, (a, b) -> Math.min(Amounts.MAX + 1, a + b));
        if (events.isEmpty()) {
            return Steps.nothing();
        }
        var demand = Demand.of(chain.subject(), chain.resource().name(), sum);
        return protocol.run(Reservation.committed(OPERATION, id, demand), Kind.CHARGE, false, List.of(chain))
                .chain(outcome -> {
                    if (outcome instanceof Protocol.Written written) {
                        return Steps.ifPossible(decisions.granted(written))
                                .replaceWith(Optional.of(Event.Outcome.ACCEPTED));
                    }
                    return Steps.just(
                            outcome instanceof Protocol.Refused
                                    ? Optional.of(Event.Outcome.TOO_LARGE)
                                    : Optional.<Event.Outcome>empty());
                });
    }

    private boolean isStale(String batch, List<Item> claims) {
        return claims.stream()
                .anyMatch(claim -> claim.text(BATCH).equals(batch)
                        && time.nowMillis() - claim.number(CLAIMED_AT) > Hold.ATTEMPT_MILLIS);
    }

    private Uni<Fate> fate(String batch, boolean close) {
        return (close ? reservations.close(batch) : reservations.get(batch))
                .chain(record -> Reservation.read(record)
                        .map(counted -> reservations.settle(counted).replaceWith(Fate.COUNTED))
                        .orElseGet(() -> Steps.just(Reservations.isClosed(record) ? Fate.CLOSED : Fate.OPEN)));
    }
}
