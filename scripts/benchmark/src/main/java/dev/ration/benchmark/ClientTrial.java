package dev.ration.benchmark;

import java.util.ArrayList;
import java.util.List;
import java.util.function.ToDoubleFunction;

/** One load in one application, run several times with other trials in between. */
final class ClientTrial {
    final String language;
    final String operation;
    final Load load;

    private final List<Run> runs = new ArrayList<>();

    /** {@code style} is {@code async} or {@code threads}. */
    record Load(int callers, String style, int keys) {
        String prefix() {
            return keys == 1 ? "one" : "k";
        }

        String shownCallers() {
            return callers == 1 ? "1" : callers + (style.equals("async") ? " in flight" : " threads");
        }
    }

    /** CPU time and memory are for one call, and {@code callsEach} for one request. */
    record Run(
            double perSecond,
            double ownMicros,
            double serverMicros,
            double redisMicros,
            double redisBytes,
            double callsEach) {}

    ClientTrial(String language, String operation, Load load) {
        this.language = language;
        this.operation = operation;
        this.load = load;
    }

    /** What {@code --rows} matches, such as {@code java rate 64-threads many}. A peer has the name of its rate row. */
    String name() {
        return String.join(
                " ",
                language,
                isPeer() ? "rate" : operation,
                load.callers + "-" + load.style,
                load.keys == 1 ? "one" : "many");
    }

    boolean isPeer() {
        return operation.equals("peer");
    }

    String order(double seconds) {
        return Rows.format(
                "run %s %s %d %d %s %.3f", operation, load.prefix(), load.keys, load.callers, load.style, seconds);
    }

    void add(Run run) {
        runs.add(run);
    }

    double median(ToDoubleFunction<Run> figure) {
        return Rows.median(runs, figure);
    }

    double perSecond() {
        return median(Run::perSecond);
    }

    String range() {
        var all = runs.stream().mapToDouble(Run::perSecond).summaryStatistics();
        return Rows.format("%,.0f to %,.0f", all.getMin(), all.getMax());
    }
}
