package dev.ration.quota.fast;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.ration.flow.ManualTime;
import dev.ration.flow.Time;
import dev.ration.jobs.Job;
import dev.ration.jobs.JobLog;
import dev.ration.table.Table;
import dev.ration.testkit.Answer;
import dev.ration.testkit.Caller;
import dev.ration.wire.Operation;
import dev.ration.wiring.InProcess;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Ration in this JVM, with short words for what the counters' tests do again and again. The resource is "calls". */
final class Service implements AutoCloseable {
    final InProcess api;

    private Service(InProcess api) {
        this.api = api;
    }

    /** The deadline is long, so that a busy machine never passes for an outage. */
    static Service on(String redisUrl) {
        return on(redisUrl, table -> table);
    }

    static Service on(String redisUrl, UnaryOperator<Table> wrap) {
        return new Service(InProcess.start(Map.of("RATION_REDIS_URL", redisUrl, "RATION_REDIS_TIMEOUT", "30s"), wrap));
    }

    Service another() {
        return new Service(api.another());
    }

    Service another(FaultyRedis redis) {
        return new Service(api.anotherThrough(redis::around));
    }

    ManualTime time() {
        return api.time();
    }

    /** A daily limit for a type of subject. */
    void limit(String type, long limit) {
        policy(type, limit, "'window':'day'");
    }

    /** A daily limit for users, counted fast or exact. */
    void count(String counting, long limit) {
        policy("user", limit, "'window':'day','counting':'%s'".formatted(counting));
    }

    void policy(String type, long limit, String more) {
        api.put("/quota/policies", "{'resource':'calls','subjectType':'%s','limit':%d,%s}".formatted(type, limit, more))
                .expect(200);
    }

    void under(String parent, String... children) {
        for (String child : children) {
            api.put("/quota/subjects", "{'subject':'%s','parent':'%s'}".formatted(child, parent))
                    .expect(200);
        }
    }

    static String demand(String subject, long amount) {
        return "{'subject':'%s','resource':'calls','amount':%d}".formatted(subject, amount);
    }

    static String array(Stream<String> entries) {
        return entries.collect(Collectors.joining(",", "[", "]"));
    }

    static String event(String id, String subject, long amount, @Nullable String time) {
        return "{'id':'%s','subject':'%s','resource':'calls','amount':%d%s}"
                .formatted(id, subject, amount, time == null ? "" : ",'time':'" + time + "'");
    }

    Answer consume(String subject, long amount) {
        return consumeAsync(subject, amount).join();
    }

    CompletableFuture<Answer> consumeAsync(String subject, long amount) {
        return api.send("POST", "/quota/consume", demand(subject, amount), Map.of());
    }

    Answer consume(String subject, long amount, String key) {
        return consumeAsync(subject, amount, key).join();
    }

    CompletableFuture<Answer> consumeAsync(String subject, long amount, String key) {
        return api.send("POST", "/quota/consume", demand(subject, amount), Map.of("idempotency-key", key));
    }

    Answer free(String subject, long amount, String key) {
        return freeAsync(subject, amount, key).join();
    }

    CompletableFuture<Answer> freeAsync(String subject, long amount, String key) {
        return api.send("POST", "/quota/free", demand(subject, amount), Map.of("idempotency-key", key));
    }

    /** Sends single units in one array, and gives how many passed. */
    long consumeMany(String subject, int calls) {
        JsonNode answers = api.post("/quota/consume", array(Collections.nCopies(calls, demand(subject, 1)).stream()))
                .expect(200)
                .json();
        return answers.valueStream()
                .filter(answer -> answer.get("allowed").asBoolean())
                .count();
    }

    JsonNode check(String subject, long amount) {
        return api.post("/quota/check", demand(subject, amount)).expect(200).json();
    }

    /** Whether Redis answers for the subject and its ancestors. */
    boolean isHealthy(String subject) {
        Answer answer = api.post("/quota/check", demand(subject, 0));
        return answer.status() == 200 && !answer.json().has("degraded");
    }

    JsonNode report(String... events) {
        return api.post("/quota/events", array(Stream.of(events))).expect(202).json();
    }

    void correct(String subject, long used, boolean silent) {
        api.post(
                        "/quota/corrections",
                        "{'subject':'%s','resource':'calls','used':%d,'reason':'test','silent':%b}"
                                .formatted(subject, used, silent))
                .expect(200);
    }

    JsonNode standing(String subject) {
        return get("usage", subject, "").path(0);
    }

    long used(String subject) {
        return standing(subject).path("used").asLong();
    }

    /** Each point as "start used/limit". */
    List<String> history(String subject, String more) {
        return get("history", subject, "&resource=calls" + more)
                .valueStream()
                .map(point -> point.get("windowStart").asText() + " " + point.get("used") + "/" + point.get("limit"))
                .toList();
    }

    /** What the table holds for the latest window. */
    long flushed(String subject) {
        JsonNode points = get("history", subject, "&resource=calls");
        return points.path(points.size() - 1).path("used").asLong();
    }

    /** Each as its type, or for a threshold its percentage. */
    List<String> notifications(String subject) {
        return get("notifications", subject, "")
                .valueStream()
                .map(each -> each.get(each.get("type").asText().equals("threshold") ? "threshold" : "type")
                        .asText())
                .toList();
    }

    CompletableFuture<Job.Report> start(Operation job) {
        return start(job, time().nowMillis() + Time.MINUTE);
    }

    CompletableFuture<Job.Report> start(Operation job, long deadlineMillis) {
        return api.ration()
                .jobs()
                .run(job, Job.Run.scheduled(deadlineMillis))
                .map(JobLog.LastRun::report)
                .subscribeAsCompletionStage();
    }

    Job.Report run(Operation job) {
        Job.Report report = start(job).join();
        assertThat(report.status()).as("%s", report).isEqualTo(Job.Status.DONE);
        return report;
    }

    @Override
    public void close() {
        api.close();
    }

    private JsonNode get(String what, String subject, String more) {
        return api.get("/quota/" + what + "?subject=" + Caller.encode(subject) + more)
                .expect(200)
                .json()
                .get(what);
    }
}
