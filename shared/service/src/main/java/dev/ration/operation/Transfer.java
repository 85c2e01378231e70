package dev.ration.operation;

import dev.ration.api.Handler;
import dev.ration.api.Reply;
import dev.ration.api.Request;
import dev.ration.flow.Time;
import dev.ration.metrics.Metrics;
import dev.ration.quota.Demand;
import dev.ration.quota.exact.Transfers;
import dev.ration.terms.subject.Subject;
import dev.ration.wire.DemandJson;
import dev.ration.wire.Fields;
import dev.ration.wire.Operation;
import dev.ration.wire.StandingJson;
import io.smallrye.mutiny.Uni;
import java.util.List;

/** Moves a level's usage from one subject to another, as when a file changes its owner. */
public final class Transfer implements Handler {
    private static final List<String> FIELDS = List.of("from", "to", "resource", "amount", "items", "idempotencyKey");

    private final Transfers transfers;
    private final Decisions decisions;

    public Transfer(Transfers transfers, Metrics metrics, Time time) {
        this.transfers = transfers;
        this.decisions = new Decisions(Operation.TRANSFER, metrics, time);
    }

    @Override
    public Uni<Reply> handle(Request request) {
        Fields fields = Fields.of(request.json(), "", FIELDS);
        Demand sent = request.scope().demand(DemandJson.read(fields.required("from", Subject::parse), fields, true));
        Subject to = fields.required("to", Subject::parse);
        String key = request.idempotencyKey(fields);
        return transfers
                .transfer(sent, to, key)
                .map(outcome -> outcome instanceof Transfers.Refused refused
                        ? decisions.refusal(new Demand(to, sent.lines()), refused.decision())
                        : reply((Transfers.Done) outcome));
    }

    private Reply reply(Transfers.Done done) {
        decisions.count(done.to());
        return Reply.text(200, out -> {
            StandingJson.standings(out.first("allowed").flag(true).field("from").put('{'), done.from());
            StandingJson.standings(out.put('}').field("to").put('{'), done.to().standings());
            out.put('}');
        });
    }
}
