package dev.ration.notify;

import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.jobs.Queue;
import dev.ration.table.Condition;
import dev.ration.table.Item;
import dev.ration.table.Listing;
import dev.ration.table.Range;
import dev.ration.table.Schema;
import dev.ration.table.Table;
import dev.ration.table.TableKeys;
import dev.ration.table.Update;
import dev.ration.terms.subject.Subject;
import io.smallrye.mutiny.Uni;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The stored notifications. All that concerns one subject, deliveries included, lies in one partition. */
public record Notifications(Table table, Time time) {
    /** How long a notification is listed, and for how long publishing it again changes nothing. */
    public static final long KEPT_MILLIS = 90 * Time.DAY;

    /** Stores a notification and queues it for delivery. Of several with one subject and id, the first stands. */
    public Uni<Void> publish(Notification notification) {
        String subject = notification.subject().name();
        long now = time.nowMillis();
        // A repeat may carry a later time, so the id is first tied to one place in the listing.
        Update claim = new Update(TableKeys.notificationId(subject, notification.id()))
                .setIfAbsent("at", notification.atMillis())
                .setIfAbsent(Schema.TTL, (now + KEPT_MILLIS) / Time.SECOND)
                .repeatable();
        return table.update(claim)
                .map(Optional::orElseThrow)
                .chain(claimed -> {
                    long at = claimed.number("at");
                    Update stored = notification
                            .writeTo(TableKeys.notification(subject, at, notification.id()))
                            .set("at", at)
                            .set(Schema.TTL, claimed.number(Schema.TTL))
                            .when(Condition.missing())
                            .repeatable();
                    return table.update(Queue.NOTIFY.mark(stored, now));
                })
                .replaceWithVoid();
    }

    /** A subject's notifications, the newest first. */
    public Uni<Listing<Notification>> list(Subject subject, @Nullable String next, int limit) {
        // The table drops lapsed items late, so the range leaves them out.
        Range kept = TableKeys.notificationsSince(subject.name(), Math.max(0, time.nowMillis() - KEPT_MILLIS));
        Item after = next == null
                ? null
                : TableKeys.notificationsByTime(subject.name()).resume(next);
        if (after != null && !kept.holds(after.key())) {
            return Steps.just(new Listing<>(List.of(), null));
        }
        return table.query(kept.reversed(), after, limit).map(page -> page.listing(Notification::read));
    }

    /** Removes a subject's notifications, and with them any delivery that is waiting or was given up. */
    public Uni<Void> erase(Subject subject) {
        return table.deleteAll(TableKeys.notifications(subject.name()));
    }
}
