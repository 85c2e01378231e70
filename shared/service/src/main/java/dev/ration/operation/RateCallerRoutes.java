package dev.ration.operation;

import dev.ration.api.Reply;
import dev.ration.api.Request;
import dev.ration.flow.Lists;
import dev.ration.problem.Problem;
import dev.ration.rate.ActivityStore.Ranking;
import dev.ration.rate.ActivityStore.Row;
import dev.ration.rate.RateActivity;
import dev.ration.rate.RateCall;
import dev.ration.rate.RateResets;
import dev.ration.rate.RuleScope;
import io.smallrye.mutiny.Uni;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** Shows who calls and is throttled most, and resets a caller. */
public record RateCallerRoutes(RateResets resets, RateActivity activity) {
    public Uni<Reply> resetByPath(Request request) {
        return reset(request, RateCalls.inPath(request, List.of("ip", "labels")));
    }

    public Uni<Reply> resetByQuery(Request request) {
        RateCall call = RateCalls.read(RateCalls.query(request, List.of("user", "subject", "api", "ip", "labels")));
        if (call.subject() == null && call.ip() == null && call.labels().isEmpty()) {
            throw Problem.invalid("Say whom to reset: give user, subject, ip or a label");
        }
        return reset(request, call);
    }

    public Uni<Reply> activity(Request request) {
        String api = request.query("api").optional("api", RuleScope::parseName);
        Predicate<String> apis =
                api == null ? request.scope().apis()::includes : request.scope().api(api)::equals;
        return activity.send()
                .chain(() -> activity.top(Ranking.THROTTLED, apis))
                .chain(throttled -> activity.top(Ranking.BUSIEST, apis)
                        .map(busiest -> Reply.object(200, out -> {
                            out.writeObjectField("throttled", rows(throttled));
                            out.writeObjectField("busiest", rows(busiest));
                        })));
    }

    private Uni<Reply> reset(Request request, RateCall call) {
        request.scope().api(call.api());
        return resets.reset(request.actor(), call, request.scope().apis())
                .map(bys -> Reply.json(200, Map.of("reset", Lists.map(bys, Object::toString))));
    }

    private static List<Map<String, Object>> rows(List<Row> rows) {
        return Lists.map(rows, row -> {
            Map<String, Object> fields = new LinkedHashMap<>();
            fields.put("caller", row.caller());
            fields.put("api", row.api());
            fields.put("count", row.count());
            return fields;
        });
    }
}
