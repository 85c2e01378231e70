package dev.ration.quota.exact;

import static java.util.Objects.requireNonNull;

import dev.ration.flow.Lists;
import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.quota.account.Account;
import dev.ration.quota.account.Accounts;
import dev.ration.quota.account.Hold;
import dev.ration.quota.exact.Reservation.Status;
import dev.ration.table.Condition;
import dev.ration.table.Item;
import dev.ration.table.Schema;
import dev.ration.table.Table;
import dev.ration.table.Update;
import dev.ration.value.Names;
import dev.ration.value.Texts;
import io.smallrye.mutiny.Uni;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Decides a reservation by conditional writes, and carries its fate to its holds. Anyone may do either, any number of
 * times. So a failed condition proves nothing about who won, and each write answers with the record as it then stands.
 */
record Reservations(Table table, Accounts accounts, Time time, Names resources) {
    /**
     * A half-settled commit whose record was gone would read as an orphan, so records outlast any outage, and with two
     * hours to spare the 7 days for which an event can be sent again.
     */
    static final long KEPT_MILLIS = 7 * Time.DAY + 2 * Time.HOUR;

    private static final String FENCE = "fence.";
    private static final String CLOSED = "closed";
    private static final String BARRED_UNTIL = "barredUntil";
    private static final Condition HELD = Condition.is(Reservation.STATUS, Texts.keyword(Status.HELD));

    /** It finds, commits, releases and extends only reservations of these resources. */
    Reservations within(Names only) {
        return new Reservations(table, accounts, time, only);
    }

    static boolean isFenced(Item record, String token) {
        return record.has(FENCE + token);
    }

    static boolean isClosed(Item record) {
        return record.has(CLOSED);
    }

    boolean isBarred(Item record) {
        return record.number(BARRED_UNTIL) > time.nowMillis();
    }

    Uni<Item> get(String hash) {
        return table.get(Reservation.key(hash))
                .map(record -> resources.includesAll()
                                || Reservation.read(record)
                                        .filter(found -> found.isWithin(resources))
                                        .isPresent()
                        ? record
                        : Item.missing(record.key()));
    }

    /** The record of each hold, by hash. */
    Uni<Map<String, Item>> of(List<Hold> holds) {
        List<String> hashes = holds.stream().map(Hold::hash).distinct().toList();
        return table.getAll(hashes, Reservation::key)
                .map(records ->
                        IntStream.range(0, hashes.size()).boxed().collect(Collectors.toMap(hashes::get, records::get)));
    }

    /** Makes an attempt the one that counts. A forced one may take over from any that was not committed. */
    Uni<Item> decide(Reservation reservation, boolean forced) {
        Condition undecided = forced
                ? Condition.all(
                        Condition.not(Condition.is(Reservation.STATUS, Texts.keyword(Status.COMMITTED))),
                        Condition.is(Reservation.GROWTHS, reservation.growths()))
                : Condition.absent(Reservation.STATUS);
        return write(reservation
                .writing()
                .lapseAfter(Math.max(time.nowMillis(), reservation.deadlineMillis()) + KEPT_MILLIS)
                .when(
                        undecided,
                        Condition.absent(FENCE + reservation.token()),
                        Condition.absent(CLOSED),
                        Condition.atMost(BARRED_UNTIL, time.nowMillis())));
    }

    /** Makes the holds of a growth count, if the reservation is alive and has not grown since it was read. */
    Uni<Item> grow(Reservation grown, String token) {
        return write(grown.writingAmounts()
                .when(HELD)
                .when(live())
                .when(Condition.is(Reservation.GROWTHS, grown.growths() - 1))
                .when(Condition.absent(FENCE + token)));
    }

    /** Makes one hold of the old and the new on each account. Nothing may be settled, or grow again, before that. */
    Uni<Void> finishGrowth(Reservation grown) {
        if (grown.replaced().isEmpty()) {
            return Steps.done();
        }
        return Steps.each(
                        grown.replaced(),
                        old -> accounts.replace(
                                old,
                                grown.holds().stream()
                                        .filter(hold -> hold.account().equals(old.account())
                                                && hold.slot().equals(old.slot()))
                                        .findAny()
                                        .orElse(null)))
                .chain(() -> table.update(new Update(Reservation.key(grown.hash()))
                        .remove(Reservation.REPLACED)
                        .when(new Condition.Equal(Reservation.GROWTHS, grown.growths()))
                        .repeatable()))
                .replaceWithVoid();
    }

    /** Makes sure that an attempt can never win, unless it already has. Only then may its holds be dropped. */
    Uni<Item> fence(String hash, String token) {
        return write(marking(hash, FENCE + token).when(Condition.not(Condition.is(Reservation.TOKEN, token))));
    }

    /** Makes sure that no attempt at all can win, unless one already has. */
    Uni<Item> close(String hash) {
        return write(marking(hash, CLOSED).when(Condition.absent(Reservation.STATUS)));
    }

    /** As {@link #close}, for a while. */
    Uni<Item> bar(String hash, long millis) {
        long now = time.nowMillis();
        return write(marking(hash, BARRED_UNTIL)
                .set(BARRED_UNTIL, now + millis)
                .when(Condition.absent(Reservation.STATUS), Condition.atMost(BARRED_UNTIL, now)));
    }

    /** Lands only on a live reservation that holds at least these amounts. */
    Uni<Item> commit(String hash, Map<String, Long> amounts) {
        return writeOwn(hash, () -> {
            Update update = ending(hash, Status.COMMITTED).when(live());
            amounts.forEach((resource, amount) -> update.set(Reservation.CHARGE + resource, amount)
                    .when(new Condition.AtLeast(Reservation.AMOUNT + resource, amount)));
            return update;
        });
    }

