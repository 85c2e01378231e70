package dev.ration.lambda;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.ration.api.KeyScope;
import dev.ration.api.Request;
import dev.ration.api.Trace;
import dev.ration.problem.Code;
import dev.ration.problem.Problem;
import dev.ration.wire.Route;
import dev.ration.wire.Urls;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A call as an HTTP API hands it to a function, in payload format 2.0. */
final class GatewayEvent {
    private static final Map<String, Route> BY_KEY = Stream.of(Route.ofFunctions())
            .collect(Collectors.toUnmodifiableMap(route -> route.method() + " " + route.path(), route -> route));

    private final JsonNode event;
    private final JsonNode context;

    GatewayEvent(JsonNode event) {
        if (!event.path("version").asText().equals("2.0")) {
            throw new IllegalArgumentException("This function takes API Gateway events in payload format 2.0");
        }
        this.event = event;
        context = event.path("requestContext");
    }

    /** With no usable id of its own, a request has the gateway's, which is in the gateway's log too. */
    Trace trace() {
        JsonNode headers = event.path("headers");
        String own = headers.path(Trace.REQUEST_ID).asText("");
        return Trace.of(
                Trace.isId(own) ? own : context.path("requestId").textValue(),
                headers.path(Trace.TRACEPARENT).textValue());
    }

    Request request(Trace trace) {
        String caller = caller();
        Route.Match match = match();
        JsonNode headers = event.path("headers");
        byte[] body = body();
        return new Request(
                match.route(),
                match.pathValues(),
                event.path("rawQueryString").asText(""),
                name -> name.equals(Trace.REQUEST_ID)
                        ? trace.requestId()
                        : headers.path(name).textValue(),
                () -> body,
                caller,
                context.path("http").path("sourceIp").asText(""),
                KeyScope.UNLIMITED);
    }

    /** The gateway decides who may call what. A call that it did not check means a route was left open. */
    private String caller() {
        String arn = context.path("authorizer").path("iam").path("userArn").asText("");
        if (arn.isBlank()) {
            throw new Problem(Code.FORBIDDEN, "The call has no IAM identity. The route must use IAM authorization");
        }
        return arn;
    }

    /** Takes the route that the gateway authorised. Only a catch-all route leaves the path to be matched here. */
    private Route.Match match() {
        Route route = BY_KEY.get(event.path("routeKey").asText());
        if (route != null) {
            List<String> values = Stream.of(route.path().split("/"))
                    .filter(segment -> segment.startsWith("{"))
                    .map(segment -> pathValue(segment.substring(1, segment.length() - 1)))
                    .toList();
            if (!values.contains("")) {
                return new Route.Match(route, values);
            }
        }
        String path = event.path("rawPath").asText();
        String stage = "/" + context.path("stage").asText();
        return Route.match(
                context.path("http").path("method").asText(),
                encoded(path.startsWith(stage + "/") ? path.substring(stage.length()) : path));
    }

    private String pathValue(String name) {
        return Urls.decodeSegment(
                encoded(event.path("pathParameters").path(name).asText("")));
    }

    /** The gateway has decoded the path already, so a percent sign in it is itself. */
    private static String encoded(String decoded) {
        return decoded.replace("%", "%25");
    }

    private byte[] body() {
        String body = event.path("body").asText("");
        if (!event.path("isBase64Encoded").asBoolean()) {
            return body.getBytes(UTF_8);
        }
        try {
            return Base64.getDecoder().decode(body);
        } catch (IllegalArgumentException e) {
            throw Problem.invalid("The body is marked as base64, and is not");
        }
    }
}
