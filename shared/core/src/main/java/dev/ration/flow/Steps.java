package dev.ration.flow;

import static java.util.Objects.requireNonNull;

import dev.ration.problem.Outage;
import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.Uni;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** The few shapes of asynchronous control flow that the protocols are written in. */
public final class Steps {
    private static final int WIDTH = 32;

    private Steps() {}

    public static <T> Uni<T> just(T value) {
        return Uni.createFrom().item(value);
    }

    public static Uni<Void> done() {
        return Uni.createFrom().voidItem();
    }

    public static <T> Uni<Optional<T>> nothing() {
        return just(Optional.empty());
    }

    public static <T> Uni<T> fail(Throwable failure) {
        return Uni.createFrom().failure(failure);
    }

    /** Makes the step anew for each subscriber. What making it throws is its failure. */
    public static <T> Uni<T> deferred(Supplier<Uni<? extends T>> step) {
        return Uni.createFrom().deferred(step);
    }

    /** Runs a step for each input, a bounded number at a time, and gives the results in input order. */
    public static <A, B> Uni<List<B>> all(List<A> inputs, Function<A, Uni<B>> step) {
        return all(inputs, WIDTH, step);
    }

    /** After a failure no further step starts, but those under way finish: none is abandoned between two writes. */
    public static <A, B> Uni<List<B>> all(List<A> inputs, int width, Function<A, Uni<B>> step) {
        if (inputs.size() == 1) {
            return Uni.createFrom().<B>deferred(() -> step.apply(inputs.get(0))).map(Collections::singletonList);
        }
        return inputs.isEmpty()
                ? just(List.of())
                : Uni.createFrom().emitter(caller -> new ManySteps<>(inputs, width, step, caller).start());
    }

    /** The results of the steps that have one. */
    public static <A, B> Uni<List<B>> found(List<A> inputs, Function<A, Uni<Optional<B>>> step) {
        return found(inputs, WIDTH, step);
    }

    public static <A, B> Uni<List<B>> found(List<A> inputs, int width, Function<A, Uni<Optional<B>>> step) {
        return all(inputs, width, step)
                .map(all -> all.stream().flatMap(Optional::stream).toList());
    }

    public static <A> Uni<Void> each(List<A> inputs, Function<A, Uni<?>> step) {
        return all(inputs, input -> step.apply(input).replaceWithVoid()).replaceWithVoid();
    }

    /** For those of the inputs that need it. */
    public static <A> Uni<Void> each(List<A> inputs, Predicate<A> needs, Function<A, Uni<?>> step) {
        List<A> needing = Lists.filter(inputs, needs);
        return needing.isEmpty() ? done() : each(needing, step);
    }

    public static <A> Uni<Void> inTurn(List<A> inputs, Function<A, Uni<?>> step) {
        return all(inputs, 1, input -> step.apply(input).replaceWithVoid()).replaceWithVoid();
    }

    /** Repeats a step for as long as it answers true, in constant memory. */
    public static Uni<Void> repeat(Supplier<Uni<Boolean>> step) {
        return Multi.createBy()
                .repeating()
                .uni(step::get)
                .whilst(again -> again)
                .collect()
                .last()
                .replaceWithVoid();
    }

    /** Takes a step, and takes it again from its own result for as long as that calls for more. Gives the last result. */
    public static <S> Uni<S> repeat(S first, Function<S, Uni<S>> step, Predicate<S> more) {
        return deferred(() -> {
            var state = new AtomicReference<>(first);
            return repeat(() -> step.apply(requireNonNull(state.get()))
                            .invoke(state::set)
                            .map(more::test))
                    .replaceWith(state::get);
        });
    }

    /** For work that the sweeper finishes anyway if a store fails now. */
    public static Uni<Void> ifPossible(Uni<?> step) {
        return step.replaceWithVoid().onFailure(Outage.class).recoverWithNull();
    }

    /** Waits on work that others share, so that giving up never cancels it for them. */
    public static <T> Uni<T> join(CompletableFuture<T> shared) {
        return Uni.createFrom().completionStage(shared::copy);
    }
}
