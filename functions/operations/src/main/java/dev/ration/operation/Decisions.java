package dev.ration.operation;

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
        return Reply.object(200, out -> StandingJson.decision(out, decision));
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

    /** Decides each entry by itself. One that cannot be decided holds its problem; the others are unaffected. */
    <T> Uni<Reply> array(List<T> entries, Function<T, Uni<Decision>> decide) {
        return Steps.all(
                        entries,
                        1,
                        entry -> decide.apply(entry).onItemOrFailure().<Json.Content>transform((decision, failure) -> {
                            if (failure == null) {
                                count(decision);
                                return out -> StandingJson.decision(out, decision);
                            }
                            Problem problem = Reply.explain(failure);
                            return out -> {
                                out.writeBooleanField("allowed", false);
                                out.writeNumberField("status", problem.status());
                                out.writeStringField("code", problem.code());
                                out.writeStringField("detail", problem.detail());
                            };
                        }))
                .map(answers -> new Reply(200, Reply.JSON, Map.of(), Json.write(out -> {
                    out.writeStartArray();
                    for (Json.Content answer : answers) {
                        out.writeStartObject();
                        answer.writeTo(out);
                        out.writeEndObject();
                    }
                    out.writeEndArray();
                })));
    }
}
