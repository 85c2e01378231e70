package dev.ration.quota.exact.lanes;

import com.github.benmanes.caffeine.cache.Cache;
import dev.ration.flow.Caches;
import dev.ration.flow.Ids;
import dev.ration.flow.Lists;
import dev.ration.flow.SharedRuns;
import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.problem.Outage;
import dev.ration.quota.account.Account;
import dev.ration.quota.account.AccountKey;
import dev.ration.quota.account.Accounts;
import dev.ration.quota.account.BusyAccounts;
import dev.ration.quota.account.Figures;
import dev.ration.quota.account.Hold;
import dev.ration.table.Condition;
import dev.ration.table.Item;
import dev.ration.table.Key;
import dev.ration.table.Table;
import dev.ration.table.Update;
import dev.ration.terms.Terms;
import dev.ration.terms.subject.Profile;
import io.smallrye.mutiny.Uni;
import java.util.List;
import java.util.Optional;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;

/** Spreads a busy account's holds over lanes, by the scheme that {@link LaneLayout} describes, and folds them back. */
public final class Lanes {

    private static final int HOLDS_WORTH_TIMING = 4;

    private final Table table;
    private final Accounts accounts;
    private final LaneShape shape;
    private final long keptMillis;
    private final Time time;
    private final RandomGenerator random;
    private final SharedRuns<AccountKey, Account> rebalances = new SharedRuns<>();
    private final Cache<AccountKey, Sample> samples = Caches.ofSize(1000);

    /** Where a hold can go: a lane, or with an empty name the account's own item. */
    public record Way(String lane, Condition condition) {}

    private record Sample(long version, long atMillis) {}

    /** @param keptMillis how long a folded lane stays */
    public Lanes(Table table, Accounts accounts, LaneShape shape, long keptMillis, Time time, RandomGenerator random) {
        this.table = table;
        this.accounts = accounts;
        this.shape = shape;
        this.keptMillis = keptMillis;
        this.time = time;
        this.random = random;
    }

    /** Whether the account's own item can take one more hold by itself. */
    public boolean areNeedless(Account account) {
        return !account.isBusy() && account.main().number(Account.HOLDS) < shape.holdsOnMain();
    }

    /** The same, as a condition. */
    public Condition areNeedless() {
        return Condition.all(
                Condition.atMost(Account.HOLDS, shape.holdsOnMain() - 1), Condition.absent(BusyAccounts.SERIES));
    }

    /** An account with fewer holds open than this is never spread. */
    public int fewHolds() {
        return Math.min(HOLDS_WORTH_TIMING, shape.holdsInLane());
    }

    /** Empty when the hold has no place in this epoch, though the account as a whole has room. */
    public Optional<Way> wayFor(Terms terms, Hold hold, boolean bounded, Account account) {
        if (!account.isBusy()) {
            return Optional.empty();
        }
        LaneLayout layout = LaneLayout.read(account.main());
        long amount = hold.isClaim() ? hold.amount() : hold.growth();
        if (hold.isClaim()) {
            // Every claim is made on the account's own item, and the lanes' shares only rise, so an old sum is safe.
            long elsewhere = account.freeable() - account.main().number(Account.OWN);
            return onMain(account, Condition.atLeast(Account.OWN, -amount - elsewhere), shape.holdsOnMain());
        }
        boolean unchecked = hold.growth() == 0 || (layout.isClosed() && !bounded);
        boolean sealed = account.lanes().stream().anyMatch(lane -> lane.number(BusyAccounts.EPOCH) != layout.epoch());
        // A flush may have used up headroom that the slices were lent from.
        boolean overdrawn = bounded && !unchecked && Figures.total(account.main()) > layout.capOnMain();
        if (sealed
                || overdrawn
                || (!unchecked && (layout.isClosed() || layout.lentUnder() > account.bound(terms, time.nowMillis())))) {
            return Optional.empty();
        }
        int most = shape.holdsInLane(layout.lanes());
        int first = random.nextInt(layout.lanes());
        List<Integer> open = IntStream.range(0, layout.lanes())
                .filter(i -> account.lanes().get(i).number(Account.HOLDS) < most)
                .boxed()
                .toList();
        List<Integer> roomy = Lists.filter(
                open,
                i -> unchecked
                        || Figures.total(account.lanes().get(i)) + amount
                                <= layout.cap(i, account.lanes().get(i)));
        if (!roomy.isEmpty()) {
            int i = roomy.get(first % roomy.size());
            Condition room = unchecked
                    ? Condition.ALWAYS
                    : Figures.totalAtMost(layout.cap(i, account.lanes().get(i)) - amount);
            return Optional.of(new Way(
                    BusyAccounts.laneName(layout.series(), i),
                    Condition.all(room, inEpoch(account), Condition.atMost(Account.HOLDS, most - 1))));
        }
        // A quarter of the account's own item is kept for frees, which can go nowhere else.
        return unchecked || open.isEmpty() || Figures.total(account.main()) + amount > layout.capOnMain()
                ? Optional.empty()
                : onMain(account, Figures.totalAtMost(layout.capOnMain() - amount), shape.holdsOnMain() * 3 / 4);
    }

