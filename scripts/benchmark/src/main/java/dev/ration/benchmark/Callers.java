package dev.ration.benchmark;

import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;

/** One timed run of callers who each make one call after another, on random keys. It gives {@code CALLS NANOSECONDS}. */
final class Callers {
    private final String[] keys;
    private final int count;
    private final double seconds;
    private volatile boolean over;

    Callers(String[] keys, int count, double seconds) {
        this.keys = keys;
        this.count = count;
        this.seconds = seconds;
    }

    /** {@code name} tells the threads apart in a profile. */
    String onThreads(String name, Predicate<String> call) {
        return time(caller -> new Thread(
                        () -> caller.guarded(() -> {
                            while (!over) {
                                caller.count(call.test(caller.nextKey()));
                            }
                            caller.done.complete(caller.calls);
                        }),
                        name)
                .start());
    }

    <T> String inFlight(Function<String, CompletableFuture<T>> call, Predicate<T> allowed) {
        return time(caller -> caller.guarded(() -> goOn(caller, call, allowed)));
    }

    /** A loop for answers that are there at once, so that the stack does not grow. */
    private <T> void goOn(Caller caller, Function<String, CompletableFuture<T>> call, Predicate<T> allowed) {
        while (!over) {
            CompletableFuture<T> answer = call.apply(caller.nextKey());
            if (!answer.isDone()) {
                var unused = answer.whenComplete((value, failure) -> caller.guarded(() -> {
                    caller.count(allowed.test(answer.join()));
                    goOn(caller, call, allowed);
                }));
                return;
            }
            caller.count(allowed.test(answer.join()));
        }
        caller.done.complete(caller.calls);
    }

    private String time(Consumer<Caller> start) {
        List<Caller> callers = new ArrayList<>();
        long began = System.nanoTime();
        CompletableFuture.delayedExecutor(Math.round(seconds * 1000), TimeUnit.MILLISECONDS, Runnable::run)
                .execute(() -> over = true);
        for (int i = 0; i < count; i++) {
            callers.add(new Caller());
            start.accept(callers.get(i));
        }
        long calls = callers.stream().mapToLong(caller -> caller.done.join()).sum();
        return calls + " " + (System.nanoTime() - began);
    }

    private final class Caller {
        final CompletableFuture<Long> done = new CompletableFuture<>();
        private final SplittableRandom random = new SplittableRandom();
        long calls;

        String nextKey() {
            return keys[random.nextInt(keys.length)];
        }

        void count(boolean allowed) {
            if (!allowed) {
                throw new IllegalStateException("A call was not allowed");
            }
            calls++;
        }

        void guarded(Runnable work) {
            try {
                work.run();
            } catch (RuntimeException e) {
                done.completeExceptionally(e);
            }
        }
    }
}
