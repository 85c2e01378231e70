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
    private final @Nullable Instant resetsAt;
    private volatile Decision.Allowed allowed;
    private volatile @Nullable Refusal refusal;
    private long tab;
    private long tabOpenedAtMillis;

    private record Refusal(Decision.Refused decision, long amount, long atMillis, long changes) {}

    Chain(List<Account> accounts, List<Standing> standings) {
        this.accounts = accounts;
        this.resetsAt = standings.get(0).resetsAt();
        this.allowed = new Decision.Allowed(standings, false);
    }

    /** The answer to a demand that the allowance of these chains has covered. */
    static Decision degraded(List<Chain> chains) {
        return new Decision.Allowed(
                chains.stream()
                        .flatMap(chain -> chain.allowed.standings().stream())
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

    /** Takes new standings in, unless the subject has moved or its window has changed. */
    boolean refresh(List<Account> present, List<Standing> standings) {
        if (!present.equals(accounts)
                || !Objects.equals(resetsAt, standings.get(0).resetsAt())) {
            return false;
        }
        allowed = new Decision.Allowed(standings, false);
        return true;
    }

    Account own() {
        return accounts.get(0);
    }

    Decision.Allowed allowed() {
        return allowed;
    }

    String resource() {
        return allowed.standing().resource();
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
        var demand = new Demand(allowed.standing().subject(), Map.of(resource(), tab));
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
