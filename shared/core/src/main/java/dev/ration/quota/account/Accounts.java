package dev.ration.quota.account;

import static java.util.Objects.requireNonNull;

import dev.ration.flow.Lists;
import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.table.Item;
import dev.ration.table.Key;
import dev.ration.table.Page;
import dev.ration.table.Range;
import dev.ration.table.Table;
import dev.ration.table.TableKeys;
import dev.ration.terms.Chain;
import dev.ration.terms.subject.Subject;
import io.smallrye.mutiny.Uni;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reads accounts and settles their holds, whether they are one item or spread over lanes. */
public final class Accounts {
    /** A week of hours, and some. */
    private static final int RECENT_WINDOWS = 200;

    private final Table table;
    private final Time time;
    private final BusyAccounts busy;
    private volatile Unflushed unflushed = chains -> Steps.done();

    public Accounts(Table table, Time time) {
        this.table = table;
        this.time = time;
        this.busy = new BusyAccounts(table, time);
    }

    /** The counters are built on the accounts, so they join them afterwards, during start-up. */
    public void join(Unflushed counters) {
        unflushed = counters;
    }

    /** Brings in what Redis still holds of these accounts from when their resource was fast. */
    public Uni<Void> bringIn(List<Chain> chains) {
        return Lists.any(chains, Chain::isChangingOver) ? unflushed.bringIn(chains) : Steps.done();
    }

    /** The account as it is now. For a quiet one that is one read. */
    public Uni<Account> read(AccountKey key) {
        return busy.knows(key) ? busy.refresh(key) : table.get(key.key()).chain(item -> of(key, item));
    }

    /** The account whose own item has just been read, by a scan for instance. */
    public Uni<Account> of(Item item) {
        return of(requireNonNull(AccountKey.parse(item.key())), item);
    }

    /**
     * A subject's level and newest windows of each resource that it has used, however the resource is defined now. The
     * work follows those resources: older windows and history are skipped.
     */
    public Uni<List<Account>> recent(Subject subject) {
        return Steps.deferred(() -> {
            Map<Key, Item> found = new LinkedHashMap<>();
            var rest = new AtomicReference<>(TableKeys.accounts(subject.name()));
            return Steps.repeat(() -> gather(subject, rest, found))
                    .chain(() -> Steps.all(
                            Lists.filter(found.values(), item -> AccountKey.parse(item.key()) != null), this::of));
        });
    }

    /** As {@link #read}, but a busy account may be a few seconds old. Nothing may be refused on it. */
    public Uni<Account> glance(AccountKey key) {
        Account recent = busy.recent(key);
        return recent != null ? Steps.just(recent) : read(key);
    }

    /** The account after a write of this process, given the item that the write returned. */
    public Uni<Account> after(AccountKey key, Item written) {
        if (written.key().equals(key.key()) && !BusyAccounts.hasLanes(written)) {
            return Steps.just(new Account(key, written, List.of()));
        }
        busy.note(key, written);
        return glance(key);
    }

    /** Charges an amount and removes the hold. Empty if that had already been done. */
    public Uni<Optional<Account>> settle(Hold hold, long charged) {
        return table.update(hold.settling(charged, time.nowMillis()))
                .chain(written -> written.isEmpty()
                        ? Steps.nothing()
                        : after(hold.account(), written.get())
                                .call(account -> hold.isRefund() ? EarlierUsage.follow(table, account) : Steps.done())
                                .call(account -> hold.usage(charged) >= 0 || hold.is(Hold.Trait.CARRIED)
                                        ? Steps.done()
                                        : noteFall(account, account.used() - charged))
                                .map(Optional::of));
    }

    /** Keeps the day's peak of a level that falls from this much. */
    public Uni<Void> noteFall(Account account, long from) {
        return DailyPoints.fall(account, from, time.nowMillis())
                .map(update -> Steps.ifPossible(table.update(update)
                        .invoke(written -> written.ifPresent(item -> busy.note(account.key(), item)))))
                .orElse(Steps.done());
    }

    public Uni<Void> retime(Hold hold, long deadlineMillis) {
        return table.update(hold.retiming(deadlineMillis, time.nowMillis())).replaceWithVoid();
    }

    /** Does one half of a growth: {@code old} becomes the hold that has grown, or leaves it its room. */
    public Uni<Void> replace(Hold old, @Nullable Hold grown) {
        return table.update(old.givingWay(grown, time.nowMillis()))
                .invoke(written -> written.ifPresent(item -> busy.note(old.account(), item)))
                .replaceWithVoid();
    }

    /** Deletes an account and its lanes. */
    public Uni<Void> delete(Account account) {
        return table.delete(account.key().key())
                .chain(() -> Steps.each(account.lanes(), lane -> table.delete(lane.key())))
                .invoke(() -> busy.forget(account.key()));
    }

    public BusyAccounts busy() {
        return busy;
    }

    /** Reads one page. If it ends among the windows or the history of a resource, the next one starts after them. */
    private Uni<Boolean> gather(Subject subject, AtomicReference<Range> rest, Map<Key, Item> found) {
        Range range = requireNonNull(rest.get());
        Consumer<Page> keep = page -> page.items().forEach(item -> found.put(item.key(), item));
        return table.query(range, null, RECENT_WINDOWS).invoke(keep).chain(page -> {
            Item last = page.last();
            if (last == null) {
                return Steps.just(false);
            }
            rest.set(TableKeys.accountsAfterAllLike(last.key()));
            AccountKey account = AccountKey.parse(last.key());
            return account == null
                    ? Steps.just(true)
                    : table.query(
                                    TableKeys.accounts(subject.name(), account.resource())
                                            .reversed(),
                                    null,
                                    RECENT_WINDOWS)
                            .invoke(keep)
                            .replaceWith(true);
        });
    }

    private Uni<Account> of(AccountKey key, Item item) {
        return BusyAccounts.hasLanes(item) ? busy.refresh(key) : Steps.just(new Account(key, item, List.of()));
    }
}
