package dev.ration.admin;

import dev.ration.flow.Steps;
import dev.ration.rate.RateRules;
import dev.ration.terms.PlanNames;
import dev.ration.terms.TermsCache;
import dev.ration.terms.cache.Cached;
import io.smallrye.mutiny.Uni;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Checks the plans in a request against those that policies and rate rules name. {@code array} is for the errors. */
public record Plans(TermsCache termsCache, RateRules rules) {
    public <T> Uni<Void> checkSubjects(List<T> entries, boolean array, Function<T, @Nullable String> plan) {
        return check(entries, array, plan, false);
    }

    /** Policies and rules must also agree among themselves. */
    public <T> Uni<Void> checkLimits(List<T> entries, boolean array, Function<T, @Nullable String> plan) {
        return check(entries, array, plan, true);
    }

    private <T> Uni<Void> check(List<T> entries, boolean array, Function<T, @Nullable String> planOf, boolean limits) {
        if (entries.stream().allMatch(entry -> planOf.apply(entry) == null)) {
            return Steps.done();
        }
        return named().invoke(names -> {
                    for (int i = 0; i < entries.size(); i++) {
                        String plan = planOf.apply(entries.get(i));
                        if (plan != null) {
                            names.check(plan, array ? "[" + i + "].plan" : "plan");
                            if (limits) {
                                names.add(plan);
                            }
                        }
                    }
                })
                .replaceWithVoid();
    }

    private Uni<PlanNames> named() {
        return termsCache
                .policySet(Cached.TO_REFUSE_MILLIS)
                .chain(policySet -> rules.plans()
                        .map(ofRules -> new PlanNames(Stream.concat(
                                        policySet.policies().keySet().stream()
                                                .flatMap(scope -> Stream.ofNullable(scope.plan())),
                                        ofRules.stream())
                                .toList())));
    }
}
