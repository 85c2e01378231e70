package dev.ration.notify;

import dev.ration.flow.Lists;
import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.jobs.Pass;
import dev.ration.jobs.Queue;
import dev.ration.jobs.ShardedJob;
import dev.ration.jobs.Workers;
import dev.ration.table.Condition;
import dev.ration.table.Item;
import dev.ration.table.Key;
import dev.ration.table.Schema;
import dev.ration.table.Table;
import dev.ration.table.TableKeys;
import dev.ration.table.Update;
import dev.ration.value.Texts;
import io.smallrye.mutiny.Uni;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Makes a delivery of each new notification for each channel, and then lets the senders work side by side. */
public final class NotifyJob implements ShardedJob {
    /** The channels' names are stored for a process that measures the backlog and is not told of them. */
    private static final String NAMES = "names";

    private final List<ChannelSender> senders;
    private final Workers workers;
    private final Table table;
    private final Time time;
    private volatile boolean channelsStored;

    public NotifyJob(List<ChannelSender> senders, Workers workers, Table table, Time time) {
        this.senders = senders;
        this.workers = workers;
        this.table = table;
        this.time = time;
    }

    @Override
    public Uni<Report> run(Run run) {
        Map<String, Long> counts = new ConcurrentHashMap<>();
        Consumer<ChannelSender.Outcome> tally = outcome -> counts.merge(Texts.keyword(outcome), 1L, Long::sum);
        // A flood of new notifications leaves half of the time for sending.
        long halfway = run.deadlineMillis() - (run.deadlineMillis() - time.nowMillis()) / 2;
        return storeChannels()
                .chain(() -> workers.drain(Queue.NOTIFY.shards(table, time), run.until(halfway), this::address))
                .chain(addressed -> Steps.all(senders, sender -> sender.deliverDue(workers, run, tally))
                        .map(passes -> passes.stream().reduce(addressed, Pass::and)))
                .map(pass -> pass.report(counts));
    }

    @Override
    public Uni<Long> oldestDueMillis() {
        return table.get(TableKeys.CHANNELS)
                .map(stored -> Stream.concat(Stream.of(""), channelNames(stored))
                        .distinct()
                        .toList())
                .chain(branches -> Steps.all(
                        branches,
                        1,
                        branch -> Queue.NOTIFY.shards(table, time, branch).oldestDueMillis(time.nowMillis())))
                .map(Collections::min);
    }

    public Uni<List<FailingChannels.Failing>> failingChannels() {
        return table.get(TableKeys.CHANNELS)
                .map(stored -> FailingChannels.read(stored, channelNames(stored).toList()));
    }

    private Stream<String> channelNames(Item stored) {
        return stored.has(NAMES) ? Stream.of(stored.text(NAMES).split(" ", -1)) : channelNames();
    }

    private Uni<?> storeChannels() {
        return channelsStored
                ? Steps.done()
                : table.update(new Update(TableKeys.CHANNELS)
                                .set(NAMES, channelNames().collect(Collectors.joining(" ")))
                                .repeatable())
                        .invoke(() -> channelsStored = true);
    }

    private Stream<String> channelNames() {
        return senders.stream().map(ChannelSender::channelName);
    }

    private Uni<Void> address(Key key) {
        return table.get(key).chain(item -> {
            if (!item.has(Schema.DUE_QUEUE)) {
                return Steps.done();
            }
            Notification notification = item.read(Notification::read);
            List<Update> deliveries =
                    Lists.map(senders, sender -> Delivery.create(notification, sender.channelName(), time.nowMillis()));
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
}
