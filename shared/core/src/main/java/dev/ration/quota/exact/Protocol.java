package dev.ration.quota.exact;

import static java.util.Objects.requireNonNull;

import dev.ration.flow.Ids;
import dev.ration.flow.Lists;
import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.problem.Code;
import dev.ration.problem.Outage;
import dev.ration.problem.Problem;
import dev.ration.quota.Demand;
import dev.ration.quota.Meter;
import dev.ration.quota.account.Account;
import dev.ration.quota.account.Hold;
import dev.ration.quota.exact.AttemptHolds.Kind;
import dev.ration.quota.exact.HoldWrites.Placement;
import dev.ration.table.Item;
import dev.ration.terms.Chain;
import dev.ration.terms.Resource;
import dev.ration.terms.TermsCache;
import dev.ration.terms.cache.Cached;
import dev.ration.value.Amounts;
import io.smallrye.mutiny.Uni;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The protocol that every change goes through, with no transaction: place a hold on each account under a fresh token,
 * then write the reservation that names the token. Until that write nothing has happened; after it, anyone can finish.
 */
record Protocol(
        TermsCache termsCache, Reservations reservations, AttemptHolds.Parts parts, Time time, RandomGenerator random) {
    private static final int ATTEMPTS = 14;
    private static final int ATTEMPTS_AFTER_FAULTS = 4;
    private static final int TOKEN_BYTES = 6;

    sealed interface Outcome {}

    /** The reservation stands, settled if it is born committed. {@code seen} are accounts that include it. */
    record Written(Reservation reservation, boolean repeat, List<Chain> chains, List<Account> seen)
            implements Outcome {}

    /** Nothing was changed, and the id is not used up. {@code credit} is what the full account's credits had. */
    record Refused(List<Chain> chains, Account full, long credit) implements Outcome {}

    /** Somebody gave this id up for dead; see {@link EventBatches}. */
    record Closed() implements Outcome {}

    /** The {@link Basis} no longer holds. Nothing was changed. */
    record Overtaken() implements Outcome {}

    /** The reservation that a draft grows or takes over, as it was read, and the chains under which it may. */
    record Basis(Reservation reservation, Predicate<List<Chain>> fits) {}

    /**
     * @param named false when the id was drawn just now, so that this cannot be a repeat
     * @param chains one for each line; for a transfer the sender's, and then the receiver's
     */
    Uni<Outcome> run(Reservation draft, Kind kind, boolean named, List<Chain> chains) {
        return new Attempt(draft, kind, named, null, chains, List.of()).start();
    }

    Uni<Outcome> run(Reservation draft, Kind kind, Basis basis, List<Chain> chains) {
        return new Attempt(draft, kind, true, basis, chains, List.of()).start();
    }

    /** The chains of a demand that only the ledger can serve. */
    Uni<List<Chain>> exactChains(Demand demand) {
        return demand.chains(termsCache, Cached.TO_ALLOW_MILLIS)
                .invoke(chains -> mustBeExact(chains.get(0).resource()));
    }

    static void mustBeExact(Resource resource) {
        if (resource.isFast()) {
            throw new Problem(
                    Code.NOT_EXACT,
                    resource.name()
                            + " is counted fast, so it cannot be reserved: use consume, or give its policies counting: exact");
        }
    }

    /** The outcome of a change that no quota can refuse. */
    static Written charged(Outcome outcome) {
        if (outcome instanceof Written written) {
            return written;
        }
        throw new Problem(Code.TOO_LARGE, "Usage would pass the largest amount, " + Amounts.MAX);
    }

    /** As {@link #charged}, and if it was a repeat, one with the same content. */
    static Written matching(Reservation draft, Outcome outcome) {
        Written written = charged(outcome);
        if (!written.reservation().content().equals(draft.content())) {
            throw Problem.idReused(draft.id());
        }
        return written;
    }

    /** Looks the chains up again, in the same windows. */
    Uni<List<Chain>> reread(List<Chain> chains, long maxAgeMillis) {
        long now = time.nowMillis();
        return Steps.all(
                chains,
                chain -> termsCache.chain(
                        chain.subject(), chain.resource().name(), chain.instantNear(now), maxAgeMillis));
    }

    /** One try, under one token. Its steps run one after another. */
    private final class Attempt {
        private final Reservation draft;
        private final Kind kind;
        private final boolean named;
        private final @Nullable Basis basis;
        private final List<String> deadTokens;
        private final int number;
        private final String token = Ids.draw(random, TOKEN_BYTES);
        private final AttemptHolds holds;
        private List<Chain> chains;

        Attempt(
                Reservation draft,
                Kind kind,
                boolean named,
                @Nullable Basis basis,
                List<Chain> chains,
                List<String> deadTokens) {
            this.draft = draft;
            this.kind = kind;
            this.named = named;
            this.basis = basis;
            // A level stays with its subject while its resource has a window, and counts again afterwards.
            this.chains = kind.carries() ? Lists.map(chains, Chain::asLevel) : chains;
            this.deadTokens = deadTokens;
            this.number = deadTokens.size() + 1;
            this.holds = new AttemptHolds(parts, draft, kind, token);
        }

        Uni<Outcome> start() {
            if (waitsForMove(chains)) {
                return pause().chain(this::againWithFreshTerms);
            }
            if (basis != null && !basis.fits().test(chains)) {
                return Steps.just(new Overtaken());
            }
            return Steps.all(chains, termsCache::open)
                    .invoke(opened -> chains = opened)
                    .call(parts.accounts()::bringIn)
                    .chain(() -> holds.place(kind.grows() ? Growth.added(basis(), draft) : draft.lines(), chains))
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

        /** Only a charge in a window goes on during a move: it stays where it lands, and leaves nothing open. */
        private boolean waitsForMove(List<Chain> along) {
            return Lists.any(
                    along,
                    chain -> chain.isMoving()
                            && (chain.resource().isLevel()
                                    || kind == Kind.RESERVE
                                    || kind.grows()
                                    || Lists.any(draft.lines(), line -> line.amount() < 0)));
        }

        /** Like a refusal, who pays past the allowance rests on nothing older than a second. */
        private Uni<Optional<Placement>> checkCredits() {
            return reread(chains, Cached.TO_REFUSE_MILLIS)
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
            return requireNonNull(basis).reservation();
        }

        private Uni<Outcome> afterObstacle(Placement obstacle) {
            if (obstacle instanceof Placement.Full full) {
                return named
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
            return reread(chains, Cached.TO_REFUSE_MILLIS)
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
            if (basis != null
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
            return reread(chains, 0).chain(this::again);
        }

        private Uni<Outcome> again(List<Chain> next) {
            if (number == ATTEMPTS) {
                return Steps.fail(
                        Outage.busy(waitsForMove(next) ? "The subject is being moved" : "The account is too busy"));
            }
            List<String> dead =
                    Stream.concat(deadTokens.stream(), Stream.of(token)).toList();
            return new Attempt(draft, kind, named, basis, next, dead).start();
        }

        private Uni<Void> pause() {
            return time.pause(Math.min(100, 10L * number) + random.nextInt(10));
        }
    }
}
