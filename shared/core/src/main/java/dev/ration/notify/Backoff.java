package dev.ration.notify;

import dev.ration.flow.Time;
import dev.ration.problem.Problem;
import dev.ration.value.Durations;
import java.util.Arrays;
import java.util.List;
import java.util.random.RandomGenerator;

/** The waits between the tries of a delivery. After the try that follows the last wait, it is given up. */
public record Backoff(List<Long> waitsMillis) {
    /** Ten tries over about a day. */
    public static final String DEFAULT = "5s, 30s, 2m, 10m, 30m, 1h, 3h, 8h, 12h";

    public static Backoff parse(String text) {
        var backoff = new Backoff(
                Arrays.stream(text.split(",")).map(Durations::parseMillis).toList());
        if (backoff.waitsMillis.stream().mapToLong(wait -> wait).sum() > 30 * Time.DAY) {
            throw Problem.invalid("must add up to at most 30 days");
        }
        return backoff;
    }

    boolean isSpent(int attempts) {
        return attempts > waitsMillis.size();
    }

    /** Up to a fifth is added, so that what failed together is not retried together. */
    long waitMillis(int attempts, RandomGenerator random) {
        long wait = waitsMillis.get(attempts - 1);
        return wait + random.nextLong(wait / 5 + 1);
    }
}
