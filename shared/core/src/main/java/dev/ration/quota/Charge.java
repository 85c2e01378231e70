package dev.ration.quota;

import static java.util.Objects.requireNonNull;

import dev.ration.flow.Ids;
import dev.ration.flow.Lists;
import dev.ration.flow.Steps;
import dev.ration.terms.Chain;
import dev.ration.terms.Terms;
import io.smallrye.mutiny.Uni;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A demand on its way to an answer. It gains its chains, and then a decision or a failure. Its parts pass or fail
 * together.
 */
public final class Charge {
    private final Kind kind;
    private final Demand demand;
    private final @Nullable String idempotencyKey;
    private @Nullable Claim claim;
    private boolean inOrder = true;
    private List<Chain> chains = List.of();
    private List<Part> parts = List.of();
    private boolean reread;
    private boolean accountsRead;
    private @Nullable Decision decision;
    private @Nullable Throwable failure;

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
        public static Claim of(Demand demand, String key) {
            return new Claim(Ids.hash("consume", demand.subject().name(), key), Ids.hash(demand.content()));
        }
    }

    public Charge(Kind kind, Demand demand, @Nullable String idempotencyKey) {
        this.kind = kind;
        this.demand = demand;
        this.idempotencyKey = idempotencyKey;
    }

    public static Charge of(Kind kind, Chain chain, long amount, boolean reread) {
        var charge =
                new Charge(kind, Demand.of(chain.subject(), chain.resource().name(), amount), null);
        charge.govern(List.of(chain));
        charge.reread = reread;
        return charge;
    }

    public static List<Charge> unanswered(List<Charge> charges) {
        return Lists.filter(charges, charge -> !charge.isAnswered());
    }

    public Kind kind() {
        return kind;
    }

    public Demand demand() {
        return demand;
    }

    public @Nullable String idempotencyKey() {
        return idempotencyKey;
    }

    public @Nullable Claim claim() {
        if (claim == null && idempotencyKey != null) {
            claim = Claim.of(demand, idempotencyKey);
        }
        return claim;
    }

    /** Whether it must be decided after the charges before it. */
    public boolean isInOrder() {
        return inOrder;
    }

    public void dropOrder() {
        inOrder = false;
    }

    /** One for each line. */
    public List<Chain> chains() {
        return chains;
    }

    /** One for each line and account: line by line, the subject first. */
    public List<Part> parts() {
        return parts;
    }

    public boolean isFast() {
        return chains.get(0).resource().isFast();
    }

    public void govern(List<Chain> governing) {
        chains = governing;
        parts = new ArrayList<>(chains.size() * chains.get(0).terms().size());
        for (int line = 0; line < chains.size(); line++) {
            for (Terms terms : chains.get(line).terms()) {
                parts.add(new Part(terms, demand.lines().get(line).amount()));
            }
        }
    }

    /** Whether its terms and grace clocks have been brought up to date since a store last answered it. */
    public boolean isReread() {
        return reread;
    }

    public void markReread() {
        reread = true;
    }

    /** Whether a counter with no grace clock can be trusted to mean that its account has none. */
    public boolean isGraceKnown() {
        return reread || accountsRead || kind == Kind.RECORD;
    }

    /** A copy under the limits that its accounts, which were just read, leave for it. */
    public Charge narrowed(List<Part> lower) {
        var copy = new Charge(kind, demand, idempotencyKey);
        copy.chains = chains;
        copy.parts = lower;
        copy.reread = reread;
        copy.accountsRead = true;
        return copy;
    }

    public void answer(Decision answer) {
        decision = answer;
    }

    public void fail(Throwable cause) {
        failure = cause;
    }

    /** Forgets a failure that counted nothing. */
    void beginAgain() {
        failure = null;
        reread = false;
    }

    /** Runs a step for this charge, so that a failure is its own and leaves the others alone. */
    public Uni<Void> attempt(Supplier<Uni<?>> step) {
        return Steps.deferred(() -> step.get().replaceWithVoid())
                .onFailure()
                .invoke(this::fail)
                .onFailure()
                .recoverWithNull();
    }

    boolean isAnswered() {
        return decision != null || failure != null;
    }

    /** The decision or the failure, for a caller that has only this charge. */
    public Uni<Decision> outcome() {
        return failure != null ? Steps.fail(failure) : Steps.just(decision());
    }

    public @Nullable Throwable failure() {
        return failure;
    }

    /** Only for a charge that was answered and has no failure. */
    public Decision decision() {
        return requireNonNull(decision);
    }
}
