package dev.ration.operation;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.ration.api.Handler;
import dev.ration.api.Reply;
import dev.ration.api.Request;
import dev.ration.flow.Time;
import dev.ration.problem.Problem;
import dev.ration.quota.history.History;
import dev.ration.table.Listing;
import dev.ration.terms.Resource;
import dev.ration.terms.Window;
import dev.ration.terms.subject.Subject;
import dev.ration.value.Amounts;
import dev.ration.value.Texts;
import dev.ration.wire.Fields;
import io.smallrye.mutiny.Uni;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;

/** A subject's history for one resource, as JSON or, by {@code Accept}, as CSV. */
public final class UsageHistory implements Handler {
    private static final int JSON_PAGE = 500;

    /** Enough for 400 days of hours, since a file has nowhere to say that there is more. */
    private static final int CSV_PAGE = 10_000;

    private static final long LAST_MILLIS = Texts.instantMillis("9999-12-31T00:00:00Z");

    private final History history;

    public UsageHistory(History history) {
        this.history = history;
    }

    @Override
    public Uni<Reply> handle(Request request) {
        Fields fields = request.query("subject", "resource", "from", "to", "next", "limit");
        var span = new Window(
                fields.optional("from", text -> bound(text, 0), 0L),
                fields.optional("to", text -> bound(text, Time.DAY), LAST_MILLIS));
        if (span.endMillis() <= span.startMillis()) {
            throw Problem.invalid("must be after from").at("to");
        }
        boolean csv = requireNonNullElse(request.headers().get("accept"), "")
                .toLowerCase(Locale.ROOT)
                .contains("text/csv");
        return history.list(new History.Query(
                        fields.required("subject", Subject::parse),
                        request.scope().resource(fields.required("resource", Resource::parseName)),
                        span,
                        Paging.next(fields),
                        fields.mentions("limit") ? Paging.limit(fields) : csv ? CSV_PAGE : JSON_PAGE))
                .map(listing -> csv ? csv(listing) : Reply.listing("history", listing, UsageHistory::fields));
    }

    /** A bare date is that day in UTC, all of which is included. In a query, an offset's plus arrives as a space. */
    private static long bound(String text, long afterMidnightMillis) {
        return text.strip().length() == "2027-01-31".length()
                ? Texts.instantMillis(text.strip() + "T00:00:00Z") + afterMidnightMillis
                : Texts.instantMillis(text.replaceFirst("(?<=.{16}) (\\d\\d:\\d\\d)$", "+$1"));
    }

    private static Map<String, Object> fields(History.Point point) {
        Map<String, Object> fields = new LinkedHashMap<>();
        fields.put("windowStart", Texts.instant(point.window().startMillis()));
        fields.put("windowEnd", Texts.instant(point.window().endMillis()));
        fields.put("used", point.used());
        fields.put("limit", point.limit() == Amounts.UNLIMITED ? null : point.limit());
        return fields;
    }

    /** The cells hold instants and whole numbers alone, so a spreadsheet finds nothing to run. */
    private static Reply csv(Listing<History.Point> listing) {
        var text = new StringBuilder("windowStart,windowEnd,used,limit\r\n");
        listing.entries()
                .forEach(point -> text.append(fields(point).values().stream()
                        .map(cell -> Objects.toString(cell, ""))
                        .collect(Collectors.joining(",", "", "\r\n"))));
        var reply = new Reply(
                200, "text/csv; charset=utf-8", Map.of(), text.toString().getBytes(UTF_8));
        return listing.next() == null ? reply : reply.withHeader("Ration-Next", listing.next());
    }
}
