package dev.ration.simulation;

import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.jobs.Shards;
import dev.ration.quota.Charge;
import dev.ration.quota.Standing.Balance;
import dev.ration.quota.account.Figures;
import dev.ration.quota.fast.Counter;
import dev.ration.quota.fast.CounterState;
import dev.ration.quota.fast.CounterStore;
import dev.ration.terms.Chain;
import dev.ration.terms.Terms;
import dev.ration.terms.subject.Subject;
import io.smallrye.mutiny.Uni;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One process's way to counters in a store that never fails. Redis and its faults have a driver of their own. */
final class MemoryCounters implements CounterStore {
    private final World world;
    private final Time time;
    private final Map<Counter, CounterState> tallies;
    private final Set<Counter> changed;
    private final Map<String, Claimed> claims;
    private final Map<Subject, Long> erasedAt;

    private record Claimed(String content, long untilMillis) {}

    /** What all processes share. */
    static final class Stored {
        private final Map<Counter, CounterState> tallies = new HashMap<>();
        private final Set<Counter> changed = new LinkedHashSet<>();
        private final Map<String, Claimed> claims = new HashMap<>();
        private final Map<Subject, Long> erasedAt = new HashMap<>();
    }

    MemoryCounters(World world, Time time, Stored stored) {
        this.world = world;
        this.time = time;
        this.tallies = stored.tallies;
        this.changed = stored.changed;
        this.claims = stored.claims;
        this.erasedAt = stored.erasedAt;
    }

    @Override
    public Uni<List<Outcome>> charge(List<Charge> charges, Seeder seeder) {
        return Steps.all(
                charges,
                1,
                charge -> charge(charge, seeder)
                        .onFailure()
                        .recoverWithItem(failure -> new Outcome(Status.FAILED, List.of(), failure)));
    }

    @Override
    public Uni<Optional<String>> claimed(Subject subject, Charge.Claim claim, long millis) {
        return now(() -> {
            if (millis > 0 && held(claim).isEmpty()) {
                claims.put(claim.id(), new Claimed(claim.content(), world.nowMillis() + millis));
            }
            return held(claim);
        });
    }

    @Override
    public Uni<Long> correct(Chain chain, long used, Seeder seeder) {
        return Steps.fail(new UnsupportedOperationException("No run corrects a fast resource"));
    }

    @Override
    public Uni<Optional<CounterState>> read(Counter counter) {
        return now(() -> Optional.ofNullable(tallies.get(counter)));
    }

    @Override
    public Uni<CounterState> adopt(Counter counter, CounterState booked, long readAtMillis) {
        var empty = new CounterState(new Figures.Count(0, 0, 0), 0, 0L, 0, 0, booked.endMillis());
        return now(() -> {
            boolean gone = !tallies.containsKey(counter)
                    && isErased(counter.subject())
                    && readAtMillis < erasedAt.get(counter.subject());
            return merge(counter, gone ? empty : booked);
        });
    }

    @Override
    public Uni<Boolean> flushed(Counter counter, CounterState booked) {
        return now(() -> {
            if (tallies.containsKey(counter) && merge(counter, booked).count().equals(booked.count())) {
                changed.remove(counter);
            }
            return tallies.containsKey(counter);
        });
    }

    @Override
    public Uni<Shards<Counter>> changed() {
        return Steps.just(new Shards<>() {
            @Override
            public String name() {
                return "flush";
            }

            @Override
            public int count() {
                return 1;
            }

            @Override
            public Uni<Long> oldestDueMillis(int shard, long untilMillis) {
                return now(() -> changed.isEmpty() ? Time.NEVER : untilMillis);
            }

            @Override
            public Uni<Boolean> visitDue(
                    int shard, long untilMillis, long deadlineMillis, Function<Counter, Uni<Boolean>> visit) {
                return now(() -> List.copyOf(changed))
                        .chain(all -> Steps.all(all, visit))
                        .replaceWith(true);
            }
        });
    }

    @Override
    public Uni<Long> changedCount() {
        return now(() -> (long) changed.size());
    }

    /** No reply is ever lost. */
    @Override
    public Uni<Void> takeBack(long deadlineMillis) {
        return Steps.done();
    }

