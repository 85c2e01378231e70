package dev.ration.redis.spread;

import static java.util.Objects.requireNonNull;

import dev.ration.problem.Outage;
import dev.ration.quota.Charge;
import dev.ration.quota.Standing.Balance;
import dev.ration.quota.fast.CounterStore.Outcome;
import dev.ration.quota.fast.CounterStore.Status;
import dev.ration.redis.RedisKeys;
import dev.ration.redis.charge.ChargeBatch;
import dev.ration.redis.charge.ChargeBatch.Action;
import dev.ration.redis.charge.ChargeBatch.Note;
import dev.ration.redis.charge.ChargeBatch.Reply;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One charge on its way through its buckets, the subject's first. After a refusal what it took is given back, and the
 * buckets that are left are only looked at, for their balances.
 */
final class SplitCharge {
    private static final int MOST_REPAIRS = 8;

    private final Charge charge;
    private final RedisKeys keys;
    private final Serials serials;
    private final List<Step> steps;
    private final List<Reply> replies;
    private Status status = Status.GRANTED;
    private @Nullable Throwable failure;
    private Serials.@Nullable Serial serial;
    private int repairs;

    SplitCharge(Charge charge, List<Step> steps, RedisKeys keys, Serials serials) {
        this.serials = serials;
        this.charge = charge;
        this.steps = steps;
        this.keys = keys;
        this.replies = new ArrayList<>(steps.size());
    }

    boolean isOver() {
        return replies.size() == steps.size() || failure != null || status == Status.REUSED;
    }

    boolean hasOneStep() {
        return steps.size() == 1;
    }

    Step step() {
        return steps.get(replies.size());
    }

    /** The present step as it is sent: with its note, if the charge can be cut off between steps. */
    Step noted() {
        Step step = step();
        if (hasOneStep() || step.looks()) {
            return step;
        }
        Serials.Serial own = serial();
        Step last = steps.get(steps.size() - 1);
        if (replies.size() == steps.size() - 1) {
            return step.leaving(new Note(own::oldestOpen, true, own.text));
        }
        int main = keys.bucket(last.parts().get(0).terms().subject());
        List<Integer> lastBuckets = last.bucket() == main ? List.of(main) : List.of(last.bucket(), main);
        return step.leaving(
                new Note(own::oldestOpen, false, Notes.text(reversed(replies.size()), own.openedMillis, lastBuckets)));
    }

    /** Says whether the charge is now counted on every account or on none, or still has steps to be taken back. */
    void end(boolean whole) {
        if (serial != null && whole) {
            serial.close();
        } else if (serial != null) {
            serial.leaveOpen();
        }
    }

    /** What the first step of a correction replaced. */
    long replaced() {
        return replies.get(0).balances().get(0).used();
    }

    /** Sends the present step to the main keys from now on. */
    void leaveSpread() {
        steps.set(replies.size(), step().onMain(step().action(), keys));
    }

    /** Lets the present step repeat a charge of an earlier window. */
    void settled() {
        steps.set(replies.size(), step().onMain(Action.SPEND_SETTLED, keys));
    }

    /** False once the split has met so many missing counters and recalls that it should give up. */
    boolean mayRepair() {
        return ++repairs <= MOST_REPAIRS;
    }

    /** Takes in the reply of a step that ran, and gives the steps that must now be taken back. */
    List<TakeBack> advance(Reply reply) {
        if (reply.status() == Status.FAILED) {
            return fail(Outage.lasting("Redis took too long over a charge"), null);
        }
        boolean looked = step().looks();
        if (status == Status.GRANTED || !looked) {
            status = requireNonNull(reply.status());
        }
        List<TakeBack> back = reply.took() || looked ? List.of() : retreat();
        replies.add(reply);
        if (steps.get(0).action() == Action.SET && replies.size() == 1) {
            shiftTheRest(steps.get(0).parts().get(0).amount() - replaced());
        }
        return back;
    }

    /** Ends the split, and gives the steps that must be taken back. */
    List<TakeBack> fail(Throwable cause, ChargeBatch.@Nullable Doubt doubt) {
        failure = cause;
        TakeBack present = doubt == null || step().looks()
                ? null
                : reversed(replies.size()).inDoubt(doubt);
        List<TakeBack> back = retreat();
        if (present != null) {
            back.add(present);
        }
        return back;
    }

    @Nullable
    Throwable failure() {
        return failure;
    }

    Outcome outcome() {
        if (failure != null || status == Status.REUSED) {
            return new Outcome(failure != null ? Status.FAILED : status, List.of(), failure);
        }
        if (hasOneStep()) {
            return new Outcome(status, replies.get(0).balances(), null);
        }
        Balance[] balances = new Balance[charge.parts().size()];
        for (int i = 0; i < steps.size(); i++) {
            List<Charge.Part> parts = steps.get(i).parts();
            for (int part = 0; part < parts.size(); part++) {
                balances[charge.parts().indexOf(parts.get(part))] =
                        replies.get(i).balances().get(part);
            }
        }
        return new Outcome(status, List.of(balances), null);
    }

    private Serials.Serial serial() {
        if (serial == null) {
            serial = serials.open();
        }
        return serial;
    }

    private TakeBack reversed(int index) {
        return TakeBack.of(steps.get(index), serial().text + '.' + index + '.', keys);
    }

    private void shiftTheRest(long difference) {
        for (int i = 1; i < steps.size(); i++) {
            List<Charge.Part> parts = steps.get(i).parts().stream()
                    .map(part -> new Charge.Part(part.terms(), difference))
                    .toList();
            steps.set(i, Step.of(Action.SHIFT, charge, parts, keys));
        }
    }

    private List<TakeBack> retreat() {
        List<TakeBack> back = new ArrayList<>();
        for (int i = 0; i < steps.size(); i++) {
            Step step = steps.get(i);
            if (i < replies.size() && !step.looks() && replies.get(i).took()) {
                back.add(reversed(i).certain(step.action() == Action.SET ? replaced() : 0));
                replies.set(i, without(step, replies.get(i)));
            }
            if (!hasOneStep()) {
                steps.set(i, step.onMain(Action.LOOK, keys));
            }
        }
        return back;
    }

    /** The reply as it stands once its step is taken back. */
    private static Reply without(Step step, Reply reply) {
        List<Balance> balances = new ArrayList<>();
        for (int i = 0; i < step.parts().size(); i++) {
            Balance with = reply.balances().get(i);
            long taken = reply.status() == Status.GRANTED ? step.parts().get(i).amount() : 0;
            balances.add(new Balance(Math.max(0, with.used() - taken), 0, with.graceEndsAtMillis()));
        }
        return new Reply(reply.status(), balances, reply.signs(), null, null);
    }
}
