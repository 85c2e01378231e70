package dev.ration.operation;

import dev.ration.api.Handler;
import dev.ration.api.Reply;
import dev.ration.api.Request;
import dev.ration.quota.history.History;
import dev.ration.table.Listing;
import dev.ration.terms.Resource;
import dev.ration.terms.Window;
import dev.ration.terms.subject.Subject;
import dev.ration.value.Amounts;
import dev.ration.value.Texts;
import dev.ration.wire.Fields;
import io.smallrye.mutiny.Uni;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A subject's history for one resource, as JSON or, by {@code Accept}, as CSV. */
public record UsageHistory(History history) implements Handler {
    private static final int JSON_PAGE = 500;

    /** Enough for 400 days of hours, since a file has nowhere to say that there is more. */
    private static final int CSV_PAGE = 10_000;

    @Override
    public Uni<Reply> handle(Request request) {
        Fields fields = request.query("subject", "resource", "from", "to", "next", "limit");
        Window span = Instants.span(fields);
        boolean csv = Csv.isAsked(request);
        return history.list(new History.Query(
                        fields.required("subject", Subject::parse),
                        request.scope().resource(fields.required("resource", Resource::parseName)),
                        span,
                        Paging.next(fields),
                        fields.mentions("limit") ? Paging.limit(fields) : csv ? CSV_PAGE : JSON_PAGE))
                .map(listing -> csv
                        ? Csv.reply(columns(listing), listing, UsageHistory::fields)
                        : Reply.listing("history", listing, UsageHistory::fields));
    }

    private static Map<String, Object> fields(History.Point point) {
        Map<String, Object> fields = new LinkedHashMap<>();
        fields.put("windowStart", Texts.instant(point.window().startMillis()));
        fields.put("windowEnd", Texts.instant(point.window().endMillis()));
        fields.put("used", point.used());
        fields.put("fromCredit", point.fromCredit());
        fields.put("limit", point.limit() == Amounts.UNLIMITED ? null : point.limit());
        if (point.ofLevel()) {
            fields.put("peak", point.peak());
        }
        return fields;
    }

    private static List<String> columns(Listing<History.Point> listing) {
        List<String> columns = new ArrayList<>(List.of("windowStart", "windowEnd", "used", "limit"));
        if (listing.entries().stream().anyMatch(History.Point::ofLevel)) {
            columns.add("peak");
        }
        // Only where credits paid, so that a file which had four columns keeps them.
        if (listing.entries().stream().anyMatch(point -> point.fromCredit() != 0)) {
            columns.add("fromCredit");
        }
        return columns;
    }
}
