package dev.ration.rate;

import dev.ration.problem.Problem;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** How a call fared. */
public sealed interface Verdict {
    /** The call could not be judged. */
    record Undecided(Problem problem) implements Verdict {}

    /** Where the call stands with one limit of a rule. */
    record Figure(RateRule rule, Reading reading) {
        public By by() {
            return rule.scope().by();
        }
    }

    /**
     * The call was judged. Shadow rules are judged only on calls that the real ones let through.
     *
     * @param bindings the real rules and then the shadow ones, with their entries and outcomes at the same places
     * @param guessed the caller's plan or a shard of rules could not be read
     */
    record Decided(List<Binding> bindings, List<RateEntry> entries, List<Outcome> outcomes, boolean guessed)
            implements Verdict {
        public boolean allowed() {
            return refusing(false) == null;
        }

        /** The limit that refused, or that of a shadow rule which would have. Of several, that with the longest wait. */
        public @Nullable Figure limitedBy() {
            Figure real = refusing(false);
            return real != null ? real : refusing(true);
        }

        /** For how long a client may repeat this refusal without asking. */
        public long rememberMillis(long nowMillis) {
            return Throttled.untilMillis(entries, outcomes, nowMillis) - nowMillis;
        }

        public boolean isShadowed() {
            return isShadow(outcomes.size() - 1);
        }

        /** Whether a store was down. */
        public boolean degraded() {
            boolean degraded = guessed;
            for (int i = 0; i < outcomes.size(); i++) {
                degraded |= outcomes.get(i).degraded();
            }
            return degraded;
        }

        /** The limits that an answer shows: those of the real rules or, where there are none, of the shadow ones. */
        public List<Figure> figures() {
            List<Figure> figures = new ArrayList<>(outcomes.size());
            for (int i = 0; i < outcomes.size() && isShadow(i) == isShadow(0); i++) {
                List<Reading> readings = outcomes.get(i).readings();
                for (int r = 0; r < readings.size(); r++) {
                    figures.add(new Figure(rule(i), readings.get(r)));
                }
            }
            return figures;
        }

        /** Of the {@link #figures}, the one that refused, or else the one with least left. Null if there is none. */
        public @Nullable Reading tightest() {
            Figure refusing = refusing(isShadow(0));
            if (refusing != null) {
                return refusing.reading();
            }
            Reading tightest = null;
            for (int i = 0; i < outcomes.size() && isShadow(i) == isShadow(0); i++) {
                List<Reading> readings = outcomes.get(i).readings();
                for (int r = 0; r < readings.size(); r++) {
                    Reading reading = readings.get(r);
                    tightest = tightest == null || reading.remaining() < tightest.remaining() ? reading : tightest;
                }
            }
            return tightest;
        }

        /** Whether the entry at that place was counted, given that the call was allowed. */
        boolean counted(int place) {
            return outcomes.get(place).refusing() == null || entries.get(place).mode() == RateEntry.Mode.FORCED;
        }

        private @Nullable Figure refusing(boolean shadow) {
            Figure longest = null;
            for (int i = 0; i < outcomes.size(); i++) {
                Reading refusing = outcomes.get(i).refusing();
                if (refusing != null
                        && !counted(i)
                        && isShadow(i) == shadow
                        && (longest == null
                                || refusing.moreAtMillis() > longest.reading().moreAtMillis())) {
                    longest = new Figure(rule(i), refusing);
                }
            }
            return longest;
        }

        private boolean isShadow(int place) {
            return rule(place).shadow();
        }

        private RateRule rule(int place) {
            return bindings.get(place).rule();
        }
    }
}
