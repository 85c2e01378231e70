package dev.ration.redis;

import dev.ration.flow.Lists;
import dev.ration.flow.Steps;
import io.smallrye.mutiny.Uni;
import io.vertx.redis.client.Response;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * Lets the calls that arrive together on an event loop share a round trip: one script run on a single Redis, and one
 * for each slot, pipelined, on a cluster. Nothing waits for a timer: a batch leaves when the loop has read its sockets.
 */
public final class Batcher<C, R> {
    /** Keeps a script short, since Redis serves nobody else meanwhile. */
    private static final int MOST_KEYS = 256;

    /** So many leave without waiting for the rest, which gives Redis work while the loop reads on. */
    private static final int FIRST_CALLS = 32;

    private final Redis redis;
    private final Codec<C, R> codec;
    private final Map<Loop, Batch> open = new ConcurrentHashMap<>();

    /** How calls become one script run. A group is the calls for one key, in order of arrival: they share an update. */
    public interface Codec<C, R> {
        /** What the call is grouped and routed by. On a cluster any other key it uses must be in the same slot. */
        String key(C call);

        /** The most keys and arguments that the call adds to a script run. */
        int arguments(C call);

        Packed<R> pack(List<List<C>> groups);
    }

    /**
     * A batch that is ready to leave. It has one result for each call, group after group.
     *
     * @param recovery gives the results after a failure, or fails all the calls
     */
    public record Packed<R>(
            Script.Call call, Function<Response, List<R>> results, Function<Throwable, Uni<List<R>>> recovery) {
        public Uni<List<R>> send(Commands redis) {
            return redis.run(call).map(results).onFailure().recoverWithUni(recovery::apply);
        }
    }

    private record Waiter<R>(Consumer<R> onResult, Consumer<Throwable> onFailure) {}

    private record Group<C, R>(String key, List<C> calls, List<Waiter<R>> waiters) {
        Group(String key) {
            this(key, new ArrayList<>(1), new ArrayList<>(1));
        }
    }

    public Batcher(Redis redis, Codec<C, R> codec) {
        this.redis = redis;
        this.codec = codec;
    }

    public Uni<R> submit(C call) {
        return Uni.createFrom().emitter(out -> submit(call, out::complete, out::fail));
    }

    /** The same without a {@code Uni}, for the entries of an array. Exactly one of the two is called. */
    public void submit(C call, Consumer<R> onResult, Consumer<Throwable> onFailure) {
        redis.onLoop(loop -> batch(loop).add(call, onResult, onFailure), onFailure);
    }

    private Batch batch(Loop loop) {
        Batch batch = open.get(loop);
        return batch != null ? batch : open.computeIfAbsent(loop, Batch::new);
    }

    /** What one loop has gathered since it last sent. */
    private final class Batch {
        private final Loop loop;
        private Map<String, Group<C, R>> groups = new LinkedHashMap<>();
        private int callsThisTurn;
        private int arguments;

        Batch(Loop loop) {
            this.loop = loop;
        }

        void add(C call, Consumer<R> onResult, Consumer<Throwable> onFailure) {
            if (callsThisTurn++ == 0) {
                loop.later(this::endTurn);
            }
            int more = codec.arguments(call);
            while (!groups.isEmpty() && arguments + more > Script.ARGUMENTS_OF_ENTRIES) {
                loop.now(this::flush);
            }
            arguments += more;
            Group<C, R> group = groups.computeIfAbsent(codec.key(call), Group::new);
            group.calls().add(call);
            group.waiters().add(new Waiter<>(onResult, onFailure));
            if (callsThisTurn == FIRST_CALLS || groups.size() == MOST_KEYS) {
                loop.now(this::flush);
            }
        }

        private void endTurn() {
            callsThisTurn = 0;
            if (!groups.isEmpty()) {
                flush();
            }
        }

        private void flush() {
            List<Group<C, R>> all = new ArrayList<>(groups.values());
            groups = new LinkedHashMap<>(2 * all.size());
            arguments = 0;
            loop.discover(() -> bySlot(all).forEach(this::send), failure -> fail(all, failure));
        }

        private Collection<List<Group<C, R>>> bySlot(List<Group<C, R>> all) {
            return redis.isSingle()
                    ? List.of(all)
                    : all.stream()
                            .collect(Collectors.groupingBy(group -> Redis.slot(group.key())))
                            .values();
        }

        private void send(List<Group<C, R>> part) {
            try {
                Packed<R> packed = codec.pack(Lists.map(part, Group::calls));
                loop.run(
                        packed.call(),
                        reply -> (reply.succeeded()
                                        ? Steps.just(reply.result()).map(packed.results())
                                        : packed.recovery().apply(reply.cause()))
                                .subscribe()
                                .with(results -> answer(part, results.iterator()), failure -> fail(part, failure)));
            } catch (RuntimeException bug) {
                fail(part, bug);
            }
        }

        private void answer(List<Group<C, R>> part, Iterator<R> results) {
            for (Group<C, R> group : part) {
                for (Waiter<R> waiter : group.waiters()) {
                    waiter.onResult().accept(results.next());
                }
            }
        }

        private void fail(List<Group<C, R>> part, Throwable failure) {
            part.forEach(group ->
                    group.waiters().forEach(waiter -> waiter.onFailure().accept(failure)));
        }
    }
}
