package dev.ration.table;

import dev.ration.flow.Ids;
import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.problem.Code;
import dev.ration.problem.Problem;
import io.smallrye.mutiny.Uni;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;

/**
 * Keeps the number of some items at or under a most, however many writers add to them at once.
 *
 * <p>One item counts the places ever {@code taken}, and holds the {@code bound} up to which they may be taken. Items go
 * without telling it, so the bound is only ever too low, and is worked out anew from a count when it is in the way. A
 * writer leaves a claim while it writes, since a count may miss its items.
 */
public record Cap(Table table, Time time, RandomGenerator random, int most) {
    private static final String TAKEN = "taken";
    private static final String BOUND = "bound";
    private static final String CLAIM = "claim.";

    /** The claim of a writer that died is in the way for this long. */
    private static final long CLAIM_MILLIS = Time.MINUTE;

    private static final int TRIES = 16;
    private static final int MOST_CLEARED = 32;

    private record Claim(Key key, String name, int places, Supplier<Uni<Long>> count, Problem full) {}

    /**
     * Runs writes that add up to {@code places} items, or fails with {@code full}.
     *
     * @param count how many items there are, by a read that starts when it is called
     */
    public <T> Uni<T> within(Key key, int places, Supplier<Uni<Long>> count, Problem full, Supplier<Uni<T>> writes) {
        if (places == 0) {
            return writes.get();
        }
        var claim = new Claim(key, CLAIM + places + "." + Ids.draw(random, 6), places, count, full);
        Supplier<Uni<?>> release = () -> Steps.ifPossible(table.update(
                new Update(key).remove(claim.name()).when(Condition.exists()).repeatable()));
        // After an outage a write may yet land, so the claim is left to lapse.
        return take(claim, 1)
                .chain(() -> Steps.deferred(writes::get)
                        .onFailure(Problem.class)
                        .call(release)
                        .call(release));
    }

    private Uni<Void> take(Claim claim, int tries) {
        return table.get(claim.key()).chain(item -> {
            if (item.has(claim.name())) {
                return Steps.done();
            }
            if (tries > TRIES) {
                return Steps.fail(new Problem(
                        Code.IN_PROGRESS, "Other requests may be taking the last places; repeat this one in a moment"));
            }
            return bound(claim, item)
                    .chain(bound -> item.number(TAKEN) + claim.places() > bound
                            ? Steps.nothing()
                            : table.update(taking(claim, item, bound)))
                    .chain(taken -> taken.isPresent()
                            ? Steps.done()
                            : time.pause(20L * tries).chain(() -> take(claim, tries + 1)));
        });
    }

    private Uni<Long> bound(Claim claim, Item item) {
        if (item.number(TAKEN) + claim.places() <= item.number(BOUND)) {
            return Steps.just(item.number(BOUND));
        }
        long claimed = item.read(stored -> stored.namesAfter(CLAIM).stream()
                .filter(name -> !hasLapsed(stored, name))
                .mapToLong(name -> Long.parseLong(name.substring(0, name.indexOf('.'))))
                .sum());
        return claim.count()
                .get()
                .chain(count -> count + claim.places() > most
                        ? Steps.fail(claim.full())
                        : Steps.just(item.number(TAKEN) + most - count - claimed));
    }

    private Update taking(Claim claim, Item item, long bound) {
        Update update = new Update(claim.key())
                .add(TAKEN, claim.places())
                .set(BOUND, bound)
                .set(claim.name(), time.nowMillis())
                .when(Condition.atMost(TAKEN, bound - claim.places()), Condition.absent(claim.name()))
                .repeatable();
        item.namesAfter(CLAIM).stream()
                .filter(name -> hasLapsed(item, name))
                .limit(MOST_CLEARED)
                .forEach(name -> update.remove(CLAIM + name));
        return update;
    }

    private boolean hasLapsed(Item item, String claim) {
        return time.nowMillis() - item.number(CLAIM + claim) > CLAIM_MILLIS;
    }
}
