package dev.ration.quota.fast;

import static dev.ration.quota.fast.Service.array;
import static dev.ration.quota.fast.Service.demand;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.ration.api.Jobs;
import dev.ration.api.Timetable;
import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.jobs.Job;
import dev.ration.jobs.JobLog;
import dev.ration.jobs.ShardedJob;
import dev.ration.metrics.Metrics;
import dev.ration.problem.Outage;
import dev.ration.table.Key;
import dev.ration.table.MemoryTable;
import dev.ration.table.Schema;
import dev.ration.table.Update;
import dev.ration.wire.Operation;
import io.smallrye.mutiny.Uni;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The jobs on real stores: busy items, backlogs, several workers and the server's timetable. */
class JobsTest extends Cases {

    JobsTest() {
        super(Stores.single());
    }

    @ParameterizedTest
    @EnumSource(names = {"EXPIRE", "FLUSH", "ROLLOVER"})
    void anAccountThatIsAlwaysThrottledIsCountedAndLeftAndTheOthersAreDone(Operation job) {
        fallDue(job, 30);
        table.beforeAccountWrite = update -> update.key().partition().endsWith("user:7")
                ? Steps.fail(Outage.passing("DynamoDB is throttling", null))
                : Steps.done();
        JsonNode run =
                service.api.post("/jobs/" + job.keyword(), "").expect(200).json();
        assertThat(run.get("status").asText()).isEqualTo("partial");
        assertThat(run.get("succeededAt").isNull()).isTrue();
        assertThat(List.of(
                        run.at("/counts/visited").asInt(),
                        run.at("/counts/busy").asInt()))
                .containsExactly(29, 1);
        service.time().advance(Time.MINUTE);
        assertThat(backlog(job)).isBetween(60L, 65L);

        table.beforeAccountWrite = update -> Steps.done();
        assertThat(service.run(job).counts()).containsEntry("visited", 1L);
        assertThat(backlog(job)).isZero();
    }

    @ParameterizedTest
    @EnumSource(names = {"EXPIRE", "FLUSH"})
    void theBacklogCountsFromTheFirstChangeWhileNothingRuns(Operation job) {
        assertThat(backlog(job)).isZero();
        fallDue(job, 1);
        service.time().advance(90 * Time.SECOND);
        service.consume("user:0", 1).expect(200);
        assertThat(backlog(job)).isEqualTo(90);
    }

    @Test
    void anAccountThatChangesDuringEveryVisitHasWaitedOnlySinceTheLast() {
        fallDue(Operation.EXPIRE, 1);
        service.time().advance(Time.HOUR);
        table.onceBeforeAccountWrite(() -> service.consume("user:0", 1).expect(200));
        service.run(Operation.EXPIRE);
        service.time().advance(7 * Time.SECOND);
        assertThat(backlog(Operation.EXPIRE)).isEqualTo(7);
    }

    @Test
    void aMarkerWithNoInstantHasWaitedSinceTheLastSuccess() {
        service.run(Operation.EXPIRE);
        Update marked = new Update(new Key("account#user:old", "calls#"))
                .set(Schema.DUE_QUEUE, "expire#3")
                .set(Schema.DUE_AT, 12345);
        service.api.ration().parts().table().update(marked).await().indefinitely();
        service.time().advance(Time.MINUTE);
        assertThat(backlog(Operation.EXPIRE)).isEqualTo(60);
    }

    @Test
    void fourWorkersFlushEachCounterOfOneRedisOnce() {
        fallDue(Operation.FLUSH, 400);
        var writes = new AtomicInteger();
        table.beforeAccountWrite = update -> Steps.just(writes.incrementAndGet());
        List<Job.Report> reports = Stream.generate(() -> service.start(Operation.FLUSH)).limit(4).toList().stream()
                .map(CompletableFuture::join)
                .toList();
        assertThat(reports).allMatch(report -> report.status() == Job.Status.DONE);
        assertThat(reports)
                .filteredOn(report -> report.counts().getOrDefault("flushed", 0L) > 0)
                .hasSizeGreaterThan(1);
        assertThat(writes).hasValue(400);
    }

