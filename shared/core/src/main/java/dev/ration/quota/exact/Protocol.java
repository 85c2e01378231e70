package dev.ration.quota.exact;

import dev.ration.flow.Ids;
import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.problem.Code;
import dev.ration.problem.Outage;
import dev.ration.problem.Problem;
import dev.ration.quota.Demand;
import dev.ration.quota.Meter;
import dev.ration.quota.account.Account;
import dev.ration.quota.account.AccountKey;
import dev.ration.quota.account.Accounts;
import dev.ration.quota.account.Hold;
import dev.ration.quota.exact.Reservation.Kind;
import dev.ration.table.Item;
import dev.ration.terms.Chain;
import dev.ration.terms.Resource;
import dev.ration.terms.Terms;
import dev.ration.terms.TermsCache;
import dev.ration.terms.cache.Cached;
import dev.ration.value.Amounts;
import io.smallrye.mutiny.Uni;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * The protocol that every change goes through, with no transaction: place a hold on each account under a fresh token,
 * then write the reservation that names the token. Until that write nothing has happened; after it, anyone can finish.
 */
final class Protocol {
    private static final int ATTEMPTS = 14;
    private static final int ATTEMPTS_AFTER_FAULTS = 4;
    private static final int TOKEN_BYTES = 6;

    private final TermsCache termsCache;
    private final Accounts accounts;
    private final Reservations reservations;
    private final HoldWrites holdWrites;
    private final Generations generations;
    private final Time time;
    private final RandomGenerator random;

    sealed interface Outcome {}

    /** The reservation stands, settled if it is born committed. {@code seen} are accounts that include it. */
    record Written(Reservation reservation, boolean repeat, List<Chain> chains, List<Account> seen)
            implements Outcome {}

    /** Nothing was changed, and the id is not used up. */
    record Refused(List<Chain> chains, Account full) implements Outcome {}

    /** Somebody gave this id up for dead; see {@link EventBatches}. */
    record Closed() implements Outcome {}

    Protocol(
            TermsCache termsCache,
            Accounts accounts,
            Reservations reservations,
            HoldWrites holdWrites,
            Generations generations,
            Time time,
            RandomGenerator random) {
        this.termsCache = termsCache;
        this.accounts = accounts;
        this.reservations = reservations;
        this.holdWrites = holdWrites;
        this.generations = generations;
        this.time = time;
        this.random = random;
    }

    /**
     * @param named false when the id was drawn just now, so that this cannot be a repeat
     * @param chains as {@link Leg#of} takes them
     */
    Uni<Outcome> run(Reservation draft, Kind kind, boolean named, List<Chain> chains) {
        return new Attempt(draft, kind, named, chains, 1, Set.of()).start();
    }

