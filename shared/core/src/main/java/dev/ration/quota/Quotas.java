package dev.ration.quota;

import dev.ration.audit.Audit;
import dev.ration.flow.Lists;
import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.problem.Code;
import dev.ration.problem.Problem;
import dev.ration.terms.Chain;
import dev.ration.terms.TermsCache;
import dev.ration.terms.cache.Cached;
import dev.ration.terms.subject.Subject;
import io.smallrye.mutiny.Uni;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** Finds the terms of each demand and hands it to the meter that counts its resources. One demand is an array of one. */
public final class Quotas {
    private final TermsCache termsCache;
    private final LevelMeter exact;
    private final Meter fast;
    private final Audit audit;
    private final Time time;
    private final EarlierKeys earlierKeys;

    /** @param keyMillis for how long after a change of counting a key that was used the other way may come again */
    public Quotas(TermsCache termsCache, LevelMeter exact, Meter fast, Audit audit, Time time, long keyMillis) {
        this.termsCache = termsCache;
        this.exact = exact;
        this.fast = fast;
        this.audit = audit;
        this.time = time;
        this.earlierKeys = new EarlierKeys(exact, fast, time, keyMillis);
    }

    public Uni<Decision> decide(Charge charge) {
        boolean early = charge.kind() == Charge.Kind.LOOK && readsLevelsEarly(charge.demand());
        return (early ? checkEarly(charge) : decideAll(List.of(charge))).chain(charge::outcome);
    }

    /** As {@link Meter#decide}. */
    public Uni<Void> decideAll(List<Charge> charges) {
        return decideAll(charges, Cached.TO_ALLOW_MILLIS).chain(() -> decideOutdated(charges));
    }

    /** The subject's standing for each resource that limits it or an ancestor, or of which it has used some. */
    public Uni<List<Standing>> usage(Subject subject) {
        return termsCache
                .chains(subject, Cached.TO_REFUSE_MILLIS)
                .chain(chains -> Steps.found(
                        chains,
                        chain -> meter(chain)
                                .standings(chain)
                                .map(all -> all.get(0))
                                .map(own -> Optional.of(own)
                                        .filter(found -> chain.hasPolicy() || found.used() + found.reserved() > 0))));
    }

    /** Sets usage, on the record, and gives the standings after it. */
    public Uni<List<Standing>> correct(String actor, Correction correction) {
        return termsCache
                .governing(correction.subject(), correction.resource(), Cached.TO_REFUSE_MILLIS)
                .chain(chain -> correct(actor, correction, chain));
    }

    public Uni<List<Standing>> correct(String actor, Correction correction, Chain chain) {
        Meter meter = meter(chain);
        return meter.standings(chain)
                .chain(before -> audit.record(
                        actor,
                        correction.change(
                                before.get(0).used(), before.get(0).credit().used()),
                        () -> meter.correct(chain, correction.used(), correction.silent())))
                .chain(() -> meter.standings(chain));
    }

    /** Ids are kept on the ledger however the resource is counted, so they outlast Redis and a change of counting. */
    Uni<List<Event.Outcome>> record(Chain chain, List<Event> events) {
        if (!chain.resource().isFast() || events.get(0).id() == null) {
            return meter(chain).record(chain, events);
        }
        // A duplicate too: the attempt that counted it may have died before its counter heard.
        return exact.record(chain, events)
                .call(outcomes -> fast.takeIn(
                        chain,
                        IntStream.range(0, events.size())
                                .filter(i -> outcomes.get(i) == Event.Outcome.ACCEPTED)
                                .mapToLong(i -> events.get(i).amount())
                                .sum()));
    }

    private Uni<Void> decideAll(List<Charge> charges, long maxAgeMillis) {
        return govern(charges, maxAgeMillis)
                .chain(() -> Steps.each(
                        charges,
                        charge -> charge.idempotencyKey() != null && earlierKeys.matterTo(charge),
                        charge -> charge.attempt(() -> earlierKeys.answerIfRepeat(charge))))
                .chain(() -> {
                    List<Charge> fastOnes = new ArrayList<>(charges.size());
                    List<Charge> exactOnes = new ArrayList<>(0);
                    for (Charge charge : charges) {
                        if (!charge.isAnswered()) {
                            (charge.isFast() ? fastOnes : exactOnes).add(charge);
                        }
                    }
                    Uni<Void> onFast = fastOnes.isEmpty() ? Steps.done() : fast.decide(fastOnes);
                    return exactOnes.isEmpty() ? onFast : onFast.chain(() -> exact.decide(exactOnes));
                });
    }

    /** See {@link Meter#countingChanged}. */
    private Uni<Void> decideOutdated(List<Charge> charges) {
        List<Charge> outdated = Lists.filter(
                charges, charge -> charge.failure() instanceof Problem problem && problem.code() == Code.IN_PROGRESS);
        outdated.forEach(Charge::beginAgain);
        return outdated.isEmpty() ? Steps.done() : decideAll(outdated, 0);
    }

    private Uni<Void> govern(List<Charge> charges, long maxAgeMillis) {
        long now = time.nowMillis();
        List<Charge> uncached = new ArrayList<>(0);
        for (Charge charge : charges) {
            List<Chain> cached = maxAgeMillis == 0 ? null : charge.demand().peekChains(termsCache, now, maxAgeMillis);
            if (cached == null) {
                uncached.add(charge);
            } else {
                charge.govern(cached);
            }
        }
        return uncached.isEmpty()
                ? Steps.done()
                : Steps.each(
                        uncached,
                        charge -> charge.attempt(() ->
                                charge.demand().chains(termsCache, maxAgeMillis).invoke(charge::govern)));
    }

    /** Exact levels can be read at the same time as the terms of an uncached subject, which saves a round trip. */
    private boolean readsLevelsEarly(Demand demand) {
        long now = time.nowMillis();
        return termsCache.wasExactLevel(demand.lines().get(0).resource(), now)
                && termsCache.peekSubjectRecord(demand.subject(), now, Cached.TO_ALLOW_MILLIS) == null
                && demand.lines().stream().allMatch(line -> termsCache.wasExactLevel(line.resource(), now));
    }

    private Uni<Void> checkEarly(Charge charge) {
        Demand demand = charge.demand();
        return charge.attempt(() -> Uni.combine()
                        .all()
                        .unis(demand.chains(termsCache, Cached.TO_ALLOW_MILLIS), exact.beginCheck(demand))
                        .withUni((chains, rest) -> chains.get(0).resource().isFast()
                                ? decideAll(List.of(charge))
                                : rest.apply(chains).invoke(charge::answer).replaceWithVoid()))
                .chain(() -> decideOutdated(List.of(charge)));
    }

    public Meter meter(Chain chain) {
        return chain.resource().isFast() ? fast : exact;
    }
}