    @Test
    void aServerGoesOnAtOnceAndWithAHelperWhileARunsTimeIsTooShort() {
        var job = new Scripted(2);
        Jobs jobs = flushBy(job);
        long start = service.time().nowMillis();
        tick(jobs);
        assertThat(job.runs)
                .map(run -> (run.deadlineMillis() - start) / Time.SECOND)
                .containsExactly(50L, 50L, 100L, 100L, 150L);
    }

    @Test
    void flushWaitsAMinuteAfterAnyonesRunUnlessMuchIsWaiting() {
        var job = new Scripted(0);
        Jobs jobs = flushBy(job);
        jobs.run(Operation.FLUSH, Job.Run.scheduled(service.time().nowMillis() + Time.MINUTE))
                .await()
                .indefinitely();
        service.time().advance(45 * Time.SECOND);
        tick(jobs);
        assertThat(job.runs).hasSize(1);
        service.time().advance(15 * Time.SECOND);
        tick(jobs);
        assertThat(job.runs).hasSize(2);
        job.pressing = true;
        tick(jobs);
        assertThat(job.runs).hasSize(3);
    }

    private Jobs flushBy(Job job) {
        var log = new JobLog(service.api.ration().parts().table(), service.time());
        return new Jobs(Map.of(Operation.FLUSH, job), log, Metrics.none());
    }

    @Test
    void aJobIsOverdueUntilItFirstRunsAndAgainThreeMinutesLater() {
        assertThat(overdue()).containsExactly("flush", "expire", "rollover", "notify");
        service.run(Operation.EXPIRE);
        service.time().advance(2 * Time.MINUTE);
        assertThat(overdue()).containsExactly("flush", "rollover", "notify");
        service.time().advance(Time.MINUTE + Time.SECOND);
        assertThat(overdue()).contains("expire");
    }

    @ParameterizedTest
    @EnumSource(names = {"OFF", "HELD_BACK", "PARTIAL", "FAILED"})
    void onlyARunThatIsDoneIsASuccess(Job.Status status) {
        Job job = run -> Steps.just(new Job.Report(status, Map.of(), null));
        var log = new JobLog(new MemoryTable(), service.time());
        assertThat(log.run("reconcile", job, Job.Run.scheduled(Time.NEVER))
                        .await()
                        .indefinitely()
                        .succeededAtMillis())
                .isZero();
    }

    private List<String> overdue() {
        return service.api
                .get("/jobs")
                .json()
                .get("overdue")
                .valueStream()
                .map(JsonNode::asText)
                .toList();
    }

    private void tick(Jobs jobs) {
        new Timetable(jobs, service.time()).tick(Operation.FLUSH).await().indefinitely();
    }

    private void fallDue(Operation job, int users) {
        service.policy("user", 100, "'window':'day','counting':'" + (job == Operation.EXPIRE ? "exact" : "fast") + "'");
        service.api
                .post("/quota/consume", array(IntStream.range(0, users).mapToObj(i -> demand("user:" + i, 1))))
                .expect(200);
        if (job == Operation.ROLLOVER) {
            service.run(Operation.FLUSH);
            service.time().set("2027-03-11T00:00:00Z");
        }
    }

    private long backlog(Operation job) {
        return service.api
                .get("/jobs")
                .expect(200)
                .json()
                .requiredAt("/backlogSeconds/" + job.keyword())
                .asLong();
    }

    /** Its first runs use up all their time. A helper, which starts when that is over, finds nothing to do. */
    private final class Scripted implements ShardedJob {
        final List<Run> runs = new CopyOnWriteArrayList<>();
        volatile boolean pressing;
        private final AtomicInteger slowRuns;

        Scripted(int slowRuns) {
            this.slowRuns = new AtomicInteger(slowRuns);
        }

        @Override
        public Uni<Report> run(Run run) {
            runs.add(run);
            long left = run.deadlineMillis() - service.time().nowMillis();
            boolean slow = left > 0 && slowRuns.getAndDecrement() > 0;
            if (slow) {
                service.time().advance(left);
                run.behind().run();
            }
            return Steps.just(new Report(slow ? Status.PARTIAL : Status.DONE, Map.of(), null));
        }

        @Override
        public Uni<Long> oldestDueMillis() {
            return Steps.just(Time.NEVER);
        }

        @Override
        public Uni<Boolean> isPressing() {
            return Steps.just(pressing);
        }
    }
}
