package dev.ration.quota;

import dev.ration.flow.Lists;
import dev.ration.flow.Steps;
import dev.ration.problem.Code;
import dev.ration.problem.Problem;
import dev.ration.terms.Chain;
import dev.ration.terms.TermsCache;
import dev.ration.terms.subject.Subject;
import io.smallrye.mutiny.Uni;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What a subject asks for: amounts of one or more resources, which pass or fail together. */
public record Demand(Subject subject, List<Line> lines) {
    public static final int MOST_LINES = 8;

    public record Line(String resource, long amount) {}

    public static Demand of(Subject subject, String resource, long amount) {
        return new Demand(subject, List.of(new Line(resource, amount)));
    }

    public Demand negated() {
        return new Demand(subject, Lists.map(lines, line -> new Line(line.resource(), -line.amount())));
    }

    /** The same for the same content, in whatever order the lines were written. */
    public String content() {
        return subject + "\n"
                + lines.stream()
                        .map(line -> line.resource() + "=" + line.amount())
                        .sorted()
                        .collect(Collectors.joining(","));
    }

    /** What {@link #chains} would give, if that takes no I/O and is no error. */
    public @Nullable List<Chain> peekChains(TermsCache termsCache, long nowMillis, long maxAgeMillis) {
        List<Chain> chains = new ArrayList<>(lines.size());
        for (Line line : lines) {
            Chain chain = termsCache.peek(subject, line.resource(), nowMillis, maxAgeMillis);
            if (chain == null
                    || (!chains.isEmpty()
                            && chain.resource().isFast()
                                    != chains.get(0).resource().isFast())) {
                return null;
            }
            chains.add(chain);
        }
        return chains;
    }

    /** The chain of each line. They are all exact or all fast. */
    public Uni<List<Chain>> chains(TermsCache termsCache, long maxAgeMillis) {
        return Steps.all(lines, line -> termsCache.governing(subject, line.resource(), maxAgeMillis))
                .invoke(chains -> {
                    for (Chain chain : chains) {
                        if (chain.resource().isFast()
                                != chains.get(0).resource().isFast()) {
                            String detail = chains.get(0).resource().name() + " and "
                                    + chain.resource().name()
                                    + " cannot pass or fail together: one is counted exactly and the other fast";
                            throw new Problem(Code.MIXED_COUNTING, detail).at("items");
                        }
                    }
                });
    }
}
