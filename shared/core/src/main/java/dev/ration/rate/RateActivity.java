package dev.ration.rate;

import static java.util.Objects.requireNonNull;

import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.rate.ActivityStore.Ranking;
import dev.ration.rate.ActivityStore.Row;
import dev.ration.terms.subject.Subject;
import io.smallrye.mutiny.Uni;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;

/**
 * Who calls most, and who is refused most. A process counts for about a second, and then sends its top callers. When a
 * second has too many, later newcomers are left out: a busy caller is among the first.
 */
public final class RateActivity {
    private static final int MOST_CALLERS = 2048;
    private static final int LISTED = 100;
    private static final Comparator<Row> MOST_FIRST = Comparator.comparingLong(Row::count)
            .reversed()
            .thenComparing(Row::caller)
            .thenComparing(Row::api);

    private final ActivityStore store;
    private final Time time;
    private volatile Gathered gathered = new Gathered();
    private long sentAtMillis;
    private long sentThisMinute;

    /** @param caller a subject or a network */
    private record Who(Object caller, String api) {}

    private record Gathered(Map<Who, AtomicLong> throttled, Map<Who, AtomicLong> busiest, AtomicLong sinceMillis) {
        Gathered() {
            this(new ConcurrentHashMap<>(), new ConcurrentHashMap<>(), new AtomicLong());
        }
    }

    public RateActivity(ActivityStore store, Time time) {
        this.store = store;
        this.time = time;
    }

    public void note(RateCall call, boolean allowed) {
        var who = new Who(
                call.subject() != null
                        ? call.subject()
                        : requireNonNull(call.ip()).caller(),
                call.api());
        Gathered into = gathered;
        if (into.sinceMillis().get() == 0) {
            into.sinceMillis().compareAndSet(0, time.nowMillis());
        }
        count(into.busiest(), who);
        if (!allowed) {
            count(into.throttled(), who);
        }
    }

    /** What cannot be sent is dropped, and so is what a function was frozen with for an hour. */
    public Uni<Void> send() {
        Gathered sent = takeGathered();
        long since = sent.sinceMillis().get();
        return sent.busiest().isEmpty() || time.nowMillis() - since >= Time.HOUR
                ? Steps.done()
                : Steps.ifPossible(store.add(top(sent.throttled()), top(sent.busiest()), since));
    }

    /**
     * For a function, which may be frozen for good once it has answered. It holds back no more than a second's calls,
     * and no more than a tenth of those that it has sent this minute.
     */
    public Uni<Void> sendIfDue() {
        return isDue() ? send() : Steps.done();
    }

    public Uni<List<Row>> top(Ranking ranking, Predicate<String> apis) {
        return store.read(ranking)
                .map(rows -> rows.stream()
                        .filter(row -> apis.test(row.api()))
                        .sorted(MOST_FIRST)
                        .limit(LISTED)
                        .toList());
    }

    public Uni<Void> erase(Subject subject) {
        return store.erase(subject.name());
    }

    private synchronized boolean isDue() {
        return time.nowMillis() - sentAtMillis >= Time.SECOND || 10 * calls(gathered) > sentThisMinute;
    }

    private synchronized Gathered takeGathered() {
        Gathered taken = gathered;
        long now = time.nowMillis();
        gathered = new Gathered();
        sentThisMinute = calls(taken) + (now / Time.MINUTE == sentAtMillis / Time.MINUTE ? sentThisMinute : 0);
        sentAtMillis = now;
        return taken;
    }

    private static long calls(Gathered gathered) {
        return gathered.busiest().values().stream().mapToLong(AtomicLong::get).sum();
    }

    private static void count(Map<Who, AtomicLong> counts, Who who) {
        AtomicLong count = counts.get(who);
        if (count != null) {
            count.incrementAndGet();
        } else if (counts.size() < MOST_CALLERS) {
            counts.computeIfAbsent(who, first -> new AtomicLong()).incrementAndGet();
        }
    }

    private static List<Row> top(Map<Who, AtomicLong> counts) {
        return counts.entrySet().stream()
                .map(count -> new Row(
                        count.getKey().caller().toString(),
                        count.getKey().api(),
                        count.getValue().get()))
                .sorted(MOST_FIRST)
                .limit(ActivityStore.TOP)
                .toList();
    }
}
