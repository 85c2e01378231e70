package dev.ration.notify;

import static java.util.Objects.requireNonNull;

import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.jobs.Job;
import dev.ration.jobs.Pass;
import dev.ration.jobs.Queue;
import dev.ration.jobs.Workers;
import dev.ration.metrics.Metrics;
import dev.ration.problem.Outage;
import dev.ration.table.Key;
import dev.ration.table.Schema;
import dev.ration.table.Table;
import dev.ration.table.TableKeys;
import dev.ration.table.Update;
import dev.ration.value.Texts;
import io.smallrye.mutiny.TimeoutException;
import io.smallrye.mutiny.Uni;
import java.time.Duration;
import java.util.EnumMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** Works through one channel's queue. No other channel's deliveries are in it, so it holds up none of them. */
public final class ChannelSender {
    public static final Duration PATIENCE = Duration.ofSeconds(15);

    /** Longer than any send, so that overlapping runs leave a delivery to the one that took it. */
    private static final long LEASE_MILLIS = Time.MINUTE;

    /** A channel that leaves this many sends unanswered is left alone until the next run. */
    private static final int MOST_UNANSWERED = 3;

    private static final System.Logger LOG = System.getLogger(ChannelSender.class.getName());

    private final Channel channel;
    private final Backoff backoff;
    private final Table table;
    private final Time time;
    private final RandomGenerator random;
    private final Map<Outcome, LongConsumer> meters = new EnumMap<>(Outcome.class);

    enum Outcome {
        DELIVERED,
        NO_ADDRESS,
        FAILED,
        GIVEN_UP
    }

    /** How one run's sends went. */
    private static final class Sends {
        final AtomicInteger unanswered = new AtomicInteger();
        volatile boolean delivered;
        volatile @Nullable String error;
    }

    public ChannelSender(
            Channel channel, Backoff backoff, Table table, Time time, RandomGenerator random, Metrics metrics) {
        this.channel = channel;
        this.backoff = backoff;
        this.table = table;
        this.time = time;
        this.random = random;
        for (Outcome outcome : Outcome.values()) {
            meters.put(
                    outcome,
                    metrics.counter("notifications", "channel", channel.name(), "outcome", Texts.keyword(outcome)));
        }
    }

    String channelName() {
        return channel.name();
    }

    Uni<Pass> deliverDue(Workers workers, Job.Run run, Consumer<Outcome> tally) {
        var sends = new Sends();
        var left = new AtomicBoolean();
        // More workers would only give a receiver that does not answer more to leave unanswered.
        Job.Run helped = run.whenBehind(() -> {
            if (sends.unanswered.get() == 0) {
                run.behind().run();
            }
        });
        return workers.drain(Queue.NOTIFY.shards(table, time, channel.name()), helped, key -> {
                    if (sends.unanswered.get() >= MOST_UNANSWERED) {
                        left.set(true);
                        return Steps.done();
                    }
                    return take(key)
                            .chain(taken -> taken.isEmpty()
                                    ? Steps.done()
                                    : send(taken.get(), sends).invoke(outcome -> {
                                        requireNonNull(meters.get(outcome)).accept(1);
                                        tally.accept(outcome);
                                    }));
                })
                .call(() -> sends.delivered || sends.error != null
                        ? table.update(FailingChannels.note(channel.name(), sends.error, time.nowMillis()))
                        : Steps.done())
                .map(pass -> pass.finishedIf(!left.get()));
    }

    /** The try is counted and the next one set before the send, so a crash in mid-send only delays the delivery. */
    private Uni<Optional<Delivery>> take(Key key) {
        return table.get(key).chain(item -> {
            long now = time.nowMillis();
            if (!item.has(Schema.DUE_QUEUE) || Delivery.isGivenUp(item) || item.number(Schema.DUE_AT) > now) {
                return Steps.nothing();
            }
            Update lease = item.read(Delivery::read).unmoved().add(Delivery.ATTEMPTS, 1);
            return table.update(Delivery.queue(lease, channel.name(), now + LEASE_MILLIS))
                    .map(taken -> taken.map(Delivery::read));
        });
    }

    private Uni<Outcome> send(Delivery delivery, Sends sends) {
        return Steps.deferred(() -> channel.send(delivery.notification()))
                .ifNoItem()
                .after(PATIENCE)
                .fail()
                .onItemOrFailure()
                .transformToUni((sent, fault) -> {
                    if (fault == null) {
                        if (sent) {
                            sends.delivered = true;
                        }
                        return finish(delivery).replaceWith(sent ? Outcome.DELIVERED : Outcome.NO_ADDRESS);
                    }
                    if (fault instanceof TimeoutException) {
                        sends.unanswered.incrementAndGet();
                        return retryLater(delivery, sends, "No answer within " + PATIENCE.toSeconds() + " s");
                    }
                    return fault instanceof Outage
                            ? Steps.fail(fault)
                            : retryLater(
                                    delivery, sends, Channel.Failure.of(fault).getMessage());
                });
    }

    private Uni<?> finish(Delivery delivery) {
        return table.update(
                Queue.clear(delivery.unmoved()).remove(Delivery.ERROR).repeatable());
    }

    private Uni<Outcome> retryLater(Delivery delivery, Sends sends, @Nullable String error) {
        sends.error = error;
        long now = time.nowMillis();
        Update update = delivery.unmoved().set(Delivery.ERROR, error).repeatable();
        if (!backoff.isSpent(delivery.attempts())) {
            long next = now + backoff.waitMillis(delivery.attempts(), random);
            return table.update(Delivery.queue(update, channel.name(), next)).replaceWith(Outcome.FAILED);
        }
        LOG.log(
                System.Logger.Level.WARNING,
                "Gave up notification " + delivery.notification().id() + " on " + channel.name() + ". " + error);
        return table.update(update.set(Schema.DUE_QUEUE, TableKeys.UNDELIVERED).set(Schema.DUE_AT, now))
                .replaceWith(Outcome.GIVEN_UP);
    }
}