    /** For an account with {@link #fewHolds} or more. It gets lanes if it has many holds open, or is written to very often. */
    public Uni<Void> spreadIfLoaded(Terms terms, Hold hold, Account account) {
        boolean loaded = !account.isBusy()
                && (account.main().number(Account.HOLDS) >= shape.holdsInLane() || isWrittenOften(account));
        return loaded ? Steps.ifPossible(rebalance(terms, hold, account)) : Steps.done();
    }

    /** Begins the next epoch, with a place for this hold. Whoever else is doing the same does no harm. */
    public Uni<Account> rebalance(Terms terms, Hold hold, Account account) {
        Account known = accounts.busy().recent(account.key());
        if (known != null && epoch(known) > epoch(account)) {
            return Steps.just(known);
        }
        if (account.sum(Account.HOLDS) >= (long) shape.mostLanes() * shape.holdsInLane(shape.mostLanes())) {
            return Steps.fail(Outage.busy("The account has as many holds open as it can take"));
        }
        return rebalances.join(
                account.key(),
                () -> series(account)
                        .chain(series -> series.isEmpty()
                                ? accounts.read(account.key())
                                : beginEpoch(terms, hold, account, series.get())));
    }

    /** Everyone who spreads an account agrees on its lanes' names first, so that a lost race leaves none behind. */
    private Uni<Optional<String>> series(Account account) {
        if (account.isBusy()) {
            return Steps.just(Optional.of(LaneLayout.read(account.main()).series()));
        }
        Update proposal = new Update(account.key().key())
                .setIfAbsent(LaneLayout.PROPOSED, Ids.draw(random, 12))
                .when(Condition.exists(), inEpoch(account));
        return table.update(proposal.repeatable()).map(written -> written.map(main -> main.text(LaneLayout.PROPOSED)));
    }

    private Uni<Account> beginEpoch(Terms terms, Hold hold, Account account, String series) {
        long startedAt = time.nowMillis();
        return seal(
                        account,
                        series,
                        shape.lanesFor(
                                account.sum(Account.HOLDS), account.lanes().size()))
                .chain(lanes -> {
                    long amount = hold.growth();
                    var layout = LaneLayout.plan(
                            series,
                            epoch(account) + 1,
                            account.main(),
                            lanes,
                            account.bound(terms, time.nowMillis()),
                            amount,
                            shape,
                            startedAt);
                    Condition covered = layout.isClosed() ? Condition.ALWAYS : Figures.totalAtMost(layout.capOnMain());
                    Update begun = layout.write(Account.touch(account.key(), time.nowMillis()))
                            .when(Condition.exists(), inEpoch(account), covered);
                    return table.update(begun.repeatable())
                            .chain(written -> written.isPresent()
                                    ? Steps.just(accounts.busy()
                                            .store(new Account(account.key(), written.get(), lanes), startedAt))
                                    : accounts.read(account.key()));
                });
    }

    /** Stops every hold that rests on an earlier look at the account, and gives the account as it then is. */
    public Uni<Account> seal(Account account) {
        return !account.isBusy() ? Steps.just(account) : sealAll(account).chain(() -> accounts.read(account.key()));
    }

