package dev.ration.client;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** A subject's account for one resource and window, then its ancestors'. Usage is charged to all of them or none. */
final class Chain {
    /** A raise must be felt within a second. */
    private static final long REFUSAL_MILLIS = 1000;

    private final List<Account> accounts;
    private final String subject;
    private final String resource;
    private final @Nullable Instant resetsAt;
    private volatile Decision.@Nullable Allowed allowed;
    private volatile @Nullable Refusal refusal;
    private long tab;
    private long tabOpenedAtMillis;

    private record Refusal(Decision.Refused decision, long amount, long atMillis, long changes) {}

    Chain(List<Account> accounts, Standing own) {
        this.accounts = accounts;
        this.subject = own.subject();
        this.resource = own.resource();
        this.resetsAt = own.resetsAt();
    }

    /** The answer to a demand that the allowance of these chains has covered. */
    static Decision degraded(List<Chain> chains) {
        return new Decision.Allowed(
                chains.stream()
                        .flatMap(chain -> chain.allowed().standings().stream())
                        .toList(),
                true);
    }

    /** From all of the chains, or from none. */
    static boolean takeFromAllowances(List<Chain> chains, ToLongFunction<Chain> amount, long nowMillis) {
        for (int i = 0; i < chains.size(); i++) {
            if (!chains.get(i).takeFromAllowance(amount.applyAsLong(chains.get(i)), nowMillis)) {
                chains.subList(0, i).forEach(earlier -> earlier.addUnreported(-amount.applyAsLong(earlier)));
                return false;
            }
        }
        return true;
    }

    /** Follows its accounts' new standings, unless the subject has moved or its window has changed. */
    boolean refresh(List<Account> present, Standing own) {
        if (!present.equals(accounts) || !Objects.equals(resetsAt, own.resetsAt())) {
            return false;
        }
        allowed = null;
        return true;
    }

    Decision.Allowed allowed() {
        Decision.Allowed known = allowed;
        if (known == null) {
            known = new Decision.Allowed(
                    accounts.stream().map(Account::standing).toList(), false);
            allowed = known;
        }
        return known;
    }

    String resource() {
        return resource;
    }

    boolean hasWindow() {
        return resetsAt != null;
    }

    boolean endsBy(long millis) {
        return resetsAt != null && resetsAt.toEpochMilli() <= millis;
    }

    boolean takeFromShare(long amount, long nowMillis) {
        int taken = 0;
        while (taken < accounts.size() && accounts.get(taken).takeFromShare(amount, nowMillis)) {
            taken++;
        }
        return keepIfAll(taken, amount);
    }

    private boolean takeFromAllowance(long amount, long nowMillis) {
        int taken = 0;
        while (taken < accounts.size() && accounts.get(taken).takeFromAllowance(amount, nowMillis)) {
            taken++;
        }
        return keepIfAll(taken, amount);
    }

    boolean isShareHalfSpent() {
        for (Account account : accounts) {
            if (account.isShareHalfSpent()) {
                return true;
            }
        }
        return false;
    }

    void addUnreported(long amount) {
        accounts.forEach(account -> account.addUnreported(amount));
    }

    void lowerAvailable(long amount) {
        accounts.forEach(account -> account.lowerAvailable(amount));
    }

    /** Adds to the usage that waits for the next batch. True if none was waiting. */
    synchronized boolean addToTab(long amount, long nowMillis) {
        boolean opens = tab == 0 && amount > 0;
        tab += amount;
        tabOpenedAtMillis = opens ? nowMillis : tabOpenedAtMillis;
        return opens;
    }

    synchronized LocalUsage closeTab() {
        var demand = new Demand(subject, Map.of(resource, tab));
        tab = 0;
        return new LocalUsage(Demand.newId(), demand, List.of(this), tabOpenedAtMillis, false);
    }

    /** {@code changes} is {@link Transport#changes}. */
    void remember(Decision.Refused decision, long amount, long nowMillis, long changes) {
        refusal = new Refusal(decision, amount, nowMillis, changes);
    }

    Decision.@Nullable Refused refusalOf(long amount, long nowMillis, long changes) {
        Refusal last = refusal;
        if (last == null
                || changes != last.changes
                || amount < last.amount
                || nowMillis < last.atMillis
                || nowMillis - last.atMillis >= REFUSAL_MILLIS
                || endsBy(nowMillis)) {
            return null;
        }
        return new Decision.Refused(last.decision.standing(), last.decision.shortfall() + amount - last.amount);
    }

    private boolean keepIfAll(int taken, long amount) {
        if (taken < accounts.size()) {
            accounts.subList(0, taken).forEach(account -> account.addUnreported(-amount));
        }
        return taken == accounts.size();
    }
}
