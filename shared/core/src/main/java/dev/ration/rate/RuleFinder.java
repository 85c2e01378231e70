package dev.ration.rate;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.ration.flow.Lists;
import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.problem.Code;
import dev.ration.problem.Problem;
import dev.ration.terms.SubjectRecord;
import dev.ration.terms.TermsCache;
import dev.ration.terms.subject.Profile;
import dev.ration.terms.subject.Subject;
import io.smallrye.mutiny.Uni;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Finds the rules for each call. A table that is slow or down holds up no decision: what was last known then goes. */
final class RuleFinder {
    private final RuleShards rules;
    private final TermsCache termsCache;
    private final Time time;
    private final BoundedReads ruleReads = new BoundedReads();
    private final BoundedReads lineageReads = new BoundedReads();

    /**
     * @param bindings the real rules, and then the shadow ones
     * @param guessed the caller's lineage or a shard of rules could not be read, and was taken to be empty
     */
    record Found(List<Binding> bindings, boolean guessed) {
        int real() {
            int real = 0;
            while (real < bindings.size() && !bindings.get(real).rule().shadow()) {
                real++;
            }
            return real;
        }

        Problem whyNone(RateCall call) {
            return guessed
                    ? new Problem(
                            Code.UNAVAILABLE, "This caller's rule or plan has not been read, and the table is down")
                    : new Problem(
                            Code.NO_RULE,
                            "No rule for the API " + Problem.quote(call.api()) + " or for * covers this caller");
        }
    }

    RuleFinder(RateRules rules, TermsCache termsCache, Time time) {
        this.rules = rules.shards();
        this.termsCache = termsCache;
        this.time = time;
    }

    Uni<List<Found>> find(List<RateCall> calls, long maxAgeMillis) {
        long now = time.nowMillis();
        List<RuleSet> current = rules.peek(calls, now - maxAgeMillis, now);
        if (current != null) {
            return find(current, calls, now, maxAgeMillis);
        }
        List<RuleSet> last = rules.lastKnown(calls);
        Supplier<Uni<List<RuleSet>>> read = () -> rules.get(calls, now - maxAgeMillis);
        return (last == null
                        ? read.get()
                        : ruleReads.orElse(
                                calls.size() == 1, read, () -> requireNonNullElse(rules.lastKnown(calls), last)))
                .chain(found -> find(found, calls, time.nowMillis(), maxAgeMillis));
    }

    private Uni<List<Found>> find(List<RuleSet> sets, List<RateCall> calls, long nowMillis, long maxAgeMillis) {
        List<Found> found = new ArrayList<>(calls.size());
        for (int i = 0; i < calls.size(); i++) {
            Found known = peek(sets.get(i), calls.get(i), nowMillis, maxAgeMillis);
            if (known == null) {
                return Steps.all(
                        Lists.upTo(calls.size()),
                        each -> read(sets.get(each), calls.get(each), calls.size() == 1, nowMillis, maxAgeMillis));
            }
            found.add(known);
        }
        return Steps.just(found);
    }

    private @Nullable Found peek(RuleSet set, RateCall call, long nowMillis, long maxAgeMillis) {
        if (call.subject() == null) {
            return found(set, call, Lineage.NONE);
        }
        Narrowest unread = set.find(call, null);
        if (!unread.needsLineage()) {
            return new Found(unread.bindings(), set.isPartial());
        }
        Lineage lineage = Lineage.NONE;
        for (Subject next = call.subject(); next != null; next = lineage.next(unread.needsAncestors())) {
            SubjectRecord known = termsCache.peekSubjectRecord(next, nowMillis, maxAgeMillis);
            if (known == null) {
                return null;
            }
            lineage = lineage.with(known.profile());
        }
        return found(set, call, lineage);
    }

    private Uni<Found> read(RuleSet set, RateCall call, boolean alone, long nowMillis, long maxAgeMillis) {
        Found known = peek(set, call, nowMillis, maxAgeMillis);
        if (known != null) {
            return Steps.just(known);
        }
        Subject subject = requireNonNull(call.subject());
        return lineageReads.orElse(
                alone,
                () -> read(subject, Lineage.NONE, set.find(call, null).needsAncestors(), maxAgeMillis)
                        .map(lineage -> found(set, call, lineage)),
                () -> requireNonNullElse(
                        peek(set, call, nowMillis, nowMillis),
                        new Found(
                                set.find(call, Lineage.NONE.with(Profile.empty(subject)))
                                        .bindings(),
                                true)));
    }

    private Uni<Lineage> read(Subject subject, Lineage below, boolean whole, long maxAgeMillis) {
        return termsCache.subjectRecord(subject, maxAgeMillis).chain(known -> {
            Lineage lineage = below.with(known.profile());
            Subject next = lineage.next(whole);
            return next == null ? Steps.just(lineage) : read(next, lineage, whole, maxAgeMillis);
        });
    }

    private static Found found(RuleSet set, RateCall call, Lineage lineage) {
        return new Found(set.find(call, lineage).bindings(), set.isPartial());
    }
}
