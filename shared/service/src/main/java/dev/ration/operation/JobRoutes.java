package dev.ration.operation;

import dev.ration.api.Jobs;
import dev.ration.api.Reply;
import dev.ration.api.Request;
import dev.ration.flow.Lists;
import dev.ration.flow.Time;
import dev.ration.jobs.Job;
import dev.ration.jobs.JobLog;
import dev.ration.notify.FailingChannels;
import dev.ration.problem.Code;
import dev.ration.problem.Problem;
import dev.ration.value.Texts;
import dev.ration.wire.Fields;
import dev.ration.wire.Operation;
import io.smallrye.mutiny.Uni;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Runs jobs on request, and shows their last runs, their backlogs, and what holds them up. */
public record JobRoutes(Jobs jobs, Time time) {
    private static final List<String> FLAGS = List.of("dryRun", "approve", "silent");
    private static final long LONGEST_RUN_MILLIS = 10 * Time.MINUTE;

    /** The job that a request names. */
    public static Operation job(Request request) {
        String name = request.pathValues().get(0);
        return Operation.jobs().stream()
                .filter(job -> job.keyword().equalsIgnoreCase(name))
                .findAny()
                .orElseThrow(() -> new Problem(
                        Code.NO_JOB,
                        "The jobs are "
                                + Operation.jobs().stream()
                                        .map(Operation::keyword)
                                        .collect(Collectors.joining(", ")) + ", not " + Problem.quote(name)));
    }

    /** The run that a request asks for. Its flags may be in the body or in the query. */
    public static Job.Run run(Request request, long deadlineMillis) {
        List<String> known = job(request) == Operation.RECONCILE ? FLAGS : List.of();
        Fields body = request.fields(known);
        Fields query = request.query(known.toArray(String[]::new));
        Predicate<String> flag = name -> body.flag(name) || query.flag(name);
        return new Job.Run(deadlineMillis, false, flag.test("dryRun"), flag.test("approve"), flag.test("silent"));
    }

    public Uni<Reply> runNow(Request request) {
        return jobs.run(job(request), run(request, time.nowMillis() + LONGEST_RUN_MILLIS))
                .map(ran -> Reply.json(200, json(ran)));
    }

    public Uni<Reply> list(Request request) {
        request.query();
        return jobs.lastRuns()
                .chain(runs -> jobs.oldestDueMillis(Operation.jobs(), runs, time.nowMillis())
                        .chain(oldest ->
                                jobs.failingChannels().map(failing -> Reply.json(200, health(runs, oldest, failing)))));
    }

    private Map<String, Object> health(
            List<JobLog.LastRun> runs, Map<String, Long> oldestDueMillis, List<FailingChannels.Failing> failing) {
        long now = time.nowMillis();
        Map<String, Long> backlog = new TreeMap<>();
        oldestDueMillis.forEach((job, millis) -> backlog.put(job, Jobs.backlogSeconds(millis, now)));
        Map<String, Object> fields = new LinkedHashMap<>();
        fields.put("jobs", Lists.map(runs, JobRoutes::json));
        fields.put("backlogSeconds", backlog);
        fields.put(
                "overdue",
                Jobs.overdue(runs, now).stream().map(Operation::keyword).toList());
        // What waits for a flush is listed in Redis alone, and on every node of it.
        fields.put("redis", backlog.containsKey(Operation.FLUSH.keyword()) ? "up" : "down");
        fields.put("failingChannels", Lists.map(failing, JobRoutes::channelJson));
        return fields;
    }

    private static Map<String, Object> channelJson(FailingChannels.Failing failing) {
        return new TreeMap<>(Map.of(
                "channel", failing.channel(), "error", failing.error(), "since", Texts.instant(failing.sinceMillis())));
    }

    public static Map<String, @Nullable Object> json(JobLog.LastRun run) {
        Map<String, @Nullable Object> fields = new LinkedHashMap<>();
        fields.put("name", run.name());
        fields.put("status", Texts.keyword(run.report().status()));
        fields.put("startedAt", Texts.instant(run.startedAtMillis()));
        fields.put("endedAt", Texts.instant(run.endedAtMillis()));
        fields.put("succeededAt", run.succeededAtMillis() == 0 ? null : Texts.instant(run.succeededAtMillis()));
        fields.put("counts", run.report().counts());
        fields.put("detail", run.report().detail());
        return fields;
    }
}
