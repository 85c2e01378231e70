package dev.ration.benchmark;

import dev.ration.testkit.Answer;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** What the soak's callers have been told, all together. */
final class SoakLog {
    /** A minute between flushes, and a little for the flush itself. */
    private static final long FLUSH_MILLIS = 65_000;

    enum Kind {
        EXACT,
        FAST,
        RATE
    }

    private final Map<String, Long> answers = new TreeMap<>();
    private final Map<Kind, Long> healthyAt = new EnumMap<>(Kind.class);
    private final Map<String, List<Long>> fastAllowedAt = new HashMap<>();
    private final List<Long> redisLostAt = new ArrayList<>();
    private long slowestMillis;

    synchronized void answered(Kind kind, Answer answer, long startedAtMillis) {
        boolean degraded = answer.text().contains("\"degraded\":true");
        answers.merge(kind + " " + answer.status() + (degraded ? " degraded" : ""), 1L, Long::sum);
        slowestMillis = Math.max(slowestMillis, System.currentTimeMillis() - startedAtMillis);
        if (answer.status() < 500 && !degraded) {
            healthyAt.merge(kind, startedAtMillis, Math::max);
        }
    }

    synchronized void unanswered(Kind kind) {
        answers.merge(kind + " no connection", 1L, Long::sum);
    }

    synchronized void allowedFast(String subject) {
        fastAllowedAt.computeIfAbsent(subject, unused -> new ArrayList<>()).add(System.currentTimeMillis());
    }

    synchronized void redisLostItsData() {
        redisLostAt.add(System.currentTimeMillis());
    }

    /** Whether every kind of call that was sent after an instant has had a whole answer. */
    synchronized boolean isHealthySince(long millis) {
        return Stream.of(Kind.values()).allMatch(kind -> healthyAt.getOrDefault(kind, 0L) >= millis);
    }

    synchronized long takeSlowestMillis() {
        long slowest = slowestMillis;
        slowestMillis = 0;
        return slowest;
    }

    synchronized long fastAllowed(String subject) {
        return fastAllowedAt.getOrDefault(subject, List.of()).size();
    }

    /** The calls that were allowed within one flush interval before Redis lost its data. */
    synchronized long fastAtRisk(String subject) {
        return fastAllowedAt.getOrDefault(subject, List.of()).stream()
                .filter(at -> redisLostAt.stream().anyMatch(lost -> at <= lost + 1000 && at > lost - FLUSH_MILLIS))
                .count();
    }

    synchronized Map<String, Long> answers() {
        return new TreeMap<>(answers);
    }
}
