package dev.ration.operation;

import dev.ration.api.Reply;
import dev.ration.flow.Time;
import dev.ration.metrics.Metrics;
import dev.ration.policy.Terms;
import dev.ration.problem.Problem;
import dev.ration.quota.Decision;
import dev.ration.quota.Inquiry;
import dev.ration.wire.JsonText;
import dev.ration.wire.Operation;
import dev.ration.wire.StandingJson;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.LongConsumer;

/** Counts an operation's decisions, and turns them into replies. */
final class Decisions {
    private final LongConsumer allowed;
    private final LongConsumer refused;
    private final LongConsumer wouldRefuse;
    private final LongConsumer degraded;
    private final Time time;

    Decisions(Operation operation, Metrics metrics, Time time) {
        Function<String, LongConsumer> outcome =
                name -> metrics.counter("decisions", "operation", operation.keyword(), "outcome", name);
        this.allowed = outcome.apply("allowed");
        this.refused = outcome.apply("refused");
        this.wouldRefuse = outcome.apply("would-refuse");
        this.degraded = outcome.apply("degraded");
        this.time = time;
    }

    void count(Decision decision) {
        if (decision instanceof Decision.Allowed yes) {
            (yes.degraded() ? degraded : yes.wouldRefuse() ? wouldRefuse : allowed).accept(1);
        } else {
            refused.accept(1);
        }
    }

    /** 200 with the decision, whichever way it went. */
    Reply answer(Decision decision) {
        count(decision);
        return json(JsonText.write(out -> StandingJson.decision(out, decision)));
    }

    /** 429, with the time to wait if the window's end will bring room. */
    Reply refusal(Decision.Refused refusal) {
        count(refusal);
        Terms terms = refusal.standing().terms();
        String detail = terms.subject() + " is " + refusal.shortfall() + " short of "
                + terms.resource().name();
        Reply reply = Reply.problem(429, detail, out -> StandingJson.decision(out, refusal));
        long seconds = Math.max(1, (terms.window().endMillis() - time.nowMillis() + 999) / Time.SECOND);
        return terms.window().ends() ? reply.withHeader("Retry-After", Long.toString(seconds)) : reply;
    }

    /** An entry that could not be decided holds its problem; the others are unaffected. */
    Reply array(List<Inquiry> entries) {
        return json(JsonText.write(out -> {
            out.put('[');
            for (int i = 0; i < entries.size(); i++) {
                Inquiry entry = entries.get(i);
                Throwable failure = entry.failure();
                if (i > 0) {
                    out.put(',');
                }
                if (failure == null) {
                    count(entry.decision());
                    StandingJson.decision(out, entry.decision());
                } else {
                    out.put(undecided(Reply.explain(failure)).body());
                }
            }
            out.put(']');
        }));
    }

    private static Reply undecided(Problem problem) {
        return Reply.object(problem.status(), out -> {
            out.writeBooleanField("allowed", false);
            out.writeNumberField("status", problem.status());
            out.writeStringField("code", problem.code());
            out.writeStringField("detail", problem.detail());
        });
    }

    private static Reply json(byte[] body) {
        return new Reply(200, Reply.JSON, Map.of(), body);
    }
}
