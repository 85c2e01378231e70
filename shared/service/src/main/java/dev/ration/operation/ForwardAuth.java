package dev.ration.operation;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.ration.api.Handler;
import dev.ration.api.Reply;
import dev.ration.api.Request;
import dev.ration.problem.Problem;
import dev.ration.rate.RateCall;
import dev.ration.wire.Fields;
import dev.ration.wire.LabelsJson;
import dev.ration.wire.Urls;
import io.smallrye.mutiny.Uni;
import java.util.List;
import java.util.Map;

/**
 * The rate limit for a proxy that asks before it passes a request on. Proxies forward the end caller's headers unless
 * told otherwise, so a header is believed only once a setting names it.
 *
 * <p>Each map gives the header, or an empty text, by the name of the field or label that it fills.
 */
public record ForwardAuth(
        RateLimit rateLimit, Addresses addresses, Map<String, String> fieldHeaders, Map<String, String> labelHeaders)
        implements Handler {
    @Override
    public Uni<Reply> handle(Request request) {
        ObjectNode fields = LabelsJson.query(request.rawQuery());
        Fields.of(fields, "", List.of("api", "labels", "cost"));
        fieldHeaders.forEach((field, header) -> fill(fields, field, request, header));
        labelHeaders.forEach((label, header) -> fill(fields.withObjectProperty("labels"), label, request, header));
        RateCall call = RateCalls.read(Fields.of(fields, "", RateCalls.FIELDS));
        return rateLimit.decide(RateCalls.fromItsSender(call, request, addresses), request);
    }

    /** The query is written in the proxy's own set-up, so it comes before a header. */
    private static void fill(ObjectNode call, String field, Request request, String header) {
        String value =
                header.isEmpty() || call.has(field) ? null : request.headers().get(header);
        if (value != null && !value.isEmpty()) {
            call.put(field, Problem.blaming(header, () -> Urls.text(value)));
        }
    }
}
