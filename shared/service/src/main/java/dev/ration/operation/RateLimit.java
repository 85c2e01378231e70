package dev.ration.operation;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.ration.api.Reply;
import dev.ration.api.Request;
import dev.ration.flow.Time;
import dev.ration.metrics.DecisionCounts;
import dev.ration.metrics.Metrics;
import dev.ration.problem.Code;
import dev.ration.problem.Problem;
import dev.ration.rate.By;
import dev.ration.rate.Limit;
import dev.ration.rate.RateActivity;
import dev.ration.rate.RateCall;
import dev.ration.rate.RateLimiter;
import dev.ration.rate.RateRule;
import dev.ration.rate.Verdict;
import dev.ration.wire.Fields;
import dev.ration.wire.JsonText;
import dev.ration.wire.LimitHeaders;
import dev.ration.wire.Operation;
import dev.ration.wire.Route;
import dev.ration.wire.VerdictJson;
import io.smallrye.mutiny.Uni;
import java.util.List;
import java.util.function.Consumer;

/** May this request go through? */
public final class RateLimit {
    private final RateLimiter limiter;
    private final RateActivity activity;
    private final boolean inAFunction;
    private final Addresses addresses;
    private final Time time;

    private final DecisionCounts counts;

    public RateLimit(
            RateLimiter limiter,
            RateActivity activity,
            boolean inAFunction,
            Addresses addresses,
            Metrics metrics,
            Time time) {
        this.limiter = limiter;
        this.activity = activity;
        this.inAFunction = inAFunction;
        this.addresses = addresses;
        this.time = time;

        this.counts = new DecisionCounts(metrics, Operation.RATE_LIMIT.keyword(), DecisionCounts.RULE);
    }

    public Uni<Reply> byPath(Request request) {
        return decide(RateCalls.inPath(request), request);
    }

    public Uni<Reply> byQuery(Request request) {
        return decide(RateCalls.read(RateCalls.query(request, RateCalls.FIELDS), request, addresses), request);
    }

    /** One call, or an array of them. */
    public Uni<Reply> byBody(Request request) {
        JsonNode body = request.json();
        Fields.Reader<RateCall> reader = (node, path) -> {
            RateCall call = RateCalls.read(Fields.of(node, path, RateCalls.FIELDS), request, addresses);
            mustBeAdmitted(call, request);
            return call;
        };
        if (!body.isArray()) {
            return decide(reader.read(body, ""), request);
        }
        ArrayBody<RateCall> array = ArrayBody.read(request, body, reader);
        return afterwards(limiter.decide(array.entries(), !array.shared()).map(verdicts -> entries(array, verdicts)));
    }

    /** On a server, a caller who may only look comes here from any of the three. */
    public Uni<Reply> look(Request request) {
        if (request.body().bytes().length > 0) {
            request.query();
            return byBody(request);
        }
        return request.pathValues().isEmpty() ? byQuery(request) : byPath(request);
    }

    /** 200 or 429. */
    Uni<Reply> decide(RateCall call, Request request) {
        mustBeAdmitted(call, request);
        return afterwards(limiter.decide(List.of(call)).map(verdicts -> reply(call, verdicts.get(0), 200, out -> {})));
    }

    /** A function has no timer to send its activity by. */
    Uni<Reply> afterwards(Uni<Reply> reply) {
        return inAFunction ? reply.call(activity::sendIfDue) : reply;
    }

    /** {@code status} and {@code more} are for a call that is allowed. A reserve, with 201, says all in its body. */
    Reply reply(RateCall call, Verdict verdict, int status, Consumer<JsonText> more) {
        if (!(verdict instanceof Verdict.Decided decided)) {
            return Reply.problem(((Verdict.Undecided) verdict).problem());
        }
        boolean allowed = count(call, decided);
        long now = time.nowMillis();
        Consumer<JsonText> fields = out -> VerdictJson.write(out, decided, status == 201, now);
        return (allowed ? Reply.text(status, fields.andThen(more)) : Reply.problem(429, why(decided), fields))
                .withHeaders(LimitHeaders.of(decided, now));
    }

    private Reply entries(ArrayBody<RateCall> array, List<Verdict> verdicts) {
        List<RateCall> calls = array.entries();
        for (int i = 0; i < calls.size(); i++) {
            if (verdicts.get(i) instanceof Verdict.Decided decided) {
                count(calls.get(i), decided);
            }
        }
        long now = time.nowMillis();
        return array.answer(counts, verdicts, (out, verdict) -> {
            if (verdict instanceof Verdict.Decided decided) {
                VerdictJson.write(out, decided, true, now);
            } else if (verdict instanceof Verdict.Undecided undecided) {
                ArrayBody.undecided(counts, out, undecided.problem());
            }
        });
    }

    /** Gives whether it was allowed. */
    private boolean count(RateCall call, Verdict.Decided verdict) {
        boolean allowed = verdict.allowed();
        Verdict.Figure limitedBy = verdict.limitedBy();
        RateRule rule = limitedBy == null ? verdict.bindings().get(0).rule() : limitedBy.rule();
        if (allowed) {
            counts.allowed(rule.name(), limitedBy != null, verdict.degraded());
        } else {
            counts.refused(rule.name());
        }
        if (!verdict.entries().get(0).looks()) {
            activity.note(call, allowed);
        }
        return allowed;
    }

    private static void mustBeAdmitted(RateCall call, Request request) {
        request.scope().api(call.api());
        if (request.route() == Route.RATE_LOOK && call.cost() > 0) {
            throw new Problem(Code.FORBIDDEN, "A look may not spend: ask with cost=0, or as a service");
        }
    }

    private static String why(Verdict.Decided verdict) {
        Verdict.Figure refusing = requireNonNull(verdict.limitedBy());
        Limit limit = refusing.reading().limit();
        long units = verdict.entries().get(0).need(limit);
        String by = refusing.by().equals(By.CALLER) ? "" : " by " + refusing.by();
        String room = units > limit.burst()
                ? "never has room for " + units
                : refusing.reading().debt() > 0
                        ? "is " + refusing.reading().debt() + " in debt"
                        : "has " + refusing.reading().remaining() + " left, not " + units;
        return "The limit " + limit.name() + by + " " + room;
    }
}
