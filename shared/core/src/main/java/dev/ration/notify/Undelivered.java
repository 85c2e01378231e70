package dev.ration.notify;

import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.table.Item;
import dev.ration.table.Key;
import dev.ration.table.Listing;
import dev.ration.table.Page;
import dev.ration.table.PageTokens;
import dev.ration.table.Schema;
import dev.ration.table.Table;
import dev.ration.table.TableKeys;
import dev.ration.table.Update;
import io.smallrye.mutiny.Uni;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The deliveries that were given up, the oldest first. */
public record Undelivered(Table table, Time time) {
    private static final Pattern PLACE = Pattern.compile("(\\d{1,15}) (.+)", Pattern.DOTALL);
    private static final long LONGEST_RESEND_MILLIS = 10 * Time.SECOND;
    private static final int PAGE = 200;

    /** {@code finished} is false when time ran out before all had been looked at. */
    public record Resent(long queued, boolean finished) {}

    public Uni<Listing<Delivery>> list(@Nullable String next, int limit) {
        return table.due(TableKeys.UNDELIVERED, Time.NEVER, next == null ? null : place(next), limit)
                .chain(page -> deliveries(page).map(deliveries -> new Listing<>(deliveries, token(page.last()))));
    }

    /** Queues the chosen deliveries again, each with a full set of tries. */
    public Uni<Resent> resend(Predicate<Delivery> chosen) {
        long deadline = time.nowMillis() + LONGEST_RESEND_MILLIS;
        var queued = new AtomicLong();
        Function<Page, Uni<?>> resend = page -> deliveries(page)
                .chain(found -> Steps.each(
                        found,
                        chosen,
                        delivery -> table.update(requeue(delivery))
                                .invoke(done -> queued.addAndGet(done.isPresent() ? 1 : 0))));
        return Page.follow(
                        null,
                        after -> table.due(TableKeys.UNDELIVERED, Time.NEVER, after, PAGE)
                                .call(resend),
                        () -> time.nowMillis() < deadline)
                .map(end -> new Resent(queued.get(), end.last() == null));
    }

    private Update requeue(Delivery delivery) {
        long now = time.nowMillis();
        Update update = delivery.unmoved().remove(Delivery.ATTEMPTS).lapseAfter(now + Notifications.KEPT_MILLIS);
        return Delivery.queue(update, delivery.channel(), now);
    }

    /** The index lags, so each hit is checked against its item. */
    private Uni<List<Delivery>> deliveries(Page page) {
        return table.getAll(page.items(), Item::key)
                .map(items -> items.stream()
                        .filter(Delivery::isGivenUp)
                        .map(item -> item.read(Delivery::read))
                        .toList());
    }

    private static @Nullable String token(@Nullable Item last) {
        return last == null
                ? null
                : PageTokens.encode(last.number(Schema.DUE_AT) + " " + TableKeys.deliveryText(last.key()));
    }

    private static Item place(String token) {
        Matcher place = PLACE.matcher(PageTokens.decode(token));
        Key key = place.matches() ? TableKeys.deliveryOf(place.group(2)) : null;
        if (key == null) {
            throw PageTokens.foreign();
        }
        return new Item(
                key, Map.of(Schema.DUE_QUEUE, TableKeys.UNDELIVERED, Schema.DUE_AT, Long.parseLong(place.group(1))));
    }
}
