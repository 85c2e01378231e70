package dev.ration.lambda;

import com.fasterxml.jackson.databind.JsonNode;
import dev.ration.api.Api;
import dev.ration.api.Reply;
import dev.ration.api.Request;
import dev.ration.api.Trace;
import dev.ration.problem.Code;
import dev.ration.problem.Outage;
import dev.ration.problem.Problem;
import dev.ration.wire.Json;
import dev.ration.wire.Operation;
import dev.ration.wire.Route;

/** Serves one operation's routes to API Gateway, and refuses all others. */
record HttpTrigger(Operation operation, Api api) implements Trigger {
    @Override
    public byte[] handle(JsonNode event, TimeLeft left) {
        var call = new GatewayEvent(event);
        Trace trace = call.trace();
        Route route = null;
        Reply reply;
        try {
            Request request = call.request(trace);
            route = request.route();
            reply = serve(request, left);
        } catch (Problem | Outage failure) {
            reply = Reply.problem(Reply.explain(failure, trace));
        }
        api.log().answered(route, reply, trace);
        return result(reply, trace);
    }

    Reply serve(Request request, TimeLeft left) {
        Route route = request.route();
        if (route.operation() != operation) {
            throw new Problem(
                    Code.NO_ROUTE,
                    "The function " + operation.keyword() + " does not serve " + route.method() + " " + route.path());
        }
        return left.await(api.serve(request));
    }

    private static byte[] result(Reply reply, Trace trace) {
        return Json.write(out -> {
            out.writeStartObject();
            out.writeNumberField("statusCode", reply.status());
            out.writeObjectFieldStart("headers");
            out.writeStringField("Content-Type", reply.contentType());
            out.writeStringField("Cache-Control", "no-store");
            out.writeStringField(Trace.REQUEST_ID, trace.requestId());
            if (trace.traceparent() != null) {
                out.writeStringField(Trace.TRACEPARENT, trace.traceparent());
            }
            for (var header : reply.headers().entrySet()) {
                out.writeStringField(header.getKey(), header.getValue());
            }
            out.writeEndObject();
            out.writeBooleanField("isBase64Encoded", false);
            out.writeFieldName("body");
            out.writeUTF8String(reply.body(), 0, reply.body().length);
            out.writeEndObject();
        });
    }
}
