package dev.ration.quota.exact;

import static java.util.Objects.requireNonNull;

import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.quota.account.Account;
import dev.ration.quota.account.AccountKey;
import dev.ration.quota.account.Accounts;
import dev.ration.quota.account.Hold;
import dev.ration.table.Table;
import dev.ration.table.TableKeys;
import dev.ration.terms.subject.Subject;
import dev.ration.value.Names;
import io.smallrye.mutiny.Uni;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;

/** Finds the holds that are open on a subject's accounts. */
public record OpenHolds(Table table, Accounts accounts, Reservations reservations, Time time) {
    /** Up to {@code limit} live reservations of the subject and its descendants, those that expire first. */
    public Uni<List<Reservation>> reservations(Subject subject, Names resources, int limit) {
        return live(subject).chain(holds -> {
            Set<String> seen = new HashSet<>();
            List<Hold> first = holds.stream()
                    .filter(hold -> resources.includes(hold.account().resource()))
                    .sorted(Comparator.comparingLong(Hold::deadlineMillis))
                    .filter(hold -> seen.add(hold.hash()))
                    .limit(limit)
                    .toList();
            return reservations
                    .of(first)
                    .map(records -> first.stream()
                            .flatMap(hold -> Reservation.read(requireNonNull(records.get(hold.hash()))).stream())
                            .filter(reservation -> reservation.isWithin(resources))
                            .filter(reservation -> reservation.statusAt(time.nowMillis()) == Reservation.Status.HELD)
                            .toList());
        });
    }

    /** Releases every reservation that has a hold on the subject, and finishes every other change to it. */
    public Uni<Void> releaseAll(Subject subject) {
        return forEachAccount(
                subject,
                account -> Steps.each(
                        account.holds(),
                        hold -> reservations.release(hold.hash()).chain(record -> reservations.resolve(hold, record))));
    }

    /** Deletes the subject's accounts, their lanes and their history. */
    public Uni<Void> eraseAccounts(Subject subject) {
        return forEachAccount(subject, accounts::delete)
                .chain(() -> table.deleteAll(TableKeys.accounts(subject.name())));
    }

    /** The holds of reservations that are not overdue. */
    Uni<List<Hold>> live(Subject subject) {
        long now = time.nowMillis();
        return accounts.recent(subject)
                .map(found -> found.stream()
                        .flatMap(account -> account.holds().stream())
                        .filter(hold -> !hold.is(Hold.Trait.DECIDED) && !hold.isOverdue(now))
                        .toList());
    }

    private Uni<Void> forEachAccount(Subject subject, Function<Account, Uni<?>> visit) {
        return table.forEach(
                TableKeys.accounts(subject.name()),
                item -> AccountKey.parse(item.key()) == null
                        ? Steps.done()
                        : accounts.of(item).call(visit));
    }
}
