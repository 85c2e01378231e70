package dev.ration.redis.counter;

import static java.util.Objects.requireNonNull;

import dev.ration.counter.Chores;
import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.problem.Outage;
import dev.ration.redis.Batcher;
import dev.ration.redis.Redis;
import dev.ration.redis.Script;
import io.smallrye.mutiny.Uni;
import io.vertx.redis.client.Response;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Gets steps to Redis exactly once. An envelope whose reply is lost is sent again; if that fails too, its callers are
 * told that nothing was counted, and a chore makes that true.
 *
 * <p>Receipts take constant memory: a channel carries one envelope at a time and overwrites its receipt with the next.
 * A channel whose envelope is in doubt is never used again, so that its receipt is there for the chore.
 */
final class Courier implements Batcher.Codec<Courier.Parcel, List<Step.Reply>> {
    /** A longer run fills a script by itself, and Redis can work on it while the next is prepared. */
    private static final int LONGEST_SHARED_RUN = 8;

    private final Redis redis;
    private final Buckets buckets;
    private final Chores chores;
    private final Time time;
    private final String sender;
    private final long claimMillis;
    private final Batcher<Parcel, List<Step.Reply>> batcher;
    private final List<Deque<String>> idleChannels;
    private final AtomicLong sequence = new AtomicLong();

    /** One caller's run of steps, which learns its envelope and its place in it when the batch leaves. */
    static final class Parcel {
        private final List<Step> run;
        private @Nullable Delivery delivery;
        private int place;

        Parcel(List<Step> run) {
            this.run = run;
        }
    }

    Courier(Redis redis, Buckets buckets, Chores chores, Time time, String sender, long claimMillis) {
        this.redis = redis;
        this.buckets = buckets;
        this.chores = chores;
        this.time = time;
        this.sender = sender;
        this.claimMillis = claimMillis;
        this.batcher = new Batcher<>(redis, this);
        this.idleChannels = Stream.<Deque<String>>generate(ConcurrentLinkedDeque::new)
                .limit(buckets.count())
                .toList();
    }

    /** Runs steps of one bucket, in order. After a failure none of them stays counted. */
    Uni<List<Step.Reply>> send(List<Step> run) {
        var parcel = new Parcel(run);
        Uni<List<Step.Reply>> sent = run.size() <= LONGEST_SHARED_RUN
                ? batcher.submit(parcel)
                : post(List.of(parcel)).attempt().map(replies -> replies.get(0));
        return sent.onFailure(Outage::isPassing).recoverWithUni(failure -> {
            Delivery delivery = parcel.delivery;
            return delivery == null ? Steps.fail(failure) : delivery.again().map(replies -> replies.get(parcel.place));
        });
    }

    /** Delivers shifts, now or when Redis is back. */
    Uni<Void> insist(List<Step> shifts) {
        return Steps.each(shifts, shift -> {
            Delivery delivery = post(List.of(new Parcel(List.of(shift))));
            return chores.insist(delivery, delivery::attempt);
        });
    }

    @Override
    public String key(Parcel parcel) {
        return parcel.run.get(0).keys().get(0);
    }

    @Override
    public Script.Call encode(List<List<Parcel>> groups) {
        List<Parcel> parcels = new ArrayList<>();
        groups.forEach(parcels::addAll);
        return post(parcels).envelope.call();
    }

    @Override
    public List<List<Step.Reply>> decode(List<List<Parcel>> groups, Response reply) {
        return requireNonNull(groups.get(0).get(0).delivery).arrived(reply);
    }

    private Delivery post(List<Parcel> parcels) {
        List<List<Step>> runs = new ArrayList<>(parcels.size());
        parcels.forEach(parcel -> runs.add(parcel.run));
        String idle = idleChannels.get(runs.get(0).get(0).bucket()).poll();
        long number = sequence.incrementAndGet();
        String channel = idle != null ? idle : sender + number;
        var delivery =
                new Delivery(new Envelope(runs, buckets, channel, number, time.nowMillis(), claimMillis), channel);
        for (int i = 0; i < parcels.size(); i++) {
            parcels.get(i).delivery = delivery;
            parcels.get(i).place = i;
        }
        return delivery;
    }

    /** An envelope on its way. */
    private final class Delivery {
        private final Envelope envelope;
        private final String channel;
        private @Nullable CompletableFuture<List<List<Step.Reply>>> second;

        Delivery(Envelope envelope, String channel) {
            this.envelope = envelope;
            this.channel = channel;
        }

        Uni<List<List<Step.Reply>>> attempt() {
            return redis.run(envelope.call()).map(this::arrived);
        }

        List<List<Step.Reply>> arrived(Response reply) {
            idleChannels.get(envelope.bucket()).push(channel);
            return envelope.replies(reply);
        }

        /** The one further attempt that all of the envelope's callers share. */
        synchronized Uni<List<List<Step.Reply>>> again() {
            if (second == null) {
                second = attempt()
                        .onFailure()
                        .invoke(() -> chores.add(this, this::takeBack))
                        .subscribeAsCompletionStage();
            }
            return Steps.join(second);
        }

        private Uni<Void> takeBack() {
            return redis.run(envelope.fence()).map(envelope::replies).chain(replies -> {
                List<Step> shifts = new ArrayList<>();
                for (int run = 0; run < replies.size(); run++) {
                    for (int i = 0; i < replies.get(run).size(); i++) {
                        Step step = envelope.runs().get(run).get(i);
                        Step.Reply reply = replies.get(run).get(i);
                        if (step.kind() != Step.Kind.LOOK && reply.took()) {
                            shifts.add(step.reversed(reply, buckets));
                        }
                    }
                }
                return insist(shifts);
            });
        }
    }
}
