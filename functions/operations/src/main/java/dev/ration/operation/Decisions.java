package dev.ration.operation;

import dev.ration.quota.Inquiry;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ration.api.Reply;
import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.metrics.Metrics;
import dev.ration.policy.Terms;
import dev.ration.problem.Problem;
import dev.ration.quota.Decision;
import dev.ration.wire.Json;
import dev.ration.wire.Operation;
import dev.ration.wire.StandingJson;
import io.smallrye.mutiny.Uni;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.LongConsumer;

/** Counts an operation's decisions, and turns them into replies. */
final class Decisions {
    private static final int TYPICAL_CHARS = 640;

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
        var text = new StringBuilder(TYPICAL_CHARS);
        StandingJson.decision(text, decision);
        return json(text);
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
        var text = new StringBuilder(TYPICAL_CHARS * entries.size()).append('[');
        for (Inquiry entry : entries) {
            text.append(text.length() > 1 ? "," : "");
            Throwable failure = entry.failure();
            if (failure == null) {
                count(entry.decision());
                StandingJson.decision(text, entry.decision());
            } else {
                text.append(new String(undecided(Reply.explain(failure)).body(), UTF_8));
            }
        }
        return json(text.append(']'));
    }

    private static Reply undecided(Problem problem) {
        return Reply.object(problem.status(), out -> {
            out.writeBooleanField("allowed", false);
            out.writeNumberField("status", problem.status());
            out.writeStringField("code", problem.code());
            out.writeStringField("detail", problem.detail());
        });
    }

    private static Reply json(StringBuilder text) {
        return new Reply(200, Reply.JSON, Map.of(), text.toString().getBytes(UTF_8));
    }
}
