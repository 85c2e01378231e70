package dev.ration.envoy;

import static java.util.Objects.requireNonNull;

import dev.ration.envoy.Descriptor.Flag;
import dev.ration.envoy.EnvoyAnswer.Status;
import dev.ration.flow.Time;
import dev.ration.rate.Limit;
import dev.ration.rate.Outcome;
import dev.ration.rate.RateEngine;
import dev.ration.rate.RateEntry;
import dev.ration.rate.Reading;
import io.smallrye.mutiny.Uni;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One call on its way through the engine. A single hit asks for leave, and spends nothing if the call is refused. More
 * than one is always counted: that is how a proxy reports the cost of work that is done, and it marks it in no way.
 */
final class Counting {
    private final List<@Nullable Match> matches;
    /** One for each match that has a rate, in order. */
    private final List<Line> lines = new ArrayList<>();

    private final List<RateEntry> entries = new ArrayList<>();
    private boolean refused;

    static final class Line {
        private final Match match;
        private final DomainLimit.Rate rate;
        private final RateEntry entry;
        private @Nullable Outcome outcome;
        private boolean over;

        private Line(Match match, DomainLimit.Rate rate, long hits) {
            this.match = match;
            this.rate = rate;
            boolean alone = match.has(Flag.SHADOW_MODE) || match.has(Flag.QUOTA_MODE);
            RateEntry.Mode mode =
                    hits > 1 ? RateEntry.Mode.FORCED : alone ? RateEntry.Mode.SHADOW : RateEntry.Mode.ORDINARY;
            entry = new RateEntry(match.counter(), rate.limits(), hits, mode);
        }

        Uni<?> giveBack(RateEngine engine) {
            return engine.giveBack(entry.counter(), entry.limits(), entry.cost())
                    .invoke(after -> outcome = after);
        }

        private boolean refuses() {
            return over && !match.has(Flag.SHADOW_MODE);
        }

        private Status status(long nowMillis) {
            Reading reading = requireNonNull(outcome).readings().get(0);
            // A remembered refusal was read a moment ago.
            long atMillis = Math.max(nowMillis, reading.atMillis());
            long per = rate.unit().millis();
            long waitMillis = rate.limit().algorithm() == Limit.Algorithm.FIXED_WINDOW
                            || rate.limit().limit() == 0
                    ? per - Math.floorMod(atMillis, per)
                    : Math.max(0, reading.moreAtMillis() - atMillis);
            return new Status(
                    refuses(),
                    match.limit().name(),
                    rate,
                    over ? 0 : Math.min(reading.remaining(), DomainLimit.LARGEST),
                    (waitMillis + Time.SECOND - 1) / Time.SECOND);
        }
    }

    Counting(EnvoyCall call, List<@Nullable Match> matches) {
        this.matches = matches;
        for (Match match : matches) {
            if (match != null && match.limit().rate() != null) {
                var line = new Line(match, match.limit().rate(), call.hitsOf(match.asked()));
                lines.add(line);
                if (!match.asked().givesBack()) {
                    entries.add(line.entry);
                }
            }
        }
    }

    List<RateEntry> entries() {
        return entries;
    }

    /**
     * Takes the engine's outcomes, and gives the lines whose hits are to be given back. The engine holds single hits
     * back only for each other, so it has counted those of a call that a check, a larger cost or its quotas refuse.
     */
    List<Line> settle(List<Outcome> outcomes) {
        boolean heldBack = false;
        boolean anyQuota = false;
        boolean quotaLeft = false;
        int next = 0;
        for (Line line : lines) {
            if (line.match.asked().givesBack()) {
                continue;
            }
            Outcome outcome = outcomes.get(next++);
            line.outcome = outcome;
            line.over = line.entry.cost() == 0 ? outcome.readings().get(0).debt() > 0 : outcome.refusing() != null;
            heldBack |= line.over && line.entry.cost() == 1 && line.entry.mode() == RateEntry.Mode.ORDINARY;
            if (line.match.has(Flag.QUOTA_MODE)) {
                anyQuota = true;
                quotaLeft |= !line.refuses();
            } else {
                refused |= line.refuses();
            }
        }
        refused |= anyQuota && !quotaLeft;
        List<Line> owed = new ArrayList<>();
        for (Line line : lines) {
            if (line.match.asked().givesBack() || (refused && !heldBack && !line.over && line.entry.cost() == 1)) {
                owed.add(line);
            }
        }
        return owed;
    }

    EnvoyAnswer answer(EnvoyMetrics metrics, String domain, long nowMillis) {
        List<Status> statuses = new ArrayList<>(matches.size());
        Map<String, Object> metadata = Map.of();
        boolean wouldRefuse = false;
        boolean degraded = false;
        int next = 0;
        for (Match match : matches) {
            if (match == null || match.limit().rate() == null) {
                statuses.add(match == null ? Status.NO_LIMIT : Status.UNLIMITED);
                continue;
            }
            Line line = lines.get(next++);
            statuses.add(line.status(nowMillis));
            degraded |= requireNonNull(line.outcome).degraded();
            if (line.over) {
                wouldRefuse |= !line.refuses();
                metrics.countOver(match);
            }
            if (!line.refuses() && !match.metadata().isEmpty()) {
                metadata = merged(metadata, match.metadata());
            }
        }
        metrics.countCall(domain, refused, wouldRefuse, degraded);
        return new EnvoyAnswer(refused, statuses, metadata);
    }

    private static Map<String, Object> merged(Map<?, ?> first, Map<?, ?> second) {
        Map<String, Object> both = new LinkedHashMap<>();
        for (Map<?, ?> side : List.of(first, second)) {
            side.forEach((name, value) -> both.merge(
                    name.toString(),
                    value,
                    (old, added) -> old instanceof Map<?, ?> a && added instanceof Map<?, ?> b ? merged(a, b) : old));
        }
        return both;
    }
}
