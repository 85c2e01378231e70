package dev.ration.operation;

import dev.ration.api.Reply;
import dev.ration.api.Request;
import dev.ration.flow.Ids;
import dev.ration.notify.Delivery;
import dev.ration.notify.Notifications;
import dev.ration.notify.Undelivered;
import dev.ration.terms.subject.Subject;
import dev.ration.wire.Fields;
import dev.ration.wire.NotificationJson;
import io.smallrye.mutiny.Uni;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Lists a subject's notifications, and shows and resends the deliveries that were given up. */
public record NotificationRoutes(Notifications notifications, Undelivered undelivered) {
    public Uni<Reply> list(Request request) {
        Fields query = request.query("subject", "next", "limit");
        return notifications
                .list(query.required("subject", Subject::parse), Paging.next(query), Paging.limit(query))
                .map(page -> page.only(news -> request.scope().resources().includes(news.resource())))
                .map(page -> Reply.listing("notifications", page, NotificationJson::write));
    }

    public Uni<Reply> undelivered(Request request) {
        Fields query = request.query("next", "limit");
        return undelivered
                .list(Paging.next(query), Paging.limit(query))
                .map(page -> Reply.listing("undelivered", page.only(delivery -> isOwn(delivery, request)), delivery -> {
                    Map<String, @Nullable Object> fields = NotificationJson.givenUp(delivery);
                    // A mail server's refusal may quote the subject's address.
                    if (request.scope().limited()) {
                        fields.put("error", "(not shown to a limited key)");
                    }
                    return fields;
                }));
    }

    public Uni<Reply> resend(Request request) {
        Fields body = request.fields(List.of("id", "channel", "subject"));
        String id = body.optional("id", Ids::parse);
        String channel = body.optional("channel", Ids::parse);
        Subject subject = body.optional("subject", Subject::parse);
        return undelivered
                .resend(delivery -> isOwn(delivery, request)
                        && (id == null || id.equals(delivery.notification().id()))
                        && (channel == null || channel.equalsIgnoreCase(delivery.channel()))
                        && (subject == null
                                || subject.equals(delivery.notification().subject())))
                .map(resent -> Reply.object(200, out -> {
                    out.writeNumberField("queued", resent.queued());
                    out.writeBooleanField("finished", resent.finished());
                }));
    }

    private static boolean isOwn(Delivery delivery, Request request) {
        return request.scope().resources().includes(delivery.notification().resource());
    }
}
