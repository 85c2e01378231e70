package dev.ration.notify;

import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.job.Job;
import dev.ration.job.Queue;
import dev.ration.table.Condition;
import dev.ration.table.Key;
import dev.ration.table.Schema;
import dev.ration.table.Table;
import dev.ration.table.Update;
import dev.ration.value.Texts;
import io.smallrye.mutiny.Uni;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** Makes a delivery of each new notification for each channel, and then lets the couriers work side by side. */
public final class NotifyJob implements Job {
    private final List<Courier> couriers;
    private final Table table;
    private final Time time;

    public NotifyJob(List<Courier> couriers, Table table, Time time) {
        this.couriers = couriers;
        this.table = table;
        this.time = time;
    }

    @Override
    public Uni<Report> run(Run run) {
        Map<String, Long> counts = new ConcurrentHashMap<>();
        Consumer<Courier.Outcome> tally = outcome -> counts.merge(Texts.keyword(outcome), 1L, Long::sum);
        // A flood of new notifications leaves half of the time for sending.
        long halfway = run.deadlineMillis() - (run.deadlineMillis() - time.nowMillis()) / 2;
        return Queue.NOTIFY
                .drain(table, time, halfway, this::address)
                .chain(addressed -> Steps.all(couriers, courier -> courier.deliverDue(run.deadlineMillis(), tally))
                        .map(passes -> passes.stream().reduce(addressed, NotifyJob::together)))
                .map(pass -> pass.report(counts));
    }

    private Uni<Void> address(Key key) {
        return table.get(key).chain(item -> {
            if (!item.has(Schema.DUE_QUEUE)) {
                return Steps.done();
            }
            Notification notification = item.read(Notification::read);
            List<Update> deliveries = couriers.stream()
                    .map(courier -> Delivery.create(notification, courier.channelName(), time.nowMillis()))
                    .toList();
            Update addressed =
                    Queue.clear(new Update(key)).when(Condition.exists()).repeatable();
            // If the subject was erased meanwhile, the new deliveries must not bring its name back.
            return Steps.each(deliveries, table::update)
                    .chain(() -> table.update(addressed))
                    .chain(kept -> kept.isPresent()
                            ? Steps.done()
                            : Steps.each(deliveries, delivery -> table.delete(delivery.key())));
        });
    }

    private static Queue.Pass together(Queue.Pass a, Queue.Pass b) {
        return new Queue.Pass(a.visited() + b.visited(), a.failed() + b.failed(), a.finished() && b.finished());
    }
}