    @Override
    public Uni<Void> erase(Subject subject, List<Counter> known) {
        return now(() -> {
                    erasedAt.put(subject, world.nowMillis());
                    return Stream.concat(
                                    known.stream(),
                                    changed.stream()
                                            .filter(counter -> counter.subject().equals(subject)))
                            .toList();
                })
                .chain(all -> Steps.each(all, this::forget));
    }

    private Uni<Void> forget(Counter counter) {
        return now(() -> changed.remove(counter))
                .invoke(() -> tallies.remove(counter))
                .replaceWithVoid();
    }

    @Override
    public Uni<Boolean> wasErased(Subject subject) {
        return now(() -> isErased(subject));
    }

    private Optional<String> held(Charge.@Nullable Claim claim) {
        return Optional.ofNullable(claim)
                .map(given -> claims.get(given.id()))
                .filter(found -> world.nowMillis() < found.untilMillis())
                .map(Claimed::content);
    }

    private boolean isErased(Subject subject) {
        return world.nowMillis() - erasedAt.getOrDefault(subject, 0L) < Time.MINUTE;
    }

    private Uni<Outcome> charge(Charge charge, Seeder seeder) {
        List<Terms> missing = charge.parts().stream()
                .map(Charge.Part::terms)
                .filter(terms -> !tallies.containsKey(Counter.of(terms)))
                .toList();
        return missing.isEmpty()
                ? Steps.just(decide(charge))
                : Steps.each(missing, seeder::seed).chain(() -> charge(charge, seeder));
    }

    private Outcome decide(Charge charge) {
        boolean doubted = charge.kind() != Charge.Kind.LOOK
                && !charge.isReread()
                && isErased(charge.parts().get(0).terms().subject());
        Status status = held(charge.claim()).isPresent()
                ? held(charge.claim()).get().equals(charge.claim().content()) ? Status.REPEATED : Status.REUSED
                : doubted
                        ? Status.ERASED
                        : charge.parts().stream().allMatch(part -> fits(charge, part))
                                ? Status.GRANTED
                                : Status.REFUSED;
        if (status == Status.GRANTED && charge.kind() != Charge.Kind.LOOK) {
            Optional.ofNullable(charge.claim())
                    .ifPresent(claim -> claims.put(claim.id(), new Claimed(claim.content(), Time.NEVER)));
            for (Charge.Part part : charge.parts()) {
                Counter counter = Counter.of(part.terms());
                tallies.put(
                        counter,
                        counting(
                                tallies.get(counter),
                                tallies.get(counter).count().amount() + part.amount()));
                changed.add(counter);
            }
        }
        List<Balance> balances = charge.parts().stream()
                .map(part -> tallies.get(Counter.of(part.terms())))
                .map(state -> new Balance(state.used(), 0, state.graceEndsAtMillis()))
                .toList();
        return new Outcome(status, balances, null);
    }

    private boolean fits(Charge charge, Charge.Part part) {
        CounterState state = tallies.get(Counter.of(part.terms()));
        boolean within = state.used() <= part.terms().limit();
        long graceEndsAt =
                within ? 0 : state.graceEndsAtMillis() == 0 && !charge.isGraceKnown() ? 1 : state.graceEndsAtMillis();
        return charge.kind() == Charge.Kind.RECORD
                || state.used() + part.amount() <= part.terms().bound(graceEndsAt, time.nowMillis());
    }

    /** The count is the higher of the two, and all else is that of the later reading of the account. */
    private CounterState merge(Counter counter, CounterState booked) {
        return tallies.merge(
                counter,
                booked,
                (own, unused) -> counting(
                        booked.version() >= own.version() ? booked : own,
                        Math.max(own.count().amount(), booked.count().amount())));
    }

    private static CounterState counting(CounterState state, long amount) {
        return new CounterState(
                new Figures.Count(0, amount, 0),
                state.apart(),
                state.booked(),
                state.graceEndsAtMillis(),
                state.version(),
                state.endMillis());
    }

    private static <T> Uni<T> now(Supplier<T> call) {
        return Uni.createFrom().item(call);
    }
}
