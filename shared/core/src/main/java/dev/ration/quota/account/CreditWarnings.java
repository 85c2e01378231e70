package dev.ration.quota.account;

import dev.ration.flow.Steps;
import dev.ration.flow.Time;
import dev.ration.notify.Notification;
import dev.ration.notify.Notifications;
import dev.ration.table.Condition;
import dev.ration.table.Item;
import dev.ration.table.Table;
import dev.ration.table.TableKeys;
import dev.ration.table.Update;
import dev.ration.terms.Terms;
import io.smallrye.mutiny.Uni;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Tells a subject, once for each top-up, that its credits for a resource are low, and that they are spent. What has been
 * told is noted on the credits' accounts, so it outlasts windows, and the newest one's note counts. A notification's id
 * comes from that credit and is stored before the note, so a race makes each once and a crash loses none.
 */
record CreditWarnings(Table table, CreditBalances credits, Notifications notifications, Time time) {
    private static final int LOW_PERCENT = 20;
    private static final List<Notification.Type> STAGES =
            List.of(Notification.Type.CREDIT_LOW, Notification.Type.CREDIT_SPENT);
    private static final String TOLD = "told";
    private static final String SILENT_SEEN = "silentSeen";

    /** With nothing to tell it costs nothing. */
    boolean hasWork(List<CreditBalance> balances) {
        long now = time.nowMillis();
        CreditBalance newest = newest(balances, now);
        return newest != null
                && (stage(newest, CreditBalance.unspent(balances, now))
                                > newest.account().main().number(TOLD)
                        || silent(balances) != newest.account().main().number(SILENT_SEEN));
    }

    /** The terms and the balances have just been read. */
    Uni<Void> review(Terms terms, Account window, List<CreditBalance> balances) {
        long now = time.nowMillis();
        CreditBalance newest = newest(balances, now);
        if (newest == null || !hasWork(balances)) {
            return Steps.done();
        }
        Item noted = newest.account().main();
        long left = CreditBalance.unspent(balances, now);
        int told = (int) noted.number(TOLD);
        int reached = stage(newest, left);
        // Only what would have happened without the silent charges too is told.
        int telling = Math.min(reached, stage(newest, left + silent(balances) - noted.number(SILENT_SEEN)));
        Update note = new Update(noted.key())
                .set(TOLD, Math.max(told, reached))
                .set(SILENT_SEEN, silent(balances))
                .when(Condition.exists(), Condition.is(TOLD, told))
                .repeatable();
        return Steps.each(
                        IntStream.range(told, telling).boxed().toList(),
                        stage -> notifications.publish(new Notification(
                                "ntf_" + TableKeys.noticeId(noted.key(), Integer.toString(stage)),
                                STAGES.get(stage),
                                terms.subject(),
                                terms.resource().name(),
                                terms.resource().unit(),
                                0,
                                window.usedWithCredit(),
                                terms.limit(),
                                now + stage,
                                0,
                                terms.window().endMillis(),
                                terms.ceiling(),
                                stage < telling - 1,
                                left)))
                .chain(() -> reached > told ? noteOnOlder(balances, newest, reached) : Steps.done())
                .chain(() -> table.update(note))
                .invoke(() -> credits.forget(terms.subject(), terms.resource().name()))
                .replaceWithVoid();
    }

    /** Any of them may be the newest once that has expired, been voided or been removed, and would then tell it again. */
    private Uni<Void> noteOnOlder(List<CreditBalance> balances, CreditBalance newest, int reached) {
        long now = time.nowMillis();
        return Steps.each(
                balances.stream()
                        .filter(balance ->
                                balance.isLive(now) && !balance.credit().equals(newest.credit()))
                        .map(balance -> balance.account().main())
                        .filter(older -> older.number(TOLD) < reached)
                        .toList(),
                older -> table.update(new Update(older.key())
                        .set(TOLD, reached)
                        .when(Condition.exists(), Condition.atMost(TOLD, reached - 1))
                        .repeatable()));
    }

    /** How many of the stages a balance has reached. */
    private static int stage(CreditBalance newest, long left) {
        return left <= 0 ? 2 : left <= newest.credit().balance() * LOW_PERCENT / 100 ? 1 : 0;
    }

    private static long silent(List<CreditBalance> balances) {
        long sum = 0;
        for (CreditBalance balance : balances) {
            sum += balance.used() == 0 ? 0 : balance.account().sum(Account.SILENT);
        }
        return sum;
    }

    private static @Nullable CreditBalance newest(List<CreditBalance> balances, long nowMillis) {
        CreditBalance newest = null;
        for (CreditBalance balance : balances) {
            if (balance.isLive(nowMillis)
                    && (newest == null
                            || balance.credit().number() >= newest.credit().number())) {
                newest = balance;
            }
        }
        return newest;
    }
}
