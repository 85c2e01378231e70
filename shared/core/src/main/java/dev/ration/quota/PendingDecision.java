package dev.ration.quota;

import static java.util.Objects.requireNonNull;

import dev.ration.flow.Steps;
import dev.ration.terms.Chain;
import io.smallrye.mutiny.Uni;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A demand on its way to an answer: it gains its chains, and then a decision or a failure. */
public final class PendingDecision {
    private final Demand demand;
    private final @Nullable String idempotencyKey;
    private boolean inOrder = true;
    private List<Chain> chains = List.of();
    private @Nullable Decision decision;
    private @Nullable Throwable failure;

    public PendingDecision(Demand demand, @Nullable String idempotencyKey) {
        this.demand = demand;
        this.idempotencyKey = idempotencyKey;
    }

    public static List<PendingDecision> unanswered(List<PendingDecision> entries) {
        List<PendingDecision> left = new ArrayList<>(0);
        for (PendingDecision entry : entries) {
            if (!entry.isAnswered()) {
                left.add(entry);
            }
        }
        return left;
    }

    boolean isAnswered() {
        return decision != null || failure != null;
    }

    public Demand demand() {
        return demand;
    }

    public @Nullable String idempotencyKey() {
        return idempotencyKey;
    }

    /** Whether it must be decided after the entries before it. */
    public boolean isInOrder() {
        return inOrder;
    }

    public void dropOrder() {
        inOrder = false;
    }

    public List<Chain> chains() {
        return chains;
    }

    public void govern(List<Chain> governing) {
        chains = governing;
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
    }

    /** The decision or the failure, for a caller that has only this entry. */
    public Uni<Decision> outcome() {
        return failure != null ? Steps.fail(failure) : Steps.just(decision());
    }

    /** Runs a step for this entry, so that a failure is its own and leaves the others alone. */
    public Uni<Void> attempt(Supplier<Uni<?>> step) {
        return Uni.createFrom()
                .deferred(() -> step.get().replaceWithVoid())
                .onFailure()
                .invoke(this::fail)
                .onFailure()
                .recoverWithNull();
    }

    public @Nullable Throwable failure() {
        return failure;
    }

    /** Only for an entry that was answered and has no failure. */
    public Decision decision() {
        return requireNonNull(decision);
    }
}
