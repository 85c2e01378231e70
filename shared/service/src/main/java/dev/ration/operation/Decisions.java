package dev.ration.operation;

import dev.ration.api.Reply;
import dev.ration.api.Trace;
import dev.ration.flow.Time;
import dev.ration.metrics.DecisionCounts;
import dev.ration.metrics.Metrics;
import dev.ration.quota.Charge;
import dev.ration.quota.Decision;
import dev.ration.quota.Demand;
import dev.ration.quota.Waiting;
import dev.ration.terms.Terms;
import dev.ration.wire.LimitHeaders;
import dev.ration.wire.Operation;
import dev.ration.wire.StandingJson;
import java.util.HashMap;
import java.util.Map;

/** Counts an operation's decisions, and turns them into replies. */
final class Decisions {

    private final DecisionCounts counts;
    private final Time time;

    Decisions(Operation operation, Metrics metrics, Time time) {

        this.counts = new DecisionCounts(metrics, operation.keyword(), DecisionCounts.RESOURCE);
        this.time = time;
    }

    void count(Decision decision) {
        String resource = decision.standing().terms().resource().name();
        if (decision instanceof Decision.Allowed yes) {
            counts.allowed(resource, yes.wouldRefuse(), yes.degraded());
        } else {
            counts.refused(resource);
        }
    }

    /** 200 with the decision, whichever way it went. */
    Reply answer(Decision decision) {
        count(decision);
        return Reply.text(200, out -> StandingJson.decision(out, decision));
    }

    /** 200 or 429, with the RateLimit headers. */
    Reply withLimits(Demand demand, Decision decision) {
        Map<String, String> limits = LimitHeaders.of(decision.standings(), time.nowMillis());
        if (!(decision instanceof Decision.Refused refused)) {
            return answer(decision).withHeaders(limits);
        }
        Reply refusal = refusal(demand, refused);
        Map<String, String> all = new HashMap<>(limits);
        all.putAll(refusal.headers());
        return refusal.withHeaders(all);
    }

    static Reply refusal(Decision.Refused refusal) {
        Terms terms = refusal.standing().terms();
        String detail = terms.subject() + " is " + refusal.shortfall() + " short of "
                + terms.resource().name();
        return Reply.problem(429, detail, out -> StandingJson.decision(out, refusal));
    }

    /** 429, with the time to wait if the ends of windows will bring room. */
    Reply refusal(Demand demand, Decision.Refused refusal) {
        count(refusal);
        Reply reply = refusal(refusal);
        long now = time.nowMillis();
        long until = Waiting.untilMillis(demand, refusal.standings(), now);
        return until == Time.NEVER
                ? reply
                : reply.withHeader("Retry-After", Long.toString(LimitHeaders.seconds(until - now)));
    }

    Reply array(ArrayBody<Charge> array) {
        return array.answer(counts, array.entries(), (out, entry) -> {
            Throwable failure = entry.failure();
            if (failure == null) {
                count(entry.decision());
                StandingJson.decision(out, entry.decision(), array.shared());
            } else {
                ArrayBody.undecided(
                        counts,
                        out,
                        Reply.explain(failure, Trace.of(array.request().headers())));
            }
        });
    }
}
