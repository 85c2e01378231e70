package dev.ration.rate;

import dev.ration.flow.Lists;
import dev.ration.problem.Problem;
import dev.ration.value.Amounts;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Limits on one counter, which pass or fail together. */
public final class Limits {
    private final List<Limit> all;
    private final boolean shortDebt;
    private final List<Limit> finite;
    private final List<String> shapes;
    private final boolean blocks;
    private final boolean hasSlots;

    public Limits(List<Limit> limits) {
        this(limits, false);
    }

    private Limits(List<Limit> limits, boolean shortDebt) {
        if (limits.stream().map(Limit::shape).distinct().count() < limits.size()) {
            throw Problem.invalid("two limits have the same per, algorithm and counts; keep the lower");
        }
        this.all = List.copyOf(limits);
        this.shortDebt = shortDebt;
        this.finite = List.copyOf(Lists.filter(limits, limit -> limit.limit() != Amounts.UNLIMITED));
        this.shapes = Lists.map(finite, Limit::shape);
        this.blocks = finite.stream().anyMatch(limit -> limit.limit() == 0);
        this.hasSlots = finite.stream().anyMatch(Limit::isConcurrency);
    }

    /** What is forced past these is counted only up to one period's limit more. */
    public static Limits withShortDebt(List<Limit> limits) {
        return new Limits(limits, true);
    }

    public List<Limit> all() {
        return all;
    }

    /** The limits that are counted: all but the unlimited ones. */
    public List<Limit> finite() {
        return finite;
    }

    /** The shape of each finite limit. */
    public List<String> shapes() {
        return shapes;
    }

    /** Whether one of them is 0, which lets nothing through. */
    public boolean blocks() {
        return blocks;
    }

    boolean hasSlots() {
        return hasSlots;
    }

    /** Where counting stops, however much is forced. */
    public long ceiling(Limit limit) {
        return shortDebt ? Math.min(limit.mostUsed(), limit.burst() + limit.limit()) : limit.mostUsed();
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return this == other || (other instanceof Limits that && all.equals(that.all) && shortDebt == that.shortDebt);
    }

    @Override
    public int hashCode() {
        return all.hashCode();
    }
}
