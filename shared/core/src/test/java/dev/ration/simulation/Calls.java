package dev.ration.simulation;

import dev.ration.problem.Outage;
import dev.ration.problem.Problem;
import io.smallrye.mutiny.Uni;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;

/** Sends each call until it has an answer, and sometimes twice at once. */
final class Calls {
    private static final int MOST_TRIES = 1000;

    private final World world;
    private final Auditor auditor;
    private final Supplier<Node> anyNode;

    Calls(World world, Auditor auditor, Supplier<Node> anyNode) {
        this.world = world;
        this.auditor = auditor;
        this.anyNode = anyNode;
    }

    void sometimes(double probability, Runnable action) {
        if (world.chance(probability)) {
            world.after(world.random.nextLong(world.pick(List.of(20L, 3000L))), action);
        }
    }

    <T> void call(String name, Function<Node, Uni<T>> request, Consumer<T> onAnswer) {
        var first = new Once<T>(onAnswer);
        send(name, request, first, 1);
        sometimes(0.3, () -> send(name, request, name.startsWith("reserve") ? first : onAnswer, 1));
    }

    private <T> void send(String name, Function<Node, Uni<T>> request, Consumer<T> onAnswer, int tries) {
        auditor.check(tries <= MOST_TRIES, () -> name + " never gets an answer");
        if (tries > MOST_TRIES) {
            return;
        }
        Node node = anyNode.get();
        var end = new Once<Runnable>(Runnable::run);
        Runnable again = () -> world.after(
                world.random.nextLong(world.pick(List.of(30L, 2000L))), () -> send(name, request, onAnswer, tries + 1));
        world.trace(() -> "> " + name);
        node.onCrash(() -> end.accept(again));
        Uni.createFrom()
                .<T>deferred(() -> request.apply(node))
                .subscribe()
                .with(
                        answer -> end.accept(() -> {
                            world.trace(() -> "< " + name + ": "
                                    + (answer == null
                                            ? "done"
                                            : answer.getClass().getSimpleName()));
                            onAnswer.accept(answer);
                        }),
                        failure -> end.accept(() -> {
                            world.trace(() -> "< " + name + ": " + failure);
                            String code = failure instanceof Problem problem
                                    ? problem.code().keyword()
                                    : "";
                            if (failure instanceof Outage || code.equals("in-progress")) {
                                again.run();
                            } else {
                                auditor.check(
                                        Set.of("holds-open", "cycle", "invalid", "below-descendants", "exceeds-usage")
                                                .contains(code),
                                        () -> name + " failed: " + failure + Arrays.toString(failure.getStackTrace()));
                            }
                        }));
    }

    static final class Once<T> implements Consumer<T> {
        private final Consumer<T> action;
        private boolean done;

        Once(Consumer<T> action) {
            this.action = action;
        }

        @Override
        public void accept(T value) {
            if (!done) {
                done = true;
                action.accept(value);
            }
        }
    }
}
