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
import dev.ration.terms.Chain;
import dev.ration.terms.Terms;
import dev.ration.terms.TermsCache;
import dev.ration.value.Texts;
import io.smallrye.mutiny.Uni;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Keeps an account's warnings and grace clock in step with its figures. One conditional write changes the state and
 * leaves the notifications in the account itself, so a race makes each once and a crash loses none.
 */
public final class Warnings {
    private static final String STEP = "watch";
    private static final String NOTICE = "notice.";
    private static final int ROUNDS = 6;

    private final Table table;
    private final TermsCache termsCache;
    private final Accounts accounts;
    private final CreditBalances credits;
    private final CreditWarnings creditWarnings;
    private final Notifications notifications;
    private final Time time;

    public Warnings(
            Table table,
            TermsCache termsCache,
            Accounts accounts,
            CreditBalances credits,
            Notifications notifications,
            Time time) {
        this.table = table;
        this.termsCache = termsCache;
        this.accounts = accounts;
        this.credits = credits;
        this.creditWarnings = new CreditWarnings(table, credits, notifications, time);
        this.notifications = notifications;
        this.time = time;
    }

    /** The end of a grace that has yet to be notified as ended, or {@link Time#NEVER}. */
    public static long pendingGraceEnd(Account account) {
        WarningState state = WarningState.read(account.main());
        return state.graceEndsAtMillis() == 0 || state.graceEnded() ? Time.NEVER : state.graceEndsAtMillis();
    }

    /** Whether a review would change the account's state. With no credits that takes no I/O. */
    public Uni<Boolean> hasWork(Terms terms, Account account) {
        return credits.glance(terms, account, List.of()).map(balances -> hasWork(terms, account, balances));
    }

    /** Does what the account's figures call for, and gives the account after it. With nothing to do it costs nothing. */
    public Uni<Account> review(Terms terms, Account account) {
        return review(terms, account, List.of());
    }

    /** {@code seen} are accounts that have just been read or written, credits' among them. */
    public Uni<Account> review(Terms terms, Account account, List<Account> seen) {
        return terms.credits().isEmpty()
                ? reviewWith(terms, account, List.of())
                : credits.glance(terms, account, seen).chain(balances -> reviewWith(terms, account, balances));
    }

    /** For a caller that has the balances of the terms' credits. */
    public Uni<Account> reviewWith(Terms terms, Account account, List<CreditBalance> balances) {
        if (!hasWork(terms, account, balances) && !creditWarnings.hasWork(balances)) {
            return Steps.just(account);
        }
        // Cached terms must not end a grace that a newer cut has started, nor lanes of mixed ages start one.
        return termsCache
                .chain(terms.subject(), terms.resource().name(), terms.window().startMillis(), 0)
                .map(Chain::own)
                .chain(fresh -> (account.isBusy() ? accounts.read(account.key()) : Steps.just(account))
                        .chain(current -> credits.refresh(fresh, current)
                                .call(read -> creditWarnings.review(fresh, current, read))
                                .chain(read -> write(fresh, current, read, false, 1))))
                .chain(reviewed -> publish(terms, reviewed));
    }

    /** Brings the state in step with terms that have just been read, and notifies of nothing. */
    public Uni<Account> reviewSilently(Terms terms, Account account) {
        return !account.main().exists()
                ? Steps.just(account)
                : credits.glance(terms, account, List.of()).chain(balances -> write(terms, account, balances, true, 1));
    }

    /**
     * Has the write that makes an account leave the state that a silent charge will call for, which saves a review. If the
     * charge is late or dropped, the running total of silent charges differs, and a review mends the state without a notice.
     */
    public Update expecting(Update making, Terms terms, long used) {
        return WarningState.read(Item.missing(making.key()))
                .next(terms, used, used, false, time.nowMillis())
                .state()
                .write(making);
    }

    private boolean hasWork(Terms terms, Account account, List<CreditBalance> balances) {
        long now = time.nowMillis();
        return account.needsReview(terms, CreditBalance.unspent(balances, now) > 0, now);
    }

    /** Stores the notifications that wait in the account, and takes them out of it. */
    public Uni<Account> publish(Terms terms, Account account) {
        List<String> waiting = account.main().namesAfter(NOTICE);
        if (waiting.isEmpty()) {
            return Steps.just(account);
        }
        Update emptied =
                new Update(account.key().key()).when(Condition.exists()).repeatable();
        waiting.forEach(id -> emptied.remove(NOTICE + id));
        return Steps.each(
                        waiting,
                        id -> notifications.publish(
                                account.main().read(item -> notification(id, item.text(NOTICE + id), terms))))
                .chain(() -> table.update(emptied))
                .replaceWith(account);
    }

    private Uni<Account> write(Terms terms, Account account, List<CreditBalance> balances, boolean silent, int round) {
        if (!hasWork(terms, account, balances) || round > ROUNDS) {
            return Steps.just(account);
        }
        long number = account.main().number(STEP);
        long now = time.nowMillis();
        long credit = CreditBalance.unspent(balances, now);
        WarningState.Step step = WarningState.read(account.main())
                .next(terms, account.used(), account.sum(Account.SILENT), credit > 0, now);
        Update update = step.state()
                .write(Account.touch(account.key(), time.nowMillis()))
                .add(STEP, 1)
                .when(Condition.exists())
                .when(Condition.is(STEP, number));
        for (int i = 0; !silent && i < step.notices().size(); i++) {
            WarningState.Notice notice = step.notices().get(i);

            String id = TableKeys.noticeId(account.key().key(), number + "." + i + "." + now);
            // A millisecond apart, so that they are listed in the order of their meaning.
            update.set(
                    NOTICE + id,
                    Stream.of(
                                    Texts.keyword(notice.type()),
                                    notice.threshold(),
                                    account.used(),
                                    terms.limit(),
                                    now + i,
                                    step.state().graceEndsAtMillis(),
                                    terms.ceiling(),
                                    notice.type() == Notification.Type.THRESHOLD
                                            && notice.threshold() < step.state().warned(),
                                    credit)
                            .map(String::valueOf)
                            .collect(Collectors.joining(" ")));
        }
        return table.update(update.repeatable())
                .chain(written -> written.isPresent()
                        ? accounts.after(account.key(), written.get())
                        : accounts.read(account.key()))
                .chain(next -> write(terms, next, balances, silent, round + 1));
    }

    private static Notification notification(String id, String stored, Terms terms) {
        String[] parts = stored.split(" ", -1);
        return new Notification(
                "ntf_" + id,
                Texts.keyword(Notification.Type.values(), parts[0]),
                terms.subject(),
                terms.resource().name(),
                terms.resource().unit(),
                Integer.parseInt(parts[1]),
                Long.parseLong(parts[2]),
                Long.parseLong(parts[3]),
                Long.parseLong(parts[4]),
                Long.parseLong(parts[5]),
                terms.window().ends() ? terms.window().endMillis() : 0,
                // Format 1 may end before these.
                parts.length > 6 ? Long.parseLong(parts[6]) : terms.ceiling(),
                parts.length > 7 && Boolean.parseBoolean(parts[7]),
                parts.length > 8 ? Long.parseLong(parts[8]) : 0);
    }
}