    /** The chains of a demand that only the ledger can serve. */
    Uni<List<Chain>> exactChains(Demand demand) {
        return demand.chains(termsCache, Cached.TO_ALLOW_MILLIS).invoke(chains -> {
            Resource resource = chains.get(0).resource();
            if (resource.isFast()) {
                throw new Problem(
                        Code.NOT_EXACT,
                        resource.name()
                                + " is counted fast, so it cannot be reserved: use consume, or give its policies counting: exact");
            }
        });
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
        private final int number;
        private final Set<String> deadTokens;
        private final String token = Ids.draw(random, TOKEN_BYTES);
        private final List<Hold> holds = new ArrayList<>();
        private final List<Account> seen = new ArrayList<>();
        private final List<Uni<Boolean>> confirmations = new ArrayList<>();
        private List<Chain> chains;
        private @Nullable Hold inFlight;

        Attempt(Reservation draft, Kind kind, boolean named, List<Chain> chains, int number, Set<String> deadTokens) {
            this.draft = draft;
            this.kind = kind;
            this.named = named;
            // A level stays with its subject while its resource has a window, and counts again afterwards.
            this.chains =
                    kind == Kind.CARRY ? chains.stream().map(Chain::asLevel).toList() : chains;
            this.number = number;
            this.deadTokens = deadTokens;
        }

        Uni<Outcome> start() {
            if (chains.stream().anyMatch(Chain::isMoving)) {
                return pause().chain(() -> againWithFreshTerms());
            }
            return Steps.all(chains, termsCache::open)
                    .invoke(opened -> chains = opened)
                    .call(accounts::bringIn)
                    .chain(() -> place(Leg.of(draft, kind, chains)))
                    .chain(obstacle -> obstacle.isPresent() ? Steps.just(obstacle) : confirm())
                    .onItemOrFailure()
                    .transformToUni((obstacle, failure) -> {
                        if (failure != null) {
                            return afterFault(failure);
                        }
                        return obstacle.isEmpty()
                                ? decide()
                                : reservations.drop(holds).chain(() -> afterObstacle(obstacle.get()));
                    });
        }

        private Uni<Optional<HoldWrites.Placement>> place(List<Leg> legs) {
            if (legs.isEmpty()) {
                return Steps.just(Optional.empty());
            }
            return placeFrom(legs.get(0), 0, legs.get(0).amount())
                    .chain(obstacle ->
                            obstacle.isPresent() ? Steps.just(obstacle) : place(legs.subList(1, legs.size())));
        }

        /** The subject first; each ancestor then takes the amount that was really placed below it. */
        private Uni<Optional<HoldWrites.Placement>> placeFrom(Leg leg, int depth, long asked) {
            if (asked == 0 || depth == leg.length()) {
                return Steps.just(Optional.empty());
            }
            Terms terms = leg.chain().terms().get(depth);
            return amountFor(leg.chain(), depth, asked).chain(amount -> {
                if (amount == 0) {
                    return placeFrom(leg, depth + 1, 0);
                }
                return holdWrites
                        .place(terms, hold(leg, depth, amount), kind.isBounded(), sent -> inFlight = sent)
                        .chain(placement -> {
                            inFlight = null;
                            if (!(placement instanceof HoldWrites.Placed placed)) {
                                return Steps.just(Optional.of(placement));
                            }
                            seen.add(placed.account());
                            if (placed.hold().amount() != 0) {
                                holds.add(placed.hold());
                                if (!generations.isKnown(placed.account(), terms.profile())) {
                                    confirmations.add(generations.confirm(placed.account(), terms.profile()));
                                }
                            }
                            return placeFrom(leg, depth + 1, placed.hold().amount());
                        });
            });
        }

        private Hold hold(Leg leg, int depth, long amount) {
            long now = time.nowMillis();
            String slot = (kind == Kind.FORCED_COMMIT ? Hold.FORCED_MARK : Hold.MARK) + draft.hash();
            long deadline = kind == Kind.RESERVE ? draft.deadlineMillis() : now + Hold.ATTEMPT_MILLIS;
            Set<Hold.Trait> traits = kind.traits(depth == 0);
            if (leg.isInternal()) {
                traits.add(Hold.Trait.INTERNAL);
            }
            return new Hold(
                    AccountKey.of(leg.chain().terms().get(depth)), "", slot, token, amount, now, deadline, traits);
        }

        private Uni<Optional<HoldWrites.Placement>> confirm() {
            return confirmations.isEmpty()
                    ? Steps.just(Optional.empty())
                    : Steps.all(confirmations, read -> read)
                            .map(current ->
                                    current.contains(false) ? Optional.of(new HoldWrites.Stale()) : Optional.empty());
        }

        /**
         * An ancestor may have less to give back than its descendant: a move carries no windowed usage, and a free on a
         * fast ancestor takes its descendants' too.
         */
        private Uni<Long> amountFor(Chain chain, int depth, long asked) {
            Terms terms = chain.terms().get(depth);
            boolean mayLack = asked < 0
                    && depth > 0
                    && terms.window().ends()
                    && (terms.resource().isFast()
                            || Generations.movedAtMillis(
                                            chain.terms().get(depth - 1).profile())
                                    >= chain.own().window().startMillis());
            return mayLack
                    ? accounts.read(AccountKey.of(terms))
                            .map(account ->
                                    Math.max(asked, Math.min(0, Math.max(0, account.ownOnLedger()) - account.total())))
                    : Steps.just(asked);
        }

        /** If this write fails the holds must stay: it may have landed. A repeat or the sweeper sorts them out. */
        private Uni<Outcome> decide() {
            long now = time.nowMillis();
            long at = Time.NEVER;
            for (Chain chain : chains) {
                at = Math.min(at, chain.instantNear(now));
            }
            boolean forced = kind == Kind.FORCED_COMMIT;
            Reservation mine = draft.placed(token, forced ? draft.atMillis() : at, List.copyOf(holds));
            return reservations.decide(mine, forced).chain(record -> {
                if (!token.equals(record.optionalText(Reservation.TOKEN))) {
                    return reservations
                            .drop(holds)
                            .chain(() -> Reservations.isClosed(record)
                                    ? Steps.just(new Closed())
                                    : repeatOr(
                                            record,
                                            () -> reservations.isBarred(record)
                                                    ? Steps.fail(Meter.countingChanged())
                                                    : again(chains)));
                }
                return kind == Kind.RESERVE
                        ? Steps.just(new Written(mine, false, chains, seen))
                        : reservations.settle(mine).map(settled -> new Written(mine, false, chains, settled));
            });
        }

        private Uni<Outcome> afterObstacle(HoldWrites.Placement obstacle) {
            if (obstacle instanceof HoldWrites.Full full) {
                return named
                        ? reservations.get(draft.hash()).chain(record -> repeatOr(record, () -> refuse(full.account())))
                        : refuse(full.account());
            }
            if (obstacle instanceof HoldWrites.Duplicate duplicate) {
                return reservations
                        .get(draft.hash())
                        .chain(record -> repeatOr(record, () -> outwait(duplicate.other(), record)));
            }
            return againWithFreshTerms();
        }

        private Uni<Outcome> refuse(Account full) {
            return reread(chains, Cached.TO_REFUSE_MILLIS)
                    .chain(current -> current.equals(chains) ? Steps.just(new Refused(chains, full)) : again(current));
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
            if (earlier == null || (kind == Kind.FORCED_COMMIT && earlier.status() != Reservation.Status.COMMITTED)) {
                return otherwise.get();
            }
            Uni<List<Account>> settled =
                    earlier.status() == Reservation.Status.HELD ? Steps.just(List.of()) : reservations.settle(earlier);
            return settled.map(changed -> new Written(earlier, true, chains, changed));
        }

        /** The reservation was never sent, so this token cannot win, and whatever it placed can be taken back. */
        private Uni<Outcome> afterFault(Throwable failure) {
            if (inFlight != null) {
                holds.add(inFlight);
            }
            return Steps.ifPossible(reservations.drop(holds))
                    .chain(() -> Outage.isPassing(failure) && number < ATTEMPTS_AFTER_FAULTS
                            ? pause().chain(() -> again(chains))
                            : Steps.fail(failure));
        }

        private Uni<Outcome> againWithFreshTerms() {
            return reread(chains, 0).chain(fresh -> again(fresh));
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
            return new Attempt(draft, kind, named, next, number + 1, dead).start();
        }

        private Uni<Void> pause() {
            return time.pause(Math.min(100, 10L * number) + random.nextInt(10));
        }
    }
}
