package dev.ration.quota.fast;

import dev.ration.flow.Ids;
import dev.ration.quota.Balance;
import dev.ration.quota.Demand;
import dev.ration.quota.Event;
import dev.ration.quota.PendingDecision;
import dev.ration.terms.Chain;
import dev.ration.terms.Terms;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Amounts that pass or fail together: one part for each line and account, line by line, the subject first.
 *
 * @param reread whether the terms have been read anew since the store last answered
 */
public record Charge(Kind kind, List<Part> parts, @Nullable Claim claim, boolean graceKnown, boolean reread) {
    public enum Kind {
        /** Counts nothing. */
        LOOK,
        SPEND,
        /** Counts past any limit. */
        RECORD
    }

    public record Part(Terms terms, long amount) {}

    /** An idempotency key, and what it was used for. Both are {@link Ids#hash hashes}. */
    public record Claim(String id, String content) {
        static Claim of(Demand demand, String key) {
            return new Claim(Ids.hash("consume", demand.subject().name(), key), Ids.hash(demand.content()));
        }
    }

    public enum Status {
        GRANTED,
        /** The claim was granted before. Nothing more was counted. */
        REPEATED,
        /**
         * Nothing was counted. Unless {@code graceKnown}, a counter that is over its limit with no grace clock refuses
         * too: its account may have a clock that has already run out.
         */
        REFUSED,
        /** Nothing was counted: a subject was deleted within the last minute, and the terms are not {@code reread}. */
        ERASED,
        /** The claim was granted before for something else. */
        REUSED,
        /** A store is down. Whatever was counted is taken back when it returns. */
        FAILED
    }

    /** There is one balance for each part, which includes the charge if it was granted; none after a failure. */
    public record Outcome(
            Status status, List<Balance> balances, @Nullable Throwable failure) {}

    static Charge of(Kind kind, PendingDecision entry, boolean last) {
        Demand demand = entry.demand();
        List<Part> parts = new ArrayList<>(
                entry.chains().size() * entry.chains().get(0).terms().size());
        for (int line = 0; line < entry.chains().size(); line++) {
            for (Terms terms : entry.chains().get(line).terms()) {
                parts.add(new Part(terms, demand.lines().get(line).amount()));
            }
        }
        String key = entry.idempotencyKey();
        return new Charge(kind, parts, key == null ? null : Claim.of(demand, key), last, last);
    }

    static Charge of(Event event, Chain chain, boolean reread) {
        return new Charge(
                Kind.RECORD,
                chain.terms().stream()
                        .map(terms -> new Part(terms, event.amount()))
                        .toList(),
                null,
                true,
                reread);
    }

    /** The outcome's balances, one list for each line. A grace clock is void if usage was within the limit. */
    List<List<Balance>> byLine(List<Chain> chains, Outcome outcome) {
        List<Balance> balances = outcome.balances();
        boolean counted = kind != Kind.LOOK && outcome.status() == Status.GRANTED;
        for (int i = 0; i < parts.size(); i++) {
            Balance balance = balances.get(i);
            long before = balance.used() - (counted ? parts.get(i).amount() : 0);
            if (balance.graceEndsAtMillis() != 0
                    && before <= parts.get(i).terms().limit()) {
                balances = new ArrayList<>(balances);
                balances.set(i, new Balance(balance.used(), balance.reserved(), 0).with(balance.credit()));
            }
        }
        if (chains.size() == 1) {
            return List.of(balances);
        }
        List<List<Balance>> lines = new ArrayList<>(chains.size());
        int from = 0;
        for (Chain chain : chains) {
            lines.add(balances.subList(from, from + chain.terms().size()));
            from += chain.terms().size();
        }
        return lines;
    }
}
