package dev.ration.rate;

import dev.ration.problem.Problem;
import dev.ration.table.Versions;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Limits that pass or fail together. A shadow rule counts as any other does, and lets through what it would refuse. */
public final class RateRule {
    public static final int MOST_LIMITS = 8;

    private static final Set<String> PERSONAL = Set.of("user", "subject", "ip");

    private final RuleScope scope;
    private final Limits limits;
    private final boolean pooled;
    private final boolean shadow;
    private final String share;
    private final long version;
    private @Nullable String name;

    /** If it is {@code pooled}, all APIs that it matches share one count. */
    public RateRule(RuleScope scope, List<Limit> limits, boolean pooled, boolean shadow) {
        this(scope, limits, pooled, shadow, Versions.ANY);
    }

    private RateRule(RuleScope scope, List<Limit> limits, boolean pooled, boolean shadow, long version) {
        if (limits.isEmpty()) {
            throw Problem.invalid("limits must hold at least one limit");
        }
        this.limits = new Limits(limits);
        if (limits.stream().map(Limit::name).distinct().count() < limits.size()) {
            throw Problem.invalid("two limits have the same name");
        }
        this.scope = scope;
        this.version = version;
        this.pooled = pooled;
        this.shadow = shadow;
        this.share = Binding.share(scope);
    }

    /** That of a stored rule; in a request, the one that it must replace. Equal rules may differ in it. */
    public long version() {
        return version;
    }

    public RateRule withVersion(long other) {
        return new RateRule(scope, limits.all(), pooled, shadow, other);
    }

    public RuleScope scope() {
        return scope;
    }

    /** For metrics, as in {@code /v1/* plan=pro}. It does not say which subject or network the rule is for. */
    public String name() {
        String known = name;
        if (known == null) {
            var text = new StringBuilder(scope.api());
            scope.flat().forEach((field, value) -> {
                if (!field.equals("api")) {
                    text.append(' ').append(field).append('=').append(PERSONAL.contains(field) ? "*" : value);
                }
            });
            name = known = text.toString();
        }
        return known;
    }

    public List<Limit> limits() {
        return limits.all();
    }

    public boolean pooled() {
        return pooled;
    }

    String share() {
        return share;
    }

    public boolean shadow() {
        return shadow;
    }

    /** Whether it has a limit of 0, which lets nothing through. */
    public boolean blocks() {
        return limits.blocks();
    }

    Limits counted() {
        return limits;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return this == other
                || (other instanceof RateRule rule
                        && scope.equals(rule.scope)
                        && limits.equals(rule.limits)
                        && pooled == rule.pooled
                        && shadow == rule.shadow);
    }

    @Override
    public int hashCode() {
        return Objects.hash(scope, limits, pooled, shadow);
    }
}
