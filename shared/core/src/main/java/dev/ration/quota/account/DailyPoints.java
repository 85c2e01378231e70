package dev.ration.quota.account;

import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.table.Condition;
import dev.ration.table.Item;
import dev.ration.table.Table;
import dev.ration.table.TableKeys;
import dev.ration.table.Update;
import dev.ration.terms.Terms;
import dev.ration.terms.Window;
import dev.ration.value.Amounts;
import io.smallrye.mutiny.Uni;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A level's history: one item for each UTC day on which it changed, with {@code used} and {@code limit} at its end, and
 * its {@code peak}. A level is at its highest at the day's end or just before it falls, so only a fall notes anything.
 */
public record DailyPoints(Table table, long keptMillis) {
    private static final String USED = "used";
    private static final String PEAK = "peak";

    /** On the account, with a day since the epoch after it: the most that it has fallen from on that day. */
    private static final String FELL_FROM = "peak.";

    public static Window day(Item point) {
        long start = TableKeys.dayMillisOf(point.key());
        return new Window(start, start + Time.DAY);
    }

    public static long used(Item point) {
        return point.number(USED);
    }

    /** {@link Amounts#UNLIMITED} if there was none. */
    public static long limit(Item point) {
        return point.number("limit", Amounts.UNLIMITED);
    }

    public static @Nullable Long peak(Item point) {
        return point.has(PEAK) ? point.number(PEAK) : null;
    }

    /** The write that notes a fall, unless the level has fallen from as high before on this day. */
    static Optional<Update> fall(Account account, long from, long nowMillis) {
        Item main = account.main();
        long today = Math.floorDiv(nowMillis, Time.DAY);
        if (!account.key().isLevel() || from <= main.number(FELL_FROM + today)) {
            return Optional.empty();
        }
        Update update = Account.touch(account.key(), nowMillis)
                .set(FELL_FROM + today, from)
                .setIfAbsent(Account.DAY + today, 0)
                .when(Condition.exists())
                .when(Condition.atMost(FELL_FROM + today, from - 1))
                .repeatable();
        main.namesAfter(FELL_FROM).stream()
                .filter(day -> Long.parseLong(day) < today && !account.has(Account.DAY + day))
                .forEach(day -> update.remove(FELL_FROM + day));
        return Optional.of(update);
    }

    /**
     * Files the days that the account has changes for: a day ended at what is used now, less all later changes. Then
     * it takes the days before the last out of the account, oldest first, which keeps that sum right throughout.
     */
    public Uni<Void> file(Terms terms, Account account) {
        List<Long> days = account.items().stream()
                .flatMap(item -> item.namesAfter(Account.DAY).stream())
                .map(Long::valueOf)
                .distinct()
                .sorted()
                .toList();
        long version = account.sum(Account.VERSION);
        return Steps.each(days, day -> {
                    long later = days.stream()
                            .filter(other -> other > day)
                            .mapToLong(other -> account.sum(Account.DAY + other))
                            .sum();
                    long used = Math.max(0, account.used() - later);

                    return table.update(new Update(TableKeys.dailyPoint(
                                    account.key().subject().name(),
                                    account.key().resource(),
                                    day * Time.DAY))
                            .set(USED, used)
                            .set(PEAK, Math.max(used, account.main().number(FELL_FROM + day)))
                            .set("limit", terms.limit() == Amounts.UNLIMITED ? null : terms.limit())
                            .set(Account.VERSION, version)
                            .lapseAfter((day + 1) * Time.DAY + keptMillis)
                            .when(Condition.atMost(Account.VERSION, version))
                            .repeatable());
                })
                .chain(() -> Steps.inTurn(
                        days.subList(0, Math.max(0, days.size() - 1)), day -> forget(account, Account.DAY + day)));
    }

    private Uni<Void> forget(Account account, String day) {
        return Steps.each(
                account.items(),
                item -> item.has(day),
                item -> table.update(new Update(item.key())
                        .remove(day)
                        .when(new Condition.Equal(day, item.number(day)))
                        .repeatable()));
    }
}
