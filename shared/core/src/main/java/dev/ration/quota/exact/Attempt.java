package dev.ration.quota.exact;

import static java.util.Objects.requireNonNull;

import dev.ration.flow.Ids;
import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.problem.Code;
import dev.ration.problem.Outage;
import dev.ration.problem.Problem;
import dev.ration.quota.Meter;
import dev.ration.quota.account.Account;
import dev.ration.quota.account.Hold;
import dev.ration.quota.exact.Protocol.Basis;
import dev.ration.quota.exact.Protocol.Closed;
import dev.ration.quota.exact.Protocol.Outcome;
import dev.ration.quota.exact.Protocol.Overtaken;
import dev.ration.quota.exact.Protocol.Refused;
import dev.ration.quota.exact.Protocol.Written;
import dev.ration.table.Item;
import dev.ration.terms.Chain;
import dev.ration.terms.cache.Cached;
import io.smallrye.mutiny.Uni;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One try at the {@link Protocol}, under one token. Its steps run one after another. */
final class Attempt {
    private static final int ATTEMPTS = 14;
    private static final int ATTEMPTS_AFTER_FAULTS = 4;
    private static final int TOKEN_BYTES = 6;

    private final Protocol protocol;
    private final Reservations reservations;
    private final Time time;
    private final Request request;
    private final Reservation draft;
    private final Kind kind;
    private final int number;
    private final Set<String> deadTokens;
    private final String token;
    private final AttemptHolds holds;
    private List<Chain> chains;

    /** What all attempts of one request have in common. */
    record Request(
            Reservation draft,
            Kind kind,
            boolean named,
            @Nullable Basis basis) {}

    Attempt(Protocol protocol, Request request, List<Chain> chains, int number, Set<String> deadTokens) {
        this.protocol = protocol;
        this.reservations = protocol.reservations;
        this.time = protocol.parts.time();
        this.request = request;
        this.draft = request.draft;
        this.kind = request.kind;
        // A level stays with its subject while its resource has a window, and counts again afterwards.
        this.chains = kind.carries() ? chains.stream().map(Chain::asLevel).toList() : chains;
        this.number = number;
        this.deadTokens = deadTokens;
        this.token = Ids.draw(protocol.random, TOKEN_BYTES);
        this.holds = new AttemptHolds(protocol.parts, draft, kind, token);
    }

    Uni<Outcome> start() {
        if (chains.stream().anyMatch(Chain::isMoving)) {
            return pause().chain(() -> againWithFreshTerms());
        }
        if (request.basis != null && !request.basis.fits().test(chains)) {
            return Steps.just(new Overtaken());
        }
        return Steps.all(chains, protocol.termsCache::open)
                .invoke(opened -> chains = opened)
                .call(protocol.parts.accounts()::bringIn)
                .chain(() ->
                        holds.place(Leg.of(kind.grows() ? Growth.added(basis(), draft) : draft.lines(), kind, chains)))
                .chain(obstacle ->
                        obstacle.isEmpty() && holds.isPastAllowance() ? checkCredits() : Steps.just(obstacle))
                .onItemOrFailure()
                .transformToUni((obstacle, failure) -> {
                    if (failure != null) {
                        return afterFault(failure);
                    }
                    return obstacle.isEmpty()
                            ? decide()
                            : reservations.drop(holds.placed()).chain(() -> afterObstacle(obstacle.get()));
                });
    }

    /** Like a refusal, who pays past the allowance rests on nothing older than a second. */
    private Uni<Optional<Placement>> checkCredits() {
        return protocol.reread(chains, Cached.TO_REFUSE_MILLIS)
                .map(current -> current.equals(chains)
                                || Stream.concat(current.stream(), chains.stream())
                                        .noneMatch(Chain::hasCredits)
                        ? Optional.empty()
                        : Optional.of(new Placement.Stale()));
    }

