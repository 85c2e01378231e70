package dev.ration.flow;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;

/** Single steps on lists. A stream's set-up would cost more than the work on a request's short ones. */
public final class Lists {
    private Lists() {}

    public static <A, B> List<B> map(Collection<A> inputs, Function<? super A, ? extends B> mapping) {
        List<B> mapped = new ArrayList<>(inputs.size());
        for (A input : inputs) {
            mapped.add(mapping.apply(input));
        }
        return Collections.unmodifiableList(mapped);
    }

    public static <A> List<A> filter(Collection<A> inputs, Predicate<? super A> wanted) {
        List<A> kept = new ArrayList<>(0);
        for (A input : inputs) {
            if (wanted.test(input)) {
                kept.add(input);
            }
        }
        return Collections.unmodifiableList(kept);
    }

    public static <A> boolean any(Collection<A> inputs, Predicate<? super A> test) {
        for (A input : inputs) {
            if (test.test(input)) {
                return true;
            }
        }
        return false;
    }

    /** From 0, and without the end. */
    public static List<Integer> upTo(int end) {
        List<Integer> numbers = new ArrayList<>(end);
        for (int i = 0; i < end; i++) {
            numbers.add(i);
        }
        return Collections.unmodifiableList(numbers);
    }

    /** In order, with at most so many in each. */
    public static <A> List<List<A>> batches(List<A> all, int most) {
        return map(
                upTo((all.size() + most - 1) / most), i -> all.subList(i * most, Math.min(all.size(), (i + 1) * most)));
    }
}
