package dev.ration.quota;

import dev.ration.flow.Lists;
import dev.ration.flow.Time;
import dev.ration.terms.Terms;
import java.util.List;

/** How long a refused demand must wait for the ends of windows to make room for all of it. */
public final class Waiting {
    private Waiting() {}

    /** The first instant at which nothing that is spent now refuses it, or {@link Time#NEVER} if waiting cannot help. */
    public static long untilMillis(Demand demand, List<Standing> standings, long nowMillis) {
        long until = nowMillis;
        for (Standing standing : standings) {
            Terms terms = standing.terms();
            long amount = demand.lines().stream()
                            .filter(line ->
                                    line.resource().equals(terms.resource().name()))
                            .mapToLong(Demand.Line::amount)
                            .sum()
                    - standing.credit().remaining();
            if (amount > terms.bound(0, nowMillis)) {
                return Time.NEVER;
            }
            long total = standing.total() + amount;
            if (amount > 0 && total > terms.bound(standing.graceEndsAtMillis(), nowMillis)) {
                until = Math.max(until, terms.window().endMillis());
            }
        }
        // A grace period may end meanwhile, and then refuse in its turn.
        return until == nowMillis || until == Time.NEVER
                ? until
                : untilMillis(demand, lasting(standings, until), until);
    }

    private static List<Standing> lasting(List<Standing> standings, long millis) {
        return Lists.filter(standings, standing -> standing.terms().window().endMillis() > millis);
    }
}
