package dev.ration.quota.exact;

import dev.ration.flow.Steps;
import dev.ration.problem.Code;
import dev.ration.problem.Problem;
import dev.ration.quota.Demand;
import dev.ration.quota.account.Account;
import dev.ration.terms.Chain;
import dev.ration.terms.Resource;
import dev.ration.terms.TermsCache;
import dev.ration.terms.cache.Cached;
import dev.ration.value.Amounts;
import io.smallrye.mutiny.Uni;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.random.RandomGenerator;

/**
 * The protocol that every change goes through, with no transaction: place a hold on each account under a fresh token,
 * then write the reservation that names the token. Until that write nothing has happened; after it, anyone can finish.
 */
final class Protocol {
    final TermsCache termsCache;
    final Reservations reservations;
    final AttemptHolds.Parts parts;
    final RandomGenerator random;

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

    Protocol(TermsCache termsCache, Reservations reservations, AttemptHolds.Parts parts, RandomGenerator random) {
        this.termsCache = termsCache;
        this.reservations = reservations;
        this.parts = parts;
        this.random = random;
    }

    /**
     * @param named false when the id was drawn just now, so that this cannot be a repeat
     * @param chains as {@link Leg#of} takes them
     */
    Uni<Outcome> run(Reservation draft, Kind kind, boolean named, List<Chain> chains) {
        return new Attempt(this, new Attempt.Request(draft, kind, named, null), chains, 1, Set.of()).start();
    }

    Uni<Outcome> run(Reservation draft, Kind kind, Basis basis, List<Chain> chains) {
        return new Attempt(this, new Attempt.Request(draft, kind, true, basis), chains, 1, Set.of()).start();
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
        long now = parts.time().nowMillis();
        return Steps.all(
                chains,
                chain -> termsCache.chain(
                        chain.subject(), chain.resource().name(), chain.instantNear(now), maxAgeMillis));
    }
}
