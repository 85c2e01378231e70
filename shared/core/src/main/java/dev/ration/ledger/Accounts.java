package dev.ration.ledger;

import static java.util.Objects.requireNonNull;

import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.table.Item;
import dev.ration.table.Table;
import io.smallrye.mutiny.Uni;
import java.util.List;
import java.util.Optional;

/** Reads accounts and settles their holds, whether they are one item or spread over lanes. */
public final class Accounts {
    private final Table table;
    private final Time time;
    private final LaneViews views;

    public Accounts(Table table, Time time) {
        this.table = table;
        this.time = time;
        this.views = new LaneViews(table, time);
    }

    /** The account as it is now. For a quiet one that is one read. */
    public Uni<Account> read(AccountKey key) {
        return views.knows(key) ? views.refresh(key) : table.get(key.key()).chain(item -> of(key, item));
    }

    /** The account whose own item has just been read, by a scan for instance. */
    public Uni<Account> of(Item item) {
        return of(requireNonNull(AccountKey.parse(item.key())), item);
    }

    /** As {@link #read}, but a busy account may be a few seconds old. Nothing may be refused on it. */
    Uni<Account> glance(AccountKey key) {
        Account recent = views.recent(key);
        return recent != null ? Steps.just(recent) : read(key);
    }

    /** The account after a write of this process, given the item that the write returned. */
    Uni<Account> after(AccountKey key, Item written) {
        if (written.key().equals(key.key()) && !LaneLayout.hasLanes(written)) {
            return Steps.just(new Account(key, written, List.of()));
        }
        views.note(key, written);
        return glance(key);
    }

    /** Charges an amount and removes the hold. Empty if that had already been done. */
    Uni<Optional<Account>> settle(Hold hold, long charged) {
        return table.update(hold.settling(charged, time.nowMillis()))
                .chain(written -> written.isEmpty()
                        ? Steps.just(Optional.<Account>empty())
                        : after(hold.account(), written.get()).map(Optional::of));
    }

    Uni<Void> retime(Hold hold, long deadlineMillis) {
        return table.update(hold.retiming(deadlineMillis)).replaceWithVoid();
    }

    LaneViews views() {
        return views;
    }

    private Uni<Account> of(AccountKey key, Item item) {
        return LaneLayout.hasLanes(item) ? views.refresh(key) : Steps.just(new Account(key, item, List.of()));
    }
}
