package dev.ration.redis.counter;

import static java.util.Objects.requireNonNull;

import dev.ration.counter.Charge;
import dev.ration.quota.Balance;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One charge on its way through its buckets, the subject's first. After a refusal what it took is given back, and the
 * buckets that are left are only looked at, for their balances.
 */
final class Trip {
    private static final int MOST_REPAIRS = 8;

    private final Charge charge;
    private final Buckets buckets;
    private final List<Step> steps;
    private final List<Step.Reply> replies;
    private Charge.Status status = Charge.Status.GRANTED;
    private @Nullable Throwable failure;
    private int repairs;

    Trip(Charge charge, List<Step> steps, Buckets buckets) {
        this.charge = charge;
        this.steps = steps;
        this.buckets = buckets;
        this.replies = new ArrayList<>(steps.size());
    }

    boolean isOver() {
        return replies.size() == steps.size() || failure != null || status == Charge.Status.REUSED;
    }

    boolean hasOneStep() {
        return steps.size() == 1;
    }

    Step step() {
        return steps.get(replies.size());
    }

    /** Sends the present step to the main keys from now on. */
    void leaveSpread() {
        steps.set(replies.size(), step().onMain(step().kind(), buckets));
    }

    /** False once the trip has met so many missing counters and recalls that it should give up. */
    boolean mayRepair() {
        return ++repairs <= MOST_REPAIRS;
    }

    /** Takes in the reply of a step that ran, and gives the steps that must now be taken back. */
    List<Step> advance(Step.Reply reply) {
        boolean looked = step().kind() == Step.Kind.LOOK;
        if (status == Charge.Status.GRANTED || !looked) {
            status = requireNonNull(reply.status());
        }
        List<Step> back = reply.took() || looked ? List.of() : retreat();
        replies.add(reply);
        return back;
    }

    /** Ends the trip, and gives the steps that must be taken back. */
    List<Step> fail(Throwable cause) {
        failure = cause;
        return retreat();
    }

    Charge.Outcome outcome() {
        if (failure != null || status == Charge.Status.REUSED) {
            return new Charge.Outcome(failure != null ? Charge.Status.FAILED : status, List.of(), failure);
        }
        if (hasOneStep()) {
            return new Charge.Outcome(status, replies.get(0).balances(), null);
        }
        Balance[] balances = new Balance[charge.parts().size()];
        for (int i = 0; i < steps.size(); i++) {
            List<Charge.Part> parts = steps.get(i).parts();
            for (int part = 0; part < parts.size(); part++) {
                balances[charge.parts().indexOf(parts.get(part))] =
                        replies.get(i).balances().get(part);
            }
        }
        return new Charge.Outcome(status, List.of(balances), null);
    }

    private List<Step> retreat() {
        List<Step> back = new ArrayList<>();
        for (int i = 0; i < steps.size(); i++) {
            Step step = steps.get(i);
            if (i < replies.size()
                    && step.kind() != Step.Kind.LOOK
                    && replies.get(i).took()) {
                back.add(step.reversed(replies.get(i), buckets));
                replies.set(i, without(step, replies.get(i)));
            }
            if (!hasOneStep()) {
                steps.set(i, step.onMain(Step.Kind.LOOK, buckets));
            }
        }
        return back;
    }

    /** The reply as it stands once its step is taken back. */
    private static Step.Reply without(Step step, Step.Reply reply) {
        List<Balance> balances = new ArrayList<>();
        for (int i = 0; i < step.parts().size(); i++) {
            Balance with = reply.balances().get(i);
            long taken = reply.status() == Charge.Status.GRANTED
                    ? step.parts().get(i).amount()
                    : 0;
            balances.add(new Balance(Math.max(0, with.used() - taken), 0, with.graceEndsAtMillis()));
        }
        return new Step.Reply(reply.status(), balances, reply.signs());
    }
}
