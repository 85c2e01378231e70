package dev.ration.operation;

import dev.ration.api.Handler;
import dev.ration.api.Reply;
import dev.ration.api.Request;
import dev.ration.flow.Time;
import dev.ration.problem.Problem;
import dev.ration.quota.Event;
import dev.ration.quota.Intake;
import dev.ration.wire.CloudEventJson;
import dev.ration.wire.EventJson;
import dev.ration.wire.Fields;
import io.smallrye.mutiny.Uni;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Counts work already served. One bad event is rejected by itself, so that it cannot hold up the rest. */
public record Events(Intake intake, Time time) implements Handler {
    @Override
    public Uni<Reply> handle(Request request) {
        List<Fields> entries =
                Fields.oneOrMany(CloudEventJson.structured(request.headers()::get, request.json()), EventJson::fields);
        long now = time.nowMillis();
        List<Event> events = new ArrayList<>();
        Map<Integer, Problem> unreadable = new HashMap<>();
        for (int i = 0; i < entries.size(); i++) {
            try {
                Event event = EventJson.read(entries.get(i), now);
                request.scope().resource(event.resource());
                events.add(event);
            } catch (Problem problem) {
                unreadable.put(i, problem);
            }
        }
        return intake.take(events).map(taken -> {
            Iterator<Intake.Receipt> next = taken.iterator();
            return reply(IntStream.range(0, entries.size())
                    .mapToObj(i -> unreadable.containsKey(i) ? Intake.Receipt.rejected(unreadable.get(i)) : next.next())
                    .toList());
        });
    }

    private static Reply reply(List<Intake.Receipt> receipts) {
        long duplicates = receipts.stream().filter(Intake.Receipt::duplicate).count();
        long rejected =
                receipts.stream().filter(each -> each.rejection() != null).count();
        return Reply.object(202, out -> {
            out.writeNumberField("accepted", receipts.size() - duplicates - rejected);
            out.writeNumberField("duplicates", duplicates);
            out.writeArrayFieldStart("rejected");
            for (int i = 0; i < receipts.size(); i++) {
                Problem rejection = receipts.get(i).rejection();
                if (rejection != null) {
                    out.writeStartObject();
                    out.writeNumberField("index", i);
                    out.writeStringField("code", rejection.code().keyword());
                    out.writeStringField("detail", rejection.detail());
                    out.writeEndObject();
                }
            }
            out.writeEndArray();
        });
    }
}
