package dev.ration.operation;

import dev.ration.api.Handler;
import dev.ration.api.Reply;
import dev.ration.api.Request;
import dev.ration.flow.Lists;
import dev.ration.problem.Problem;
import dev.ration.quota.report.Order;
import dev.ration.quota.report.Reports;
import dev.ration.terms.Resource;
import dev.ration.terms.subject.Subject;
import dev.ration.value.Texts;
import dev.ration.wire.Fields;
import dev.ration.wire.ReportJson;
import io.smallrye.mutiny.Uni;
import java.math.BigDecimal;

/** A resource's accounts, largest first, as JSON or, by {@code Accept}, as CSV. */
public record UsageReport(Reports reports) implements Handler {
    /** With the longest names, this fits a function's answer. */
    private static final int CSV_PAGE = 5000;

    @Override
    public Uni<Reply> handle(Request request) {
        Fields query = request.query("resource", "type", "parent", "over", "at", "order", "limit", "next");
        boolean csv = Csv.isAsked(request);
        return reports.list(new Reports.Query(
                        request.scope().resource(query.required("resource", Resource::parseName)),
                        query.optional("type", Subject::parseType),
                        query.optional("parent", Subject::parse),
                        query.optional("over", UsageReport::percentage),
                        query.optional("at", Instants::parse),
                        query.optional("order", text -> Texts.keyword(Order.values(), text), Order.USED),
                        Paging.next(query),
                        csv && !query.mentions("limit") ? CSV_PAGE : Paging.limit(query)))
                .map(report -> csv
                        ? Csv.reply(ReportJson.COLUMNS, report.rows(), ReportJson::write)
                                .withHeader("Ration-As-Of", Texts.instant(report.asOfMillis()))
                        : json(report));
    }

    private static Reply json(Reports.Report report) {
        return Reply.object(200, out -> {
            out.writeObjectField("accounts", Lists.map(report.rows().entries(), ReportJson::write));
            out.writeStringField("asOf", Texts.instant(report.asOfMillis()));
            out.writeStringField("next", report.rows().next());
        });
    }

    private static BigDecimal percentage(String text) {
        if (!text.strip().matches("\\d{1,9}(\\.\\d{1,9})?\\h*%?")) {
            throw Problem.invalid("must be a percentage, such as 80 or 99.5, not " + Problem.quote(text));
        }
        return new BigDecimal(text.replaceAll("[^\\d.]", ""));
    }
}