    Uni<Item> release(String hash) {
        return writeOwn(hash, () -> ending(hash, Status.RELEASED).when(live()));
    }

    Uni<Item> expire(String hash) {
        long now = time.nowMillis();
        return write(ending(hash, Status.EXPIRED)
                .lapseAfter(now + KEPT_MILLIS)
                .when(Condition.atMost(Reservation.DEADLINE, now)));
    }

    Uni<Item> extend(String hash, long deadlineMillis) {
        return writeOwn(
                hash,
                () -> new Update(Reservation.key(hash))
                        .set(Reservation.DEADLINE, deadlineMillis)
                        .lapseAfter(deadlineMillis + KEPT_MILLIS)
                        .when(HELD)
                        .when(live()));
    }

    /** Settles the holds of a reservation that has ended, and gives the accounts that this call changed. */
    Uni<List<Account>> settle(Reservation ended) {
        if (!ended.replaced().isEmpty()) {
            return finishGrowth(ended).chain(() -> settleHolds(ended));
        }
        return settleHolds(ended);
    }

    /** Settles those of the holds whose reservations have ended, and says whether there were any. */
    Uni<Boolean> settleEnded(List<Hold> holds) {
        return of(holds)
                .map(records -> holds.stream()
                        .flatMap(hold -> Stream.ofNullable(records.get(hold.hash()))
                                .filter(record -> Reservation.names(record, hold.token()))
                                .flatMap(record -> Reservation.read(record).stream()))
                        .filter(reservation -> reservation.status() != Status.HELD)
                        .toList())
                .chain(ended -> Steps.each(ended, this::settle).replaceWith(!ended.isEmpty()));
    }

    private Uni<List<Account>> settleHolds(Reservation ended) {
        return Steps.found(ended.holds(), hold -> accounts.settle(hold, ended.charge(hold)));
    }

    /** Only for holds whose attempt can never win. */
    Uni<Void> drop(List<Hold> holds) {
        return Steps.each(holds, hold -> accounts.settle(hold, 0));
    }

    /** Settles, expires or drops each hold as its record says. One whose reservation is alive stays. */
    Uni<Void> resolve(List<Hold> holds) {
        return holds.isEmpty()
                ? Steps.done()
                : of(holds)
                        .chain(records ->
                                Steps.each(holds, hold -> resolve(hold, requireNonNull(records.get(hold.hash())))));
    }

    /** The holds that no reservation vouches for yet, and that may therefore be taken back in a moment. */
    Uni<List<Hold>> unconfirmed(List<Hold> holds) {
        return of(holds)
                .map(records -> Lists.filter(
                        holds, hold -> !Reservation.names(requireNonNull(records.get(hold.hash())), hold.token())));
    }

    Uni<Void> resolve(Hold hold, Item record) {
        Reservation reservation = Reservation.read(record)
                .filter(found -> Reservation.names(record, hold.token()))
                .orElse(null);
        if (reservation == null) {
            return isFenced(record, hold.token())
                    ? drop(List.of(hold))
                    : fence(hold.hash(), hold.token()).chain(fenced -> resolve(hold, fenced));
        }
        if (reservation.status() != Status.HELD) {
            return settle(reservation).replaceWithVoid();
        }
        if (reservation.statusAt(time.nowMillis()) == Status.EXPIRED) {
            return expire(hold.hash()).chain(expired -> resolve(hold, expired));
        }
        if (!reservation.replaced().isEmpty()) {
            return finishGrowth(reservation);
        }
        // An extend moves the reservation's deadline first, and may not have got this far.
        return hold.deadlineMillis() == reservation.deadlineMillis()
                ? Steps.done()
                : accounts.retime(hold, reservation.deadlineMillis());
    }

    private Condition live() {
        return Condition.atLeast(Reservation.DEADLINE, time.nowMillis() + 1);
    }

    private static Update ending(String hash, Status end) {
        return new Update(Reservation.key(hash))
                .set(Reservation.STATUS, Texts.keyword(end))
                .when(HELD);
    }

    private Update marking(String hash, String mark) {
        return new Update(Reservation.key(hash))
                .set(mark, true)
                .setIfAbsent(Schema.TTL, (time.nowMillis() + KEPT_MILLIS) / Time.SECOND);
    }

    /** The write's own condition can tell whose a reservation of one resource is. One of several has to be read. */
    private Uni<Item> writeOwn(String hash, Supplier<Update> update) {
        if (resources.includesAll()) {
            return write(update.get());
        }
        Condition own = resources.patterns().stream()
                .map(name -> name.endsWith(Names.STAR)
                        ? Condition.startsWith(Reservation.RESOURCES, name.substring(0, name.length() - 1))
                        : Condition.is(Reservation.RESOURCES, name))
                .reduce(Condition::any)
                .orElse(Condition.missing());
        return table.update(update.get()
                        .when(Condition.present(Reservation.AMOUNT))
                        .when(own)
                        .repeatable())
                .chain(written -> written.isPresent()
                        ? Steps.just(written.get())
                        : get(hash)
                                .chain(record -> !record.exists() || record.has(Reservation.AMOUNT)
                                        ? Steps.just(record)
                                        : write(update.get())));
    }

    private Uni<Item> write(Update update) {
        return table.updateOrGet(update.repeatable());
    }
}
