package dev.ration.ratelimit;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** All the rules, laid out for finding the one that binds a call. */
final class RuleSet {
    private final Map<String, ForApi> apis = new HashMap<>();
    private final List<RateRule> all;

    private static final class ForApi {
        final Map<String, RateRule> users = new HashMap<>();
        final Map<String, RateRule> plans = new HashMap<>();

        @Nullable
        RateRule everyone;
    }

    RuleSet(List<RateRule> rules) {
        all = rules;
        for (RateRule rule : rules) {
            RuleScope scope = rule.scope();
            ForApi api = apis.computeIfAbsent(scope.api(), unused -> new ForApi());
            if (scope.user() != null) {
                api.users.put(scope.user(), rule);
            } else if (scope.plan() != null) {
                api.plans.put(scope.plan(), rule);
            } else {
                api.everyone = rule;
            }
        }
    }

    List<RateRule> all() {
        return all;
    }

    /** These rules, with those of some scopes taken out and others put in. */
    RuleSet with(Set<RuleScope> replaced, List<RateRule> added) {
        return new RuleSet(Stream.concat(all.stream().filter(rule -> !replaced.contains(rule.scope())), added.stream())
                .toList());
    }

    /** Whether the user's plan could change what {@link #find} answers. */
    boolean dependsOnPlan(String api, String user) {
        ForApi own = apis.get(api);
        ForApi deciding = own != null && (!own.plans.isEmpty() || find(own, user, null) != null)
                ? own
                : apis.get(RuleScope.ANY_API);
        return deciding != null && !deciding.plans.isEmpty() && !deciding.users.containsKey(user);
    }

    /** The API's own rules come before the default's; within each, the user's, the plan's, everyone's. */
    @Nullable
    RateRule find(String api, @Nullable String user, @Nullable String plan) {
        RateRule own = find(apis.get(api), user, plan);
        return own != null ? own : find(apis.get(RuleScope.ANY_API), user, plan);
    }

    private static @Nullable RateRule find(@Nullable ForApi api, @Nullable String user, @Nullable String plan) {
        if (api == null) {
            return null;
        }
        RateRule rule = user == null ? null : api.users.get(user);
        rule = rule == null && plan != null ? api.plans.get(plan) : rule;
        return rule != null ? rule : api.everyone;
    }
}
