package dev.ration.api;

import com.fasterxml.jackson.databind.JsonNode;
import dev.ration.flow.Lists;
import dev.ration.problem.Code;
import dev.ration.problem.Outage;
import dev.ration.problem.Problem;
import dev.ration.table.Listing;
import dev.ration.wire.Json;
import dev.ration.wire.JsonText;
import dev.ration.wire.Statuses;
import io.netty.handler.codec.http.HttpResponseStatus;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;

/** An answer, ready for any edge to send. Edges add {@code Cache-Control: no-store} to every one. */
@SuppressWarnings("ArrayRecordComponent") // The bytes go to the socket uncopied, and replies are never compared.
public record Reply(int status, String contentType, Map<String, String> headers, byte[] body) {
    public static final String JSON = "application/json";
    public static final String PROBLEM = "application/problem+json";

    private static final System.Logger LOG = System.getLogger(Reply.class.getName());

    /** From maps, lists and plain values. */
    public static Reply json(int status, Object plain) {
        return new Reply(status, JSON, Map.of(), Json.bytes(plain));
    }

    /** An object whose fields the caller writes. */
    public static Reply object(int status, Json.Content fields) {
        return new Reply(status, JSON, Map.of(), Json.write(out -> {
            out.writeStartObject();
            fields.writeTo(out);
            out.writeEndObject();
        }));
    }

    /** As {@link #object}, for the answers that are worth writing byte by byte. */
    public static Reply text(int status, Consumer<JsonText> fields) {
        return new Reply(status, JSON, Map.of(), JsonText.write(out -> {
            fields.accept(out.put('{'));
            out.put('}');
        }));
    }

    /** An array of objects, whose fields the caller writes. */
    public static <T> Reply objects(List<T> entries, BiConsumer<JsonText, T> fields) {
        return new Reply(200, JSON, Map.of(), JsonText.writeObjects(entries, fields));
    }

    /** An array if the request was one, and else the only entry. */
    public static <T> Reply oneOrMany(JsonNode request, List<T> entries, Function<T, Object> entry) {
        return json(200, request.isArray() ? Lists.map(entries, entry) : entry.apply(entries.get(0)));
    }

    /** A listing that has one page. */
    public static <T> Reply listing(String name, List<T> all, Function<T, Object> entry) {
        return listing(name, new Listing<>(all, null), entry);
    }

    /** Written entry by entry, since a page can take megabytes. */
    public static <T> Reply listing(String name, Listing<T> listing, Function<T, Object> entry) {
        return object(200, out -> {
            out.writeArrayFieldStart(name);
            for (T each : listing.entries()) {
                out.writeObject(entry.apply(each));
            }
            out.writeEndArray();
            out.writeStringField("next", listing.next());
        });
    }

    public static Reply problem(Problem problem) {
        Reply reply = problem(Statuses.of(problem), problem.detail(), out -> {
            out.first("code").string(problem.code().keyword());
            if (problem.field() != null) {
                out.field("field").string(problem.field());
            }
        });
        return switch (Statuses.of(problem)) {
            case 401 -> reply.withHeader("WWW-Authenticate", "Bearer");
            case 503 -> reply.withHeader("Retry-After", "1");
            default -> problem.code() == Code.IN_PROGRESS ? reply.withHeader("Retry-After", "1") : reply;
        };
    }

    /** An RFC 9457 problem. {@code more} must write the {@code code}. */
    public static Reply problem(int status, String detail, Consumer<JsonText> more) {
        return new Reply(status, PROBLEM, Map.of(), JsonText.write(out -> {
            out.put('{').first("title").string(title(status));
            out.field("status").number(status).field("detail").string(detail);
            more.accept(out.put(','));
            out.put('}');
        }));
    }

    /** What a failure means to the caller. A bug is logged, and tells the caller nothing. */
    public static Problem explain(Throwable failure, Trace trace) {
        if (failure instanceof Problem problem) {
            return problem;
        }
        if (failure instanceof Outage) {
            return new Problem(
                    Code.UNAVAILABLE, failure.getMessage() + ". Repeat the request, with the same id if it has one");
        }
        LOG.log(System.Logger.Level.ERROR, "A request failed " + trace, failure);
        return new Problem(Code.INTERNAL, "An unexpected error; the service's log has the cause");
    }

    public Reply withHeaders(Map<String, String> all) {
        return new Reply(status, contentType, all, body);
    }

    public Reply withHeader(String name, String value) {
        Map<String, String> more = new LinkedHashMap<>(headers);
        more.put(name, value);
        return withHeaders(more);
    }

    private static String title(int status) {
        return HttpResponseStatus.valueOf(status).reasonPhrase();
    }
}