    /** If this write fails the holds must stay: it may have landed. A repeat or the sweeper sorts them out. */
    private Uni<Outcome> decide() {
        long now = time.nowMillis();
        long at = Time.NEVER;
        for (Chain chain : chains) {
            at = Math.min(at, chain.instantNear(now));
        }
        boolean forced = kind == Kind.FORCED_COMMIT;
        Reservation mine = kind.grows()
                ? Growth.joined(basis(), draft, holds.placed())
                : draft.placed(token, forced ? draft.atMillis() : at, holds.placed());
        return (kind.grows() ? reservations.grow(mine, token) : reservations.decide(mine, forced)).chain(record -> {
            if (!Reservation.names(record, token)) {
                return reservations
                        .drop(holds.placed())
                        .chain(() -> Reservations.isClosed(record)
                                ? Steps.just(new Closed())
                                : repeatOr(
                                        record,
                                        () -> reservations.isBarred(record)
                                                ? Steps.fail(Meter.countingChanged())
                                                : again(chains)));
            }
            return mine.status() == Reservation.Status.HELD
                    ? reservations.finishGrowth(mine).replaceWith(new Written(mine, false, chains, holds.seen()))
                    : reservations.settle(mine).map(settled -> new Written(mine, false, chains, settled));
        });
    }

    private Reservation basis() {
        return requireNonNull(request.basis).reservation();
    }

    private Uni<Outcome> afterObstacle(Placement obstacle) {
        if (obstacle instanceof Placement.Full full) {
            return request.named
                    ? reservations.get(draft.hash()).chain(record -> repeatOr(record, () -> refuse(full)))
                    : refuse(full);
        }
        if (obstacle instanceof Placement.Duplicate duplicate) {
            return reservations
                    .get(draft.hash())
                    .chain(record -> repeatOr(record, () -> outwait(duplicate.other(), record)));
        }
        return obstacle instanceof Placement.Raced ? pause().chain(() -> again(chains)) : againWithFreshTerms();
    }

    private Uni<Outcome> refuse(Placement.Full full) {
        return protocol.reread(chains, Cached.TO_REFUSE_MILLIS)
                .chain(current -> current.equals(chains)
                        ? Steps.just(new Refused(chains, full.account(), full.credit()))
                        : again(current));
    }

    private Uni<Outcome> outwait(Hold other, Item record) {
        boolean dead = deadTokens.contains(other.token())
                || Reservations.isFenced(record, other.token())
                || time.nowMillis() - other.placedAtMillis() >= Hold.ATTEMPT_MILLIS;
        if (!dead && number == ATTEMPTS) {
            return Steps.fail(new Problem(
                    Code.IN_PROGRESS,
                    "Another request with the id " + Problem.quote(draft.id())
                            + " is under way; repeat this one in a moment"));
        }
        return (dead ? reservations.resolve(other, record) : pause()).chain(() -> again(chains));
    }

    private Uni<Outcome> repeatOr(Item record, Supplier<Uni<Outcome>> otherwise) {
        Reservation earlier = Reservation.read(record).orElse(null);
        if (request.basis != null
                && (earlier == null
                        || earlier.growths() != basis().growths()
                        || (kind.grows() && earlier.statusAt(time.nowMillis()) != Reservation.Status.HELD))) {
            return Steps.just(new Overtaken());
        }
        if (earlier == null
                || kind.grows()
                || (kind == Kind.FORCED_COMMIT && earlier.status() != Reservation.Status.COMMITTED)) {
            return otherwise.get();
        }
        Uni<List<Account>> settled =
                earlier.status() == Reservation.Status.HELD ? Steps.just(List.of()) : reservations.settle(earlier);
        return settled.map(changed -> new Written(earlier, true, chains, changed));
    }

    /** The reservation was never sent, so this token cannot win, and whatever it placed can be taken back. */
    private Uni<Outcome> afterFault(Throwable failure) {
        return Steps.ifPossible(reservations.drop(holds.sent()))
                .chain(() -> Outage.isPassing(failure) && number < ATTEMPTS_AFTER_FAULTS
                        ? pause().chain(() -> again(chains))
                        : Steps.fail(failure));
    }

    private Uni<Outcome> againWithFreshTerms() {
        return protocol.reread(chains, 0).chain(fresh -> again(fresh));
    }

    private Uni<Outcome> again(List<Chain> next) {
        if (number == ATTEMPTS) {
            return Steps.fail(Outage.busy(
                    next.stream().anyMatch(Chain::isMoving)
                            ? "The subject is being moved"
                            : "The account is too busy"));
        }
        Set<String> dead = new HashSet<>(deadTokens);
        dead.add(token);
        return new Attempt(protocol, request, next, number + 1, dead).start();
    }

    private Uni<Void> pause() {
        return time.pause(Math.min(100, 10L * number) + protocol.random.nextInt(10));
    }
}