    /** Makes an account one item again, once its lanes are empty and have needed no new slices for a while. */
    public Uni<Account> foldIfIdle(Account account) {
        if (account.isQuiet() && account.main().has(LaneLayout.PROPOSED)) {
            return withdraw(account);
        }
        if (!account.isBusy()
                || holds(account.lanes()) > 0
                || time.nowMillis() - LaneLayout.read(account.main()).sinceMillis() < shape.idleMillis()) {
            return Steps.just(account);
        }
        return sealAll(account)
                .chain(lanes -> holds(lanes) > 0
                        ? Steps.done()
                        : table.update(folding(account, lanes))
                                .chain(folded -> folded.isPresent() ? retire(lanes) : Steps.done()))
                .chain(() -> accounts.read(account.key()));
    }

    /** Clears away the empty lanes of a spread that lost every race, and that the load no longer calls for. */
    private Uni<Account> withdraw(Account account) {
        List<Item> lanes = IntStream.range(0, shape.lanesFor(shape.holdsOnMain(), 0))
                .mapToObj(i -> Item.missing(
                        account.key().item(BusyAccounts.laneName(account.main().text(LaneLayout.PROPOSED), i))))
                .toList();
        return table.update(folding(account, List.of()))
                .chain(folded -> folded.isPresent() ? delete(lanes) : Steps.done())
                .chain(() -> accounts.read(account.key()));
    }

    private Update folding(Account account, List<Item> lanes) {
        return Figures.folding(LaneLayout.remove(Account.touch(account.key(), time.nowMillis()), account.main()), lanes)
                .set(BusyAccounts.EPOCH, epoch(account) + 1)
                .when(Condition.exists())
                .when(inEpoch(account))
                .repeatable();
    }

    private Uni<List<Item>> sealAll(Account account) {
        return seal(
                account,
                LaneLayout.read(account.main()).series(),
                account.lanes().size());
    }

    private Uni<List<Item>> seal(Account account, String series, int count) {
        long next = epoch(account) + 1;
        return Steps.all(Lists.upTo(count), i -> {
            Key key = account.key().item(BusyAccounts.laneName(series, i));
            Update sealed = Figures.sealing(new Update(key).set(BusyAccounts.EPOCH, next))
                    .add(Account.VERSION, 1)
                    .when(
                            Condition.atMost(BusyAccounts.EPOCH, next - 1),
                            i < account.lanes().size() ? Condition.exists() : Condition.ALWAYS);
            return table.updateOrGet(sealed.repeatable());
        });
    }

    private boolean isWrittenOften(Account account) {
        var now = new Sample(account.main().number(Account.VERSION), time.nowMillis());
        Sample before = samples.get(account.key(), unused -> now);
        long millis = now.atMillis - before.atMillis;
        if (millis >= 0 && millis < Time.SECOND) {
            return false;
        }
        samples.put(account.key(), now);
        return millis > 0 && (now.version - before.version) * Time.SECOND >= shape.busyWritesASecond() * millis;
    }

    private static Optional<Way> onMain(Account account, Condition room, int most) {
        Condition unmoved = Condition.is(Profile.GENERATION, account.generation());
        return account.main().number(Account.HOLDS) >= most
                ? Optional.empty()
                : Optional.of(new Way(
                        "", Condition.all(room, unmoved, inEpoch(account), Condition.atMost(Account.HOLDS, most - 1))));
    }

    /**
     * A folded lane stays for some days, sealed. Were it gone, a late copy of the write that made it would make it
     * again, open to holds that no account counts.
     */
    private Uni<Void> retire(List<Item> lanes) {
        return Steps.each(
                lanes,
                lane -> table.update(new Update(lane.key())
                        .lapseAfter(time.nowMillis() + keptMillis)
                        .when(Condition.exists())
                        .repeatable()));
    }

    private Uni<Void> delete(List<Item> lanes) {
        return Steps.each(lanes, lane -> table.delete(lane.key()));
    }

    private static long holds(List<Item> lanes) {
        return lanes.stream().mapToLong(lane -> lane.number(Account.HOLDS)).sum();
    }

    private static long epoch(Account account) {
        return account.main().number(BusyAccounts.EPOCH);
    }

    private static Condition inEpoch(Account account) {
        return Condition.is(BusyAccounts.EPOCH, epoch(account));
    }
}
